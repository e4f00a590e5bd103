package parse

import (
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Template is a parsed query whose WHERE clauses can take other literals. Those have no
// bearing on the names or the types of its columns, and are what a dashboard changes.
type Template struct {
	query *Query
	// Lifted lists the tokens that may differ, in order.
	Lifted []int
	// slots is by the place of a literal in the plan.
	slots map[int]slot
}

type slot struct {
	token int
	// sign is what the parser has folded into a number.
	sign string
}

// comparedLiteral is an operand of a comparison that is a whole condition, or a term of one. The binder folds it into nothing else.
type comparedLiteral struct {
	// offset is where the parser placed it.
	offset int
	value  *ast.Expr
}

func (q *Query) findCompared(condition *node) {
	if slices.Contains([]string{"CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT"}, condition.str("type")) {
		for _, child := range condition.list("children") {
			q.findCompared(child)
		}
		return
	}
	operands := condition.comparedOperands()
	var numbers []comparedLiteral
	for _, operand := range operands {
		q.compared = append(q.compared, operand.addedIntegers()...)
		offset := operand.offset()
		if operand.str("class") == "CAST" {
			operand = operand.get("child")
		}
		if operand.offset() >= 0 {
			offset = operand.offset()
		}
		switch value := readLiteral(operand.get("literal")); value.Kind {
		case ast.String:
			q.compared = append(q.compared, comparedLiteral{offset, value})
		case ast.Number:
			numbers = append(numbers, comparedLiteral{offset, value})
		}
	}
	// Among more operands, a number's digits could decide the type in which two others are compared.
	if len(numbers) == len(operands)-1 {
		q.compared = append(q.compared, numbers...)
	}
}

// addedIntegers returns the two literals of a sum such as 500 + 20. It is an INTEGER whatever their digits, up to nine.
func (n *node) addedIntegers() (literals []comparedLiteral) {
	if name := n.str("function_name"); name != "+" && name != "-" {
		return nil
	}
	for _, argument := range n.list("arguments") {
		term := argument.get("expression")
		value := readLiteral(term.get("literal"))
		digits := strings.TrimPrefix(value.Name, "-")
		if value.Kind != ast.Number || len(digits) > 9 || strings.Trim(digits, "0123456789") != "" {
			return nil
		}
		literals = append(literals, comparedLiteral{term.offset(), value})
	}
	return literals
}

// comparedOperands returns the operands of a comparison, a BETWEEN or an IN with a list, and otherwise nil.
func (n *node) comparedOperands() []*node {
	switch {
	case n.str("class") == "COMPARISON":
		return []*node{n.get("left"), n.get("right")}
	case n.str("class") == "BETWEEN":
		return []*node{n.get("input"), n.get("lower"), n.get("upper")}
	case n.str("type") == "COMPARE_IN" || n.str("type") == "COMPARE_NOT_IN":
		return n.list("children")
	}
	return nil
}

// Literals lists the tokens that a template could lift.
func (s *Statement) Literals() (tokens []int) {
	for i := range s.Tokens {
		if s.literalClass(i) != "" {
			tokens = append(tokens, i)
		}
	}
	return tokens
}

// literalClass is the same for literals that the parser reads alike. It is empty for other tokens.
func (s *Statement) literalClass(token int) string {
	switch t := s.Tokens[token]; {
	case t.Kind == StringToken && s.Source[t.From] == '\'':
		return "'"
	case t.Kind != NumberToken || strings.Trim(t.Value, "0123456789.") != "":
		return ""
	case strings.Contains(t.Value, "."):
		return "."
	case len(t.Value) > 9:
		return "L"
	}
	return "I"
}

// Shape returns the source with the given literals left out.
func (s *Statement) Shape(lifted []int) string {
	var b strings.Builder
	b.Grow(len(s.Source))
	at := 0
	for _, i := range lifted {
		b.WriteString(s.Source[at:s.Tokens[i].From])
		b.WriteByte(0) // no statement has one
		b.WriteString(s.literalClass(i))
		at = s.Tokens[i].To
	}
	b.WriteString(s.Source[at:])
	return b.String()
}

// Template returns the query's template and the statement as it was written, or nil if nothing can be lifted.
// liftable has the literals that the plan of the text can do without, by their places.
func (m *Marked) Template(liftable map[int]*ast.Expr) (*Template, *Statement) {
	t, written := &Template{query: m.query, slots: map[int]slot{}}, m.query.Statement
	for written.written != nil {
		written = written.written
	}
	lifted := map[int]bool{}
	for _, literal := range m.query.compared {
		place, offset := m.offset(literal.offset)+1, literal.offset
		own := true
		for s := m.query.Statement; s.written != nil; s = s.written {
			own, offset = own && !s.inPasted(offset), s.writtenOffset(offset)
		}
		if found, ok := written.literalAt(offset, literal.value); ok && own && literal.value.Equal(liftable[place]) {
			if lifted[found.token] {
				return nil, nil // a translation has written it twice
			}
			t.slots[place], lifted[found.token] = found, true
		}
	}
	if len(lifted) == 0 {
		return nil, nil
	}
	t.Lifted = slices.Sorted(maps.Keys(lifted))
	return t, written
}

// literalAt finds the token that the parser made a literal of. A sign or a type's name may come first.
func (s *Statement) literalAt(offset int, e *ast.Expr) (found slot, ok bool) {
	c, value := s.cursorAt(offset), e.Name
	if c.Peek().From != offset {
		return slot{}, false
	}
	for e.Kind == ast.String && c.Peek().Kind == Word {
		c.Next()
	}
	if e.Kind == ast.Number {
		if c.Take("-") {
			found.sign = "-"
		}
		value, ok = strings.CutPrefix(value, found.sign)
		if !ok {
			return slot{}, false
		}
	}
	t := c.Peek()
	found.token = c.at
	return found, t.Value == value && (t.Kind == NumberToken) == (e.Kind == ast.Number) && t.Kind != End && s.literalClass(c.at) != ""
}

// Fill returns the query that a statement of the template's shape is, and its literals by their places in the plan.
// The query has no Text to run.
func (t *Template) Fill(s *Statement) (*Query, map[int]string) {
	q := *t.query
	q.Statement, q.Text = s, ""
	literals := make(map[int]string, len(t.slots))
	for place, slot := range t.slots {
		literals[place] = slot.sign + s.Tokens[slot.token].Value
	}
	return &q, literals
}
