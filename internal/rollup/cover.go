package rollup

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/plan"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sketch"
	"github.com/stratad/stratad/internal/sqlast"
	"github.com/stratad/stratad/qcs"
)

// Scope is how a query reads a rollup.
type Scope struct {
	// Zoned is true where its time zone is not the UTC that the groups were made in.
	Zoned bool
	// Alone is true where it names the rollup: it then sees the outlived groups, and no base table.
	Alone bool
}

// Query is an aggregation that a rollup covers. One goroutine uses it, once.
type Query struct {
	*View
	scope       Scope
	aggregation *plan.Aggregation
	set         qcs.Set
	// terms lists every expression that the groups must give a value for.
	terms          []*term
	groups, filter []*term
	sources        []*source
	// sourceOf is by aggregate.
	sourceOf []*source
	selection
}

// Cover returns the query, or why the rollup cannot answer it. It reads no group.
func (v *View) Cover(a *plan.Aggregation, scope Scope) (*Query, error) {
	if why := v.Unusable(); why != "" {
		return nil, errors.New(why)
	}
	q := &Query{View: v, scope: scope, aggregation: a, set: v.Definition.Config.GroupBy}
	var own *sqlast.Expr
	if where := v.Definition.Config.Where; where.Len() > 0 {
		own = where.Expr(0).Expr
	}
	if scope.Zoned {
		if q.set = q.set.Zoned(); q.mayUseZone(own) {
			return nil, fmt.Errorf("its filter %s may mean something else outside UTC", own)
		}
	}
	left, unmet := residual(a.Filter, own)
	if unmet != nil {
		return nil, fmt.Errorf("it has only the rows where %s, and the query's filter does not imply that", unmet)
	}
	var err error
	if q.filter, err = q.conditions(left); err != nil {
		return nil, err
	}
	for _, e := range a.Groups {
		t := q.value(e)
		if t == nil {
			return nil, q.uncovered(e)
		}
		q.groups = append(q.groups, t)
	}
	for _, call := range a.Aggregates {
		s, err := q.source(call)
		if err != nil {
			return nil, err
		}
		q.sourceOf = append(q.sourceOf, s)
	}
	return q, nil
}

func (q *Query) mayUseZone(e *sqlast.Expr) bool {
	schema := q.Definition.Table.Schema()
	return e.Find(func(part *sqlast.Expr) bool {
		return part.Kind == sqlast.Call || part.Kind == sqlast.Cast || part.Kind == sqlast.TryCast ||
			(part.Kind == sqlast.Column && schema[schema.Index(part.Name)].Type.Temporal())
	}) != nil
}

// Sketched reports whether any aggregate is estimated from a sketch.
func (q *Query) Sketched() bool {
	for i, call := range q.aggregation.Aggregates {
		if call.Name != accumulate && q.sourceOf[i].family >= distinctSketch {
			return true
		}
	}
	return false
}

func (q *Query) uncovered(e *sqlast.Expr) error {
	return fmt.Errorf("its groups %s do not settle %s", q.Definition.Config.GroupBy, e)
}

// value returns the term for an expression that is the same for all of a group's rows, or nil.
func (q *Query) value(e *sqlast.Expr) *term {
	if covered, ok := q.set.Cover(e); ok {
		return q.term(covered)
	}
	return nil
}

// verdict is how many of a group's rows pass a condition.
type verdict int8

const (
	none verdict = iota
	some
	all
)

// conditions returns a term for each part, which gives its verdict. Only a range of time can pass some rows.
func (q *Query) conditions(parts []*sqlast.Expr) (terms []*term, err error) {
	literal := func(v verdict) *sqlast.Expr { return &sqlast.Expr{Kind: sqlast.Number, Name: fmt.Sprint(v)} }
	for _, part := range parts {
		args := []*sqlast.Expr{nil, literal(all), literal(none)}
		if covered, ok := q.set.Cover(part); ok {
			args[0] = covered
		} else {
			d := q.set.Decide(part)
			lacking := slices.ContainsFunc(q.set.Match([]*sqlast.Expr{part}).Missing, func(column string) bool { return q.bucketsOf(column) < 0 })
			if lacking || (d.All == sqlast.False && d.None == sqlast.False) {
				return nil, q.uncovered(part)
			}
			args = []*sqlast.Expr{d.All, literal(all), d.None, literal(none), literal(some)}
		}
		t := q.term(sqlast.CastTo(&sqlast.Expr{Kind: sqlast.Case, Args: args}, "TINYINT"))
		if t == nil {
			return nil, q.uncovered(part)
		}
		terms = append(terms, t)
	}
	return terms, nil
}

// bucketsOf returns the dimension that cuts a column into buckets, or -1.
func (v *View) bucketsOf(column string) int {
	return slices.IndexFunc(v.dictionaries, func(d dictionary) bool { return d.time.Name == column })
}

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
	arg, filter *sqlast.Expr
	conditions  []*term
	// column numbers the totals or the sketch. value is for groupValues.
	column int
	value  *term
	calls  []*sqlast.Expr
}

const accumulate = "hll_accumulate"

var callStats = map[string]row.Stat{"count": row.StatCount, "sum": row.StatSum, "avg": row.StatSum, "min": row.StatMin, "max": row.StatMax}

func countsDistinct(call *sqlast.Expr) bool {
	return len(call.Args) == 1 && ((call.Name == "count" && call.Distinct) || call.Name == "approx_count_distinct")
}

func (q *Query) source(call *sqlast.Expr) (*source, error) {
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
func (q *Query) choose(s *source, call *sqlast.Expr) bool {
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
	for s.arg.Kind == sqlast.Case && len(s.arg.Args) == 3 && s.arg.Args[2].Equal(sqlast.Null) {
		s.arg, s.filter = s.arg.Args[1], sqlast.And(s.filter, s.arg.Args[0])
	}
	c := q.Definition.Config
	_, isQuantile := shareOf(call)
	switch {
	case s.arg.Kind != sqlast.Column:
		return false
	case plain:
		s.family, s.column = keptTotals, c.Totals.Index(s.arg.Name)
		return s.column >= 0 && c.Totals[s.column].Type.Keeps(stat)
	case countsDistinct(call), call.Name == accumulate && len(call.Args) == 1 && c.Precision == sketch.DefaultPrecision:
		s.family, s.column = distinctSketch, c.Distinct.Index(s.arg.Name)
		return s.column >= 0
	}
	s.family, s.column = quantileSketch, len(c.Distinct)+c.Quantiles.Index(s.arg.Name)
	return isQuantile && s.column >= len(c.Distinct)
}
