package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// block returns the draft as an aggregation of its largest table, to which all else is joined.
func (d *draft) block(rows func(table []string) int64) (*Aggregation, error) {
	a := d.arrange(rows)
	if len(a.Joins) == 0 {
		return a, nil
	}
	for _, in := range d.inputs {
		if in.largest(rows) > rows(a.Table) {
			return nil, Unplannable("its largest table is in a subquery, or on the optional side of a join")
		}
	}
	return a, nil
}

// arranger puts a draft's inputs in the order in which they are joined.
type arranger struct {
	*draft
	rows   func(table []string) int64
	fact   *input
	placed []*input
	// joins is by an input's ID.
	joins map[string]*Join
}

func (d *draft) arrange(rows func(table []string) int64) *Aggregation {
	if len(d.inputs) == 1 && d.inputs[0].id == "" && d.inputs[0].table != nil {
		d.Table = d.inputs[0].table
		return &d.Aggregation
	}
	x := &arranger{draft: d, rows: rows, joins: map[string]*Join{}}
	// Keys lead from larger tables to smaller, so that order seldom joins by a column that is no key.
	waiting := slices.Clone(d.inputs)
	slices.SortStableFunc(waiting, func(a, b *input) int { return cmp.Compare(b.largest(rows), a.largest(rows)) })
	if i := slices.IndexFunc(waiting, (*input).mayBeFact); i >= 0 {
		x.fact, x.placed, x.Table = waiting[i], []*input{waiting[i]}, waiting[i].table
		waiting = slices.Delete(waiting, i, i+1)
	}
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, x.ready)
		if i < 0 {
			i = max(slices.IndexFunc(waiting, func(in *input) bool { return !in.optional }), 0)
		}
		x.place(waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
	if d.ungrouped {
		return d.Mapped(x.resolve)
	}
	// Above the block, columns are those of the groups.
	d.Block = Aggregation{Block: d.Block}.Mapped(x.resolve).Block
	return &d.Aggregation
}

// ready reports whether an input can be joined to those that are placed.
func (x *arranger) ready(in *input) bool {
	if in.optional {
		return !slices.ContainsFunc(in.keys, func(k Key) bool { return !x.known(k.Outer) })
	}
	return in.scalar() || slices.ContainsFunc(x.equalities, func(q equality) bool {
		key, ok := q.keyOf(in)
		return ok && x.known(key.Outer)
	})
}

func (x *arranger) known(e *ast.Expr) bool {
	_, others := reads(e, x.placed...)
	return !others
}

func (x *arranger) place(in *input) {
	j := &Join{Name: x.name(in), Source: Source{Table: in.table}, Filter: unqualified(in.filter), Repeats: in.repeats}
	if in.subquery != nil {
		j.Subquery = &Subquery{Aggregation: in.subquery.arrange(x.rows), Ungrouped: in.subquery.ungrouped}
	}
	keys := in.keys
	if !in.optional {
		for _, q := range x.equalities {
			if key, ok := q.keyOf(in); ok && !in.scalar() && x.known(key.Outer) {
				keys, x.Filter = append(keys, key), without(x.Filter, q.written)
			}
		}
		x.Filter = ast.And(x.Filter, in.found())
	}
	for _, key := range keys {
		j.Keys = append(j.Keys, Key{unqualified(key.Own), x.resolve(key.Outer), key.NullsMatch})
	}
	x.placed, x.joins[in.id], x.Joins = append(x.placed, in), j, append(x.Joins, j)
}

// name returns one under which an input's columns are like no others.
func (x *arranger) name(in *input) string {
	stem := "subquery"
	if in.table != nil {
		stem = in.table[len(in.table)-1]
	}
	var taken []string
	if x.fact != nil {
		taken = x.fact.columns.Names()
	}
	for _, j := range x.Joins {
		taken = append(taken, j.Name+".")
	}
	name := stem
	clashes := func(column string) bool { return strings.HasPrefix(strings.ToLower(column), strings.ToLower(name)+".") }
	for n := 2; slices.ContainsFunc(taken, clashes); n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	return name
}

// resolve writes an expression of the placed inputs as one of the fact table's row.
func (x *arranger) resolve(e *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Kind != ast.Column {
			return nil
		}
		if j := x.joins[part.Qualifier]; j != nil {
			return j.read(part.Name)
		}
		return ast.Col(part.Name)
	})
}

func unqualified(e *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Kind == ast.Column {
			return ast.Col(part.Name)
		}
		return nil
	})
}
