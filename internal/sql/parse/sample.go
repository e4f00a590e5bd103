package parse

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/contract"
)

// Sample is a table's SAMPLE clause, as ClickHouse writes it.
type Sample struct {
	// Size is a fraction of the keys if it is 1 or less, and otherwise a whole number of rows.
	Size *big.Rat
	// Offset is the fraction of the keys that come before the sampled ones.
	Offset *big.Rat
	// at is the index of its first token.
	at int
}

var one = big.NewRat(1, 1)

// Fraction returns the share of the keys to take from a table of so many rows.
func (s *Sample) Fraction(rows int64) *big.Rat {
	all := big.NewRat(rows, 1)
	switch {
	case s.Size.Cmp(one) <= 0:
		return s.Size
	case s.Size.Cmp(all) >= 0:
		return one
	}
	return all.Quo(s.Size, all)
}

// cutSamples takes the SAMPLE clauses out of tokens, which start as the statement's own do.
func (s *Statement) cutSamples(tokens []Token) (kept []Token, samples []*Sample, err error) {
	for c := s.Cursor(); c.at < len(tokens); {
		if !startsSample(tokens, c.at) {
			kept = append(kept, c.Next())
			continue
		}
		sample, err := c.sample()
		if err != nil {
			return nil, nil, err
		}
		samples = append(samples, sample)
	}
	return kept, samples, nil
}

// startsSample tells the clause from DuckDB's own USING SAMPLE, and from a column of that name.
func startsSample(tokens []Token, i int) bool {
	if i < 2 || i+1 == len(tokens) || !tokens[i].Is("sample") || tokens[i-1].Is("using") {
		return false
	}
	return tokens[i+1].Kind == NumberToken || (tokens[i+1].Is("-") && tokens[i-2].Is("from"))
}

func (c *Cursor) sample() (*Sample, error) {
	s := &Sample{at: c.at, Offset: new(big.Rat)}
	c.Next()
	var span Span
	refuse := func(word, remedy string) error {
		return c.statement.Mistake(OutOfRange, span.From, word+": "+c.statement.Source[span.From:span.To]+" is out of range; "+remedy)
	}
	if s.Size, span = c.ratio(); s.Size == nil || s.Size.Sign() <= 0 || (s.Size.Cmp(one) > 0 && !s.Size.IsInt()) {
		return nil, refuse("SAMPLE", "give a fraction above 0 and up to 1, such as 0.1 or 1/10, or a whole number of rows")
	}
	if !c.Take("offset") {
		return s, nil
	}
	switch s.Offset, span = c.ratio(); {
	case s.Offset == nil || s.Offset.Sign() < 0 || s.Offset.Cmp(one) >= 0:
		return nil, refuse("OFFSET", "give a fraction from 0 to under 1, as in SAMPLE 1/10 OFFSET 1/2")
	case s.Offset.Sign() > 0 && s.Size.Cmp(one) == 0:
		return nil, refuse("OFFSET", "SAMPLE 1 takes every row, so it has no offset")
	}
	return s, nil
}

// modestNumber keeps a number's exact value small enough to work with.
var modestNumber = regexp.MustCompile(`^-?[\d.]{1,40}([eE][-+]?\d{1,2})?$`)

// ratio reads a number, or one over another. It returns nil for anything else.
func (c *Cursor) ratio() (*big.Rat, Span) {
	span := c.Peek().Span
	number := func() *big.Rat {
		t, _ := c.Value()
		span.To = t.To
		digits := strings.ReplaceAll(t.Value, "_", "")
		if t.Kind != NumberToken || !modestNumber.MatchString(digits) {
			return nil
		}
		n, _ := new(big.Rat).SetString(digits)
		return n
	}
	n := number()
	if c.Take("/") {
		d := number()
		if n == nil || d == nil || d.Sign() <= 0 {
			return nil, span
		}
		n.Quo(n, d)
	}
	if c.Peek().Is("%") {
		span.To, n = c.Next().To, nil
	}
	return n, span
}

// placeSamples gives each clause to the table that it follows.
func (q *Query) placeSamples(samples []*Sample) error {
	for _, sample := range samples {
		// Between the name and the clause there may be an alias, with or without AS.
		before := q.Tokens[max(0, sample.at-3):sample.at]
		i := slices.IndexFunc(q.Tables, func(t Table) bool {
			end := slices.IndexFunc(before, func(token Token) bool { return token.To == t.To })
			rest := before[end+1:]
			return end >= 0 && (len(rest) == 0 || (t.Alias != "" && rest[len(rest)-1].Value == t.Alias && (len(rest) == 1 || rest[0].Is("as"))))
		})
		switch offset := q.Tokens[sample.at].From; {
		case i < 0:
			return q.Mistake(Syntax, offset, "SAMPLE goes right after a table's name or alias, as in FROM flights SAMPLE 0.1")
		case q.Clause != nil && !contract.Contract(*q.Clause).Exact():
			return q.Mistake(NotAllowed, offset, "a query with SAMPLE runs as written and has no contract; remove SAMPLE or WITH ERROR")
		case slices.ContainsFunc(q.functions, func(name string) bool { return slices.Contains(errorFunctions, name) }):
			return q.Mistake(NotAllowed, offset, "a query with SAMPLE has no bounds for the error functions to show; remove SAMPLE to get estimates with bounds")
		}
		q.Tables[i].Sample = sample
	}
	return nil
}

var errorFunctions = []string{"lower_bound", "upper_bound", "absolute_error", "relative_error"}
