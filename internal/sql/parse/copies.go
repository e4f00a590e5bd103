package parse

import "fmt"

// The engine copies the operand of BETWEEN, of nullif and of CASE x WHEN for each comparison. So its work
// grows exponentially where they nest, at a stage that no timeout can stop. Up to freeLevels may pass maxCopies.
const (
	maxCopies  = 256
	freeLevels = 2
	// maxCopiedTokens bounds a long operand under many WHENs, at any level.
	maxCopiedTokens = 100_000
)

// copies is how often the innermost operand is copied, and through how many levels.
type copies struct{ count, levels int }

func (c copies) times(n int) copies { return copies{c.count * n, c.levels + 1} }

func (c copies) most(other copies) copies {
	return copies{max(c.count, other.count), max(c.levels, other.levels)}
}

// enclosure is an open bracket or CASE. Of a CASE, operand is what comes before the first WHEN.
type enclosure struct {
	isCase, isNullif bool
	whens            int
	// start is the index of CASE, and size counts the operand's tokens.
	start, size   int
	operand, rest copies
}

func (e enclosure) total() copies {
	switch {
	case e.isCase && e.whens > 1:
		return e.operand.times(e.whens).most(e.rest)
	case e.isNullif:
		return e.rest.times(2)
	}
	return e.operand.most(e.rest)
}

func (s *Statement) checkCopies() error {
	once := copies{count: 1}
	open := append(make([]enclosure, 0, 8), enclosure{})
	for i, t := range s.Tokens {
		switch top := &open[len(open)-1]; {
		case nesting(t) > 0:
			open = append(open, enclosure{isNullif: i > 0 && s.Tokens[i-1].Is("nullif"), rest: once})
		case t.Is("case"):
			e := enclosure{isCase: true, start: i, rest: once}
			if i+1 < len(s.Tokens) && !s.Tokens[i+1].Is("when") {
				e.operand = once
			}
			open = append(open, e)
		case t.Is("when"):
			if top.operand.count == 0 {
				continue
			}
			if top.whens++; top.whens == 1 {
				top.size = i - top.start - 1
			} else if top.whens*top.size*top.operand.count > maxCopiedTokens {
				return s.Mistake(TooLarge, t.From, "this CASE repeats a long operand for too many WHENs; compute the operand in a subquery")
			}
		case len(open) > 1 && (nesting(t) < 0 || (top.isCase && t.Is("end"))):
			closed := top.total()
			if after := (Cursor{statement: s, at: i + 1}); after.Take("between") || after.Take("not", "between") {
				closed = closed.times(2)
			}
			if closed.count > maxCopies && closed.levels > freeLevels {
				return s.Mistake(TooLarge, t.From, fmt.Sprintf(
					"BETWEEN, nullif and CASE x WHEN nest so that an operand is repeated over %d times; use plain comparisons", maxCopies))
			}
			open = open[:len(open)-1]
			if outer := &open[len(open)-1]; outer.operand.count > 0 && outer.whens == 0 {
				outer.operand = outer.operand.most(closed)
			} else {
				outer.rest = outer.rest.most(closed)
			}
		}
	}
	return nil
}
