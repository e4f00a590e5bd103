package rollup

import (
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

// family is what a source reads.
type family uint8

const (
	rowCounts family = iota
	keptTotals
	groupValues
	distinctSketch
	quantileSketch
)

// source is what one or more aggregates are read from: sum(x) and avg(x) share one, as do the percentiles of x.
type source struct {
	family      family
	arg, filter *ast.Expr
	conditions  []*term
	// column numbers the totals or the sketch. value is for groupValues, and for quantiles of a key.
	column int
	value  *term
	calls  []*ast.Expr
}

const accumulate = "hll_accumulate"

var callStats = map[string]row.Stat{"count": row.StatCount, "sum": row.StatSum, "avg": row.StatSum, "min": row.StatMin, "max": row.StatMax}

func countsDistinct(call *ast.Expr) bool {
	return len(call.Args) == 1 && ((call.Name == "count" && call.Distinct) || call.Name == "approx_count_distinct")
}

// reading is where one aggregate's result is.
type reading struct {
	*source
	call int
	// For sum(CASE WHEN c THEN x ELSE 0 END), source lacks the ELSE. rows counts all the rows, and chosen those where c holds.
	rows, chosen *source
}

func (q *Query) reading(call *ast.Expr) (r reading, err error) {
	if condition, value, ok := sumOrZero(call); ok && q.value(call.Args[0]) == nil && q.totalOf(call.Args[0]) < 0 {
		call = &ast.Expr{Kind: ast.Call, Name: "sum", Args: []*ast.Expr{ast.When(condition, value)}, Filter: call.Filter, Distinct: call.Distinct}
		if r.rows, err = q.counting(call.Filter); err != nil {
			return r, err
		}
		if r.chosen, err = q.counting(ast.And(call.Filter, condition)); err != nil {
			return r, err
		}
	}
	if r.source, err = q.source(call); err == nil {
		r.call = len(r.calls) - 1
	}
	return r, err
}

func sumOrZero(call *ast.Expr) (condition, value *ast.Expr, ok bool) {
	if call.Name != "sum" || call.Args[0].Kind != ast.Case {
		return nil, nil, false
	}
	parts := call.Args[0].Args
	return parts[0], parts[1], len(parts) == 3 && parts[2].Is(ast.Number, "0")
}

// result returns the aggregate, given what each source has read.
func (r reading) result(results map[*source][]result) result {
	own := results[r.source][r.call]
	if r.rows == nil || own.values.Nulls == nil {
		return own
	}
	// The value under a NULL is already 0.
	own.values.Nulls = slices.Clone(own.values.Nulls)
	chosen := row.Values[int64](&results[r.chosen][0].values)
	for i, rows := range row.Values[int64](&results[r.rows][0].values) {
		own.values.Nulls[i] = own.values.Nulls[i] && rows == chosen[i]
	}
	return own
}

func (q *Query) counting(filter *ast.Expr) (*source, error) {
	return q.source(&ast.Expr{Kind: ast.Call, Name: "count_star", Filter: filter})
}

func (q *Query) source(call *ast.Expr) (*source, error) {
	s := &source{filter: call.Filter}
	if call.Name != "count_star" && !q.choose(s, call) {
		return nil, fmt.Errorf("it does not keep %s", call)
	}
	if i := slices.IndexFunc(q.sources, func(o *source) bool {
		return o.family == s.family && o.arg.Equal(s.arg) && o.filter.Equal(s.filter)
	}); i >= 0 {
		s = q.sources[i]
	} else {
		var err error
		if s.conditions, err = q.conditions(s.filter.Conjuncts()); err != nil {
			return nil, err
		}
		q.sources = append(q.sources, s)
	}
	s.calls = append(s.calls, call)
	return s, nil
}

// choose finds what the call can be read from, exact things first.
func (q *Query) choose(s *source, call *ast.Expr) bool {
	if len(call.Args) == 0 {
		return false
	}
	s.arg = call.Args[0]
	stat, plain := callStats[call.Name]
	plain = plain && len(call.Args) == 1 && (!call.Distinct || stat >= row.StatMin)
	if plain || countsDistinct(call) {
		if s.value = q.value(s.arg); s.value != nil {
			s.family = groupValues
			return true
		}
	}
	// CASE WHEN c THEN x END is x with a filter, since all these aggregates pass over NULLs.
	for s.arg.Kind == ast.Case && len(s.arg.Args) == 3 && s.arg.Args[2].Equal(ast.Null) && (!plain || q.totalOf(s.arg) < 0) {
		s.arg, s.filter = s.arg.Args[1], ast.And(s.filter, s.arg.Args[0])
	}
	c := q.Definition.Config
	_, isQuantile := shareOf(call)
	if isQuantile && s.arg.Is(ast.Cast, "DOUBLE") { // as percentile_cont of a decimal is
		s.arg = s.arg.Args[0]
	}
	if counted := ast.CastTo(s.arg, "INTEGER"); plain && stat <= row.StatSum && isCondition(s.arg) && q.totalOf(counted) >= 0 {
		s.arg = counted
	}
	switch {
	case plain:
		s.family, s.column = keptTotals, q.totalOf(s.arg)
		return s.column >= 0 && c.Totals[s.column].Type.Keeps(stat)
	case s.arg.Kind != ast.Column:
		return false
	case countsDistinct(call), call.Name == accumulate && len(call.Args) == 1 && c.Precision == sketch.DefaultPrecision:
		s.family, s.column = distinctSketch, c.Distinct.Index(s.arg.Name)
		return s.column >= 0
	}
	s.family, s.column = quantileSketch, len(c.Distinct)+c.Quantiles.Index(s.arg.Name)
	if !isQuantile || s.column >= len(c.Distinct) {
		return isQuantile
	}
	// Where the column is one of the keys, the groups' counts make a sketch of it.
	s.column, s.value = len(q.sketches), q.value(s.arg)
	return s.value != nil && q.typeOf(s.arg.Name).Keeps(row.StatSum)
}

func (v *View) typeOf(column string) row.Type {
	schema := v.Definition.Table.Schema()
	return schema[schema.Index(column)].Type
}

// totalOf returns which of the rollup's totals is of a column or an expression, or -1.
func (q *Query) totalOf(e *ast.Expr) int {
	c := q.Definition.Config
	if e.Kind == ast.Column {
		return c.Totals.Index(e.Name)
	}
	return slices.IndexFunc(c.Totals, func(f row.Field) bool {
		set, computed := c.Computed[f.Name]
		return computed && set.Expr(0).Expr.Equal(e) && (!q.scope.Zoned || !q.mayUseZone(e))
	})
}

func isCondition(e *ast.Expr) bool {
	return e.Kind == ast.In || e.Kind == ast.Postfix || e.Is(ast.Prefix, "NOT") ||
		e.Is(ast.Infix, "AND", "OR", "=", "<>", "<", "<=", ">", ">=", "~~")
}
