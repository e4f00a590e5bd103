package qcs

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// RowsColumn holds a cell's row count. With the columns of Set.Keys, and those that
// row.StatName names, it makes up the relation of cells that Cover and Decide write SQL for.
const RowsColumn = "#rows"

// Cover rewrites an expression of a table's row as one of the row's cell,
// if it has the same value for all the rows of a stratum.
func (s Set) Cover(e *ast.Expr) (*ast.Expr, bool) {
	out, covered, _ := s.cover(e)
	return out, covered
}

// cover is Cover. signed has the columns of the keys that cannot stand in, since the sign of a zero would show.
func (s Set) cover(e *ast.Expr) (out *ast.Expr, covered bool, signed []string) {
	covered = true
	var cover func(e *ast.Expr, signMatters bool) *ast.Expr
	cover = func(e *ast.Expr, signMatters bool) *ast.Expr {
		if e == nil {
			return nil
		}
		if key, stand := s.standIn(e); stand != nil {
			if !signMatters || !s.keys[key].hasSignedZero(e) {
				return stand
			}
			signed = append(signed, e.Columns()...)
		}
		covered = covered && e.Kind != ast.Column
		out := *e
		out.Args, out.Filter = make([]*ast.Expr, len(e.Args)), cover(e.Filter, false)
		for i, arg := range e.Args {
			out.Args[i] = cover(arg, signShows(e, i, signMatters))
		}
		return &out
	}
	out = cover(e, false)
	return out, covered, signed
}

// hasSignedZero reports whether e is the key itself, and that is a float which may be -0.0.
func (k key) hasSignedZero(e *ast.Expr) bool { return k.Type.Float() && !k.isGrain && k.Expr.Equal(e) }

// standIn returns the key that settles e, and e in terms of the cell; or -1 and nil.
func (s Set) standIn(e *ast.Expr) (int, *ast.Expr) {
	for i, k := range s.keys {
		if !k.opaque && k.Expr.Equal(e) {
			return i, ast.Col(s.Keys()[i].Name)
		}
	}
	needed, rezoned, ok := s.grainNeeded(e)
	i := s.bucketing(func(given grain) bool { return ok && given.within(needed) })
	if i < 0 {
		return -1, nil
	}
	// Any of the cell's times gives the same result, and its totals have one.
	stand := atEnd(e, least)
	if given, _ := s.grainGiven(s.keys[i].Expr); rezoned != nil {
		stand = whereAligned(stand, rezoned, given.seconds)
	}
	return i, stand
}

func least(column *ast.Expr) *ast.Expr { return stat(column, row.StatMin) }

func greatest(column *ast.Expr) *ast.Expr { return stat(column, row.StatMax) }

// bucketing returns the first key that cuts time into buckets that suit, or -1.
func (s Set) bucketing(suit func(grain) bool) int {
	return slices.IndexFunc(s.keys, func(k key) bool {
		given, ok := s.grainGiven(k.Expr)
		return ok && !k.opaque && suit(given)
	})
}

func stat(column *ast.Expr, which row.Stat) *ast.Expr {
	return ast.Col(row.StatName(column.Name, which))
}

// Fit is how a QCS relates to the expressions that a query groups and filters by. Lower is better.
type Fit uint8

// The fits.
const (
	Equal Fit = iota
	Superset
	Subset
	Overlap
	Uniform
	Disjoint
)

// Match is how well a QCS suits a query.
type Match struct {
	Fit Fit
	// Common counts the QCS's expressions that the query uses.
	Common int
	// Wanted names the query's own QCS, and Missing the columns of it that this one lacks.
	Wanted, Missing []string
}

// Match compares the set with a query's groups and filters.
func (s Set) Match(expressions []*ast.Expr) Match {
	var m Match
	used := map[int]bool{}
	note := func(list *[]string, name string) {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, e := range expressions {
		e.Replace(func(part *ast.Expr) *ast.Expr {
			key, _ := s.standIn(part)
			name := part
			if column, _, _, ok := s.comparison(part); ok && key < 0 {
				// Buckets settle a range of time but for its two ends.
				key, name = s.bucketing(func(g grain) bool { return g.column == column.Name }), column
			}
			switch {
			case key >= 0:
				used[key] = true
			case part.Kind == ast.Column:
				note(&m.Missing, part.Name)
			default:
				return nil
			}
			note(&m.Wanted, name.String())
			return part
		})
		_, _, signed := s.cover(e)
		for _, column := range signed {
			note(&m.Missing, column)
		}
	}
	m.Common = len(used)
	switch all := m.Common == len(s.keys); {
	case m.Missing == nil && all:
		m.Fit = Equal
	case m.Missing == nil:
		m.Fit = Superset
	case len(s.keys) == 0:
		m.Fit = Uniform
	case all:
		m.Fit = Subset
	case m.Common > 0:
		m.Fit = Overlap
	default:
		m.Fit = Disjoint
	}
	return m
}
