package qcs

import "github.com/stratad/stratad/internal/sql/parse"

// Expr returns expression i as it was defined.
func (s Set) Expr(i int) parse.RowExpr { return s.keys[i].RowExpr }

// Only returns the set of expression i alone.
func (s Set) Only(i int) Set {
	s.keys = s.keys[i : i+1]
	return s
}

// Buckets reports whether expression i cuts a time column into buckets. Every bucket
// starts at a multiple of step seconds, so the times within one step share theirs.
func (s Set) Buckets(i int) (column string, step int64, ok bool) {
	// A rollup stores its buckets' spans, so this goes by the form that never changes.
	g, ok := s.grainGiven(s.keys[i].Written)
	// Buckets are counted from some midnight.
	return g.column, CommonStep(day, g.seconds), ok
}
