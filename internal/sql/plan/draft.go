package plan

import (
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// draft is an aggregation whose fact table has not been chosen. The Qualifier of each column is its input's ID.
type draft struct {
	Aggregation
	inputs []*input
	// equalities follow from the filter. Each may be the key of an inner join.
	equalities []equality
	// ungrouped is true of a subquery whose steps and outputs are of its rows.
	ungrouped bool
}

// input is a table or a subquery of a draft.
type input struct {
	id       string
	table    []string
	subquery *draft
	columns  row.Schema

	// optional is true where a row that it has no match for is kept. Its filter and its keys are then its own.
	optional bool
	filter   *ast.Expr
	keys     []Key
	// repeats is true where only a match matters, and not how many.
	repeats bool
	// single is true where the draft means something else if a row has two matches.
	single bool
}

// equality is two values of one type.
type equality struct {
	left, right *ast.Expr
	nullsMatch  bool
	// written is the part of the filter that says no more than this, or nil.
	written *ast.Expr
}

// newInput gives the first no ID, so that a query of one table has plain columns.
func (b *builder) newInput() *input {
	in := &input{}
	if b.inputs > 0 {
		in.id = strconv.Itoa(b.inputs)
	}
	b.inputs++
	return in
}

func (in *input) column(name string) *ast.Expr {
	return &ast.Expr{Kind: ast.Column, Name: name, Qualifier: in.id}
}

func (in *input) value(i int) bound.Value {
	return bound.Value{Expr: in.column(in.columns[i].Name), Type: in.columns[i].Type}
}

// found is the condition that a row has a match.
func (in *input) found() *ast.Expr {
	return &ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: []*ast.Expr{in.column(FoundColumn)}}
}

func (in *input) mayBeFact() bool { return in.table != nil && !in.optional }

// scalar reports whether it is a subquery that has one row at most.
func (in *input) scalar() bool {
	return in.subquery != nil && !in.subquery.ungrouped && len(in.subquery.Groups) == 0
}

// largest returns the size of the largest table that it reads.
func (in *input) largest(rows func(table []string) int64) (most int64) {
	if in.subquery == nil {
		return rows(in.table)
	}
	for _, own := range in.subquery.inputs {
		most = max(most, own.largest(rows))
	}
	return most
}

// reads returns whether an expression has columns of the given inputs, and whether it has any of others.
func reads(e *ast.Expr, inputs ...*input) (these, others bool) {
	e.Find(func(part *ast.Expr) bool {
		if part.Kind == ast.Column {
			own := slices.ContainsFunc(inputs, func(in *input) bool { return in.id == part.Qualifier })
			these, others = these || own, others || !own
		}
		return false
	})
	return these, others
}

// keyOf returns the equality as a key of some inputs, if one side is of those alone and the other of others alone.
func (q equality) keyOf(inputs ...*input) (Key, bool) {
	for _, k := range []Key{{q.left, q.right, q.nullsMatch}, {q.right, q.left, q.nullsMatch}} {
		ownHasThese, ownHasOthers := reads(k.Own, inputs...)
		outerHasThese, outerHasOthers := reads(k.Outer, inputs...)
		if ownHasThese && !ownHasOthers && outerHasOthers && !outerHasThese {
			return k, true
		}
	}
	return Key{}, false
}

// without returns a filter less one of its parts.
func without(filter, part *ast.Expr) *ast.Expr {
	return ast.And(slices.DeleteFunc(filter.Conjuncts(), part.Equal)...)
}

// mapped returns a copy with each expression rewritten.
func (d draft) mapped(rewrite func(*ast.Expr) *ast.Expr) *draft {
	d.Aggregation = *d.Mapped(rewrite)
	d.inputs, d.equalities = slices.Clone(d.inputs), slices.Clone(d.equalities)
	for i, q := range d.equalities {
		d.equalities[i] = equality{rewrite(q.left), rewrite(q.right), q.nullsMatch, rewrite(q.written)}
	}
	for i, original := range d.inputs {
		in := *original
		in.filter, in.keys = rewrite(in.filter), slices.Clone(in.keys)
		for k, key := range in.keys {
			in.keys[k] = Key{rewrite(key.Own), rewrite(key.Outer), key.NullsMatch}
		}
		if in.subquery != nil {
			in.subquery = in.subquery.mapped(rewrite)
		}
		d.inputs[i] = &in
	}
	return &d
}

// giving sets the outputs of an input that is a subquery, and returns the relation of that input alone.
func (in *input) giving(columns []bound.Value) *relation {
	r := &relation{draft: draft{inputs: []*input{in}}}
	for i, column := range columns {
		in.subquery.Outputs = append(in.subquery.Outputs, column.Expr)
		in.columns = append(in.columns, row.Field{Name: OutputColumn(i), Type: column.Type})
		r.columns = append(r.columns, in.value(i))
	}
	return r
}

// subquery returns a relation of another's rows or groups, whose one input is that other.
func (b *builder) subquery(r *relation) *relation {
	in := b.newInput()
	in.subquery = new(r.draft)
	if !r.grouped() {
		in.subquery.Steps, in.subquery.ungrouped = []Step{{}}, true
	}
	// A subquery may run as plain SQL, with no check of its keys.
	if slices.ContainsFunc(r.inputs, func(own *input) bool { return own.single }) {
		b.fail("it has a subquery with a join that is not on equal keys alone")
	}
	outer := in.giving(r.columns)
	ofRows := slices.Concat(r.Groups, r.Aggregates, r.Filter.Conjuncts())
	if in.subquery.ungrouped {
		ofRows = append(ofRows, in.subquery.Outputs...)
		for _, order := range in.subquery.Steps[0].OrderBy {
			ofRows = append(ofRows, order.Expr)
		}
	}
	for _, own := range r.inputs {
		for _, key := range own.keys {
			ofRows = append(ofRows, key.Outer)
		}
	}
	if _, correlated := reads(ast.Fn("", ofRows...), r.inputs...); correlated || len(r.inputs) == 0 {
		b.fail(tooCorrelated)
	}
	return outer
}
