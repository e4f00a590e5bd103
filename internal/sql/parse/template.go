package parse

import (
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
	// tokenOf is by the place of a literal in the tree.
	tokenOf map[int]int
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
func (q *Query) Template() (*Template, *Statement) {
	t, written := &Template{query: q, tokenOf: map[int]int{}}, q.Statement
	for written.written != nil {
		written = written.written
	}
	mapFilters(q.Select, func(e *ast.Expr) *ast.Expr {
		offset := e.Place - 1
		for s := q.Statement; s.written != nil; s = s.written {
			offset = s.writtenOffset(offset)
		}
		if token, ok := written.literalAt(offset, e); ok {
			t.tokenOf[e.Place], t.Lifted = token, append(t.Lifted, token)
		}
		return nil
	})
	if slices.Sort(t.Lifted); t.Lifted == nil {
		return nil, nil
	}
	t.Lifted = slices.Compact(t.Lifted)
	return t, written
}

// literalAt finds the token that the parser made a literal of. The parser may have folded a sign into it.
func (s *Statement) literalAt(offset int, e *ast.Expr) (token int, ok bool) {
	c, value := s.cursorAt(offset), e.Name
	if e.Place == 0 || c.Peek().From != offset {
		return 0, false
	}
	if e.Kind == ast.Number {
		c.Take("-")
		if value = strings.TrimPrefix(value, "-"); strings.Trim(value, "0.") == "" {
			return 0, false // a zero may have lost its sign
		}
	}
	t := c.Peek()
	return c.at, t.Value == value && (t.Kind == NumberToken) == (e.Kind == ast.Number) && t.Kind != End && s.literalClass(c.at) != ""
}

// Fill returns the query that a statement of the template's shape is. It can be planned, but has no Text to run.
func (t *Template) Fill(s *Statement) *Query {
	q := *t.query
	q.Statement, q.Text = s, ""
	q.Select = mapFilters(q.Select, func(e *ast.Expr) *ast.Expr {
		token, ok := t.tokenOf[e.Place]
		if !ok {
			return nil
		}
		filled := &ast.Expr{Kind: e.Kind, Name: s.Tokens[token].Value}
		if e.Kind == ast.Number && e.Name[0] == '-' {
			filled.Name = "-" + filled.Name
		}
		return filled
	})
	return &q
}

// mapFilters copies the query, with Replace applied to each WHERE clause.
func mapFilters(s *ast.Select, swap func(*ast.Expr) *ast.Expr) *ast.Select {
	if s == nil {
		return nil
	}
	out := *s
	out.Where, out.From.Query, out.With = s.Where.Replace(swap), mapFilters(s.From.Query, swap), slices.Clone(s.With)
	for i, cte := range s.With {
		out.With[i].Query = mapFilters(cte.Query, swap)
	}
	return &out
}
