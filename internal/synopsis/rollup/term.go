package rollup

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/qcs"
)

// term is an expression of the columns that package qcs writes SQL for.
type term struct {
	expr *ast.Expr
	// dimension is the only one that it depends on, and values is by its codes.
	// With byGroup, values is by group, which takes longer to compute.
	dimension int
	values    row.Column
}

const byGroup = -1

// part is a column that terms can name: a dimension's key, or a stat of the column that it cuts into buckets or bands.
type part struct {
	dimension int
	isKey     bool
	stat      row.Stat
}

func (q *Query) part(name string) (part, bool) {
	if i := slices.Index(q.set.Keys().Names(), name); i >= 0 {
		return part{dimension: i, isKey: true}, true
	}
	for i := range q.dictionaries {
		column := q.cutBy(i)
		for _, stat := range column.Type.Stats() {
			if column.Name != "" && row.StatName(column.Name, stat) == name {
				return part{dimension: i, stat: stat}, true
			}
		}
	}
	return part{}, false
}

// term returns nil if the expression needs something that the rollup lacks.
func (q *Query) term(e *ast.Expr) *term {
	if i := slices.IndexFunc(q.terms, func(t *term) bool { return t.expr.Equal(e) }); i >= 0 {
		return q.terms[i]
	}
	var used []int
	for _, name := range e.Columns() {
		switch p, ok := q.part(name); {
		case name == qcs.RowsColumn:
		case !ok:
			return nil
		case !slices.Contains(used, p.dimension):
			used = append(used, p.dimension)
		}
	}
	t := &term{expr: e, dimension: byGroup}
	switch {
	case len(used) == 1:
		t.dimension = used[0]
	case len(used) == 0 && len(q.dictionaries) > 0:
		t.dimension = 0
	}
	q.terms = append(q.terms, t)
	return t
}

func (q *Query) isKey(t *term) bool {
	p, ok := q.part(t.expr.Name)
	return ok && p.isKey && t.expr.Kind == ast.Column
}

// evaluate computes the terms, in one pass for each dimension that needs any.
func (q *Query) evaluate(ctx context.Context) error {
	v := eval.New(ctx, q.Definition.Engine)
	for dimension := byGroup; dimension < len(q.dictionaries); dimension++ {
		var terms []*term
		var exprs []*ast.Expr
		for _, t := range q.terms {
			switch {
			case t.dimension != dimension:
			case q.isKey(t):
				t.values = q.dictionaries[dimension].values
			default:
				terms, exprs = append(terms, t), append(exprs, t.expr)
			}
		}
		if terms == nil {
			continue
		}
		values, err := v.Select(eval.Of(q.relation(dimension, ast.Fn("", exprs...).Columns())), nil, exprs)
		if err != nil {
			return err
		}
		for i, t := range terms {
			t.values = values.Columns[i]
		}
		if dimension == byGroup {
			q.everyGroup = row.Sequence(q.Groups)
		}
	}
	return nil
}

// relation returns the named columns for each of a dimension's codes, or for each group.
// A bucket counts as one row, whose time is NULL or not.
func (q *Query) relation(dimension int, names []string) *row.Batch {
	n := q.Groups
	if dimension != byGroup {
		n = q.dictionaries[dimension].values.Len()
	}
	b := &row.Batch{}
	b.Add(qcs.RowsColumn, row.Of(row.Int8.Type(), slices.Repeat([]int8{1}, n)))
	for _, name := range names {
		p, ok := q.part(name)
		if !ok {
			continue
		}
		d, codes := &q.dictionaries[p.dimension], q.codes[p.dimension]
		if dimension != byGroup {
			codes = row.Sequence(n)
		}
		switch {
		case p.isKey && dimension != byGroup:
			b.Add(name, d.values)
		case p.isKey:
			b.Add(name, d.values.Take(codes))
		case !d.bucketed():
			b.Add(name, q.bands[p.dimension]().stat(p.stat, codes))
		case p.stat == row.StatCount:
			counts := make([]int8, n)
			for i, code := range codes {
				if d.spans.at(code).seen {
					counts[i] = 1
				}
			}
			b.Add(name, row.Of(row.Int8.Type(), counts))
		default:
			b.Add(name, d.ends(codes, p.stat == row.StatMax))
		}
	}
	return b
}

// entries returns where each group's value is in t.values.
func (q *Query) entries(t *term) []int32 {
	if t.dimension == byGroup {
		return q.everyGroup
	}
	return q.codes[t.dimension]
}

// classes numbers the term's distinct values, and returns the number of each entry.
func (q *Query) classes(t *term) (classOf []int32, count int) {
	if q.isKey(t) {
		return row.Sequence(t.values.Len()), t.values.Len()
	}
	index, classOf := row.NewKeyIndex([]row.Type{t.values.Type}, math.MaxInt32), make([]int32, t.values.Len())
	index.Assign([]row.Column{t.values}, nil, classOf)
	return classOf, index.Len()
}
