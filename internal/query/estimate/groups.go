// Package estimate answers an aggregation from a sample.
//
// The query's expressions are evaluated once over the cells and once over the
// sampled rows. The rest is done here on the rows' values, and not on sums from the engine:
// ratios, variances and quantiles then need no formula for their mixed moments.
package estimate

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// Result is the groups that a sample shows, before HAVING, ORDER BY and LIMIT.
type Result struct {
	// Groups has a row for each, with plan's group and aggregate columns.
	Groups *row.Batch
	// Rows estimates each one's matching rows.
	Rows []float64
	// Missing has the key of each set of strata that may have matching rows and shows none.
	// It has the columns of the groups that the QCS settles, and is nil if that is none.
	Missing *row.Batch
	// MissingRows has, for each of those, the matching rows that could well have gone unseen.
	MissingRows []float64
	// Listed is true if the base table can have no group beyond Groups and Missing.
	Listed bool
	// Complete is true if it can have none beyond Groups.
	Complete bool

	leaves []*leaf
	*grouping
}

// verdict is what a cell's keys and totals tell about a filter.
type verdict int8

const (
	none verdict = iota
	some
	all
)

// grouping is the matching sampled rows, sorted by group and then by cell.
//
// A family is the cells that agree on the groups that the QCS settles.
// A group's rows can only lie in its family's cells.
type grouping struct {
	view    *sample.View
	level   *reservoir.Level
	scratch *row.Scratch
	// wholeCells is true if each cell's rows all belong to one group.
	wholeCells bool
	// dividing lists the columns that part a cell's rows among groups.
	dividing []string
	familyOf []int32 // by cell
	families int
	family   []int32 // by group
	order    []int32 // positions among the evaluated rows
	runs     []run
	firstRun []int32 // by group, and one more
}

// run is the rows order[from:to], which are one cell's in one group.
type run struct {
	cell     reservoir.CellID
	from, to int32
}

func (g *grouping) runsOf(group int) []run { return g.runs[g.firstRun[group]:g.firstRun[group+1]] }

// selection gathers a select list, each expression once.
type selection []*ast.Expr

func (s *selection) add(e *ast.Expr) int {
	if i := slices.IndexFunc(*s, e.Equal); i >= 0 {
		return i
	}
	*s = append(*s, e)
	return len(*s) - 1
}

func (s *selection) addVerdict(set qcs.Set, filter *ast.Expr) int {
	d := set.Decide(filter)
	number := func(n string) *ast.Expr { return &ast.Expr{Kind: ast.Number, Name: n} }
	return s.add(ast.CastTo(&ast.Expr{Kind: ast.Case, Args: []*ast.Expr{d.All, number("2"), d.None, number("0"), number("1")}}, "TINYINT"))
}

// Run estimates the aggregates, which must pass Check. set is the view's QCS as the query may read it.
func Run(ctx context.Context, db *engine.DB, view *sample.View, set qcs.Set, a *plan.Aggregation, level *reservoir.Level) (*Result, error) {
	var ofCells, keys, ofRows selection
	matches := ofCells.addVerdict(set, a.Filter)
	settled, at := make([]bool, len(a.Groups)), make([]int, len(a.Groups))
	for i, e := range a.Groups {
		if covered, ok := set.Cover(e); ok {
			settled[i], at[i] = true, ofCells.add(covered)
		} else {
			keys = append(keys, e)
		}
	}
	r := &Result{Groups: &row.Batch{}, grouping: &grouping{view: view, level: level, scratch: row.NewScratch(), wholeCells: !slices.Contains(settled, false)}}
	r.dividing = ast.Fn("", keys...).Columns()
	for _, call := range a.Aggregates {
		l := &leaf{grouping: r.grouping, call: call, verdictAt: ofCells.addVerdict(set, ast.And(a.Filter, call.Filter)), valueAt: -1}
		l.picking = slices.Concat(r.dividing, a.Filter.Columns(), call.Filter.Columns())
		if value := l.rowValue(); value != nil {
			l.valueAt = ofRows.add(value)
		}
		r.leaves = append(r.leaves, l)
	}
	v := eval.New(ctx, db)
	v.Scratch = r.scratch
	cells, err := v.Select(eval.Of(view.CellRelation(ast.Fn("", ofCells...).Columns())), nil, ofCells)
	if err != nil {
		return nil, err
	}
	rows, err := r.readRows(v, a.Filter, row.Values[verdict](&cells.Columns[matches]), keys, ofRows)
	if err != nil {
		return nil, err
	}
	var familyKeys []row.Column
	for i := range a.Groups {
		if settled[i] {
			familyKeys = append(familyKeys, cells.Columns[at[i]])
		}
	}
	familyKeys = r.findFamilies(familyKeys)
	r.arrange(rows.stretches, rows.keys, len(a.Groups) == 0)
	r.findMissing(row.Values[verdict](&cells.Columns[matches]), familyKeys, settled)
	r.addKeys(familyKeys, rows.keys, settled)
	for i, l := range r.leaves {
		values, err := l.estimate(cells, rows.values)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		r.Groups.Add(plan.AggregateColumn(i), values)
	}
	return r, nil
}

// Release lets the next query have the result's working memory. Only its exported fields can be used after that.
func (r *Result) Release() { r.scratch.Release() }

// findFamilies takes the settled groups' values by cell, and returns them by family.
func (g *grouping) findFamilies(keys []row.Column) []row.Column {
	index := row.NewKeyIndex(row.Types(keys), math.MaxInt32)
	g.familyOf = make([]int32, len(g.view.Cells))
	index.Assign(keys, nil, g.familyOf)
	g.families = max(index.Len(), 1)
	return index.Keys()
}

func (r *Result) findMissing(matches []verdict, familyKeys []row.Column, settled []bool) {
	// A family's unsampled rows can hide about as many matches as one of its sampled rows stands for.
	unseen := make([]float64, r.families)
	r.Complete, r.Listed = true, r.wholeCells
	for cell, v := range matches {
		if c := &r.view.Cells[cell]; v != none && !c.Whole() {
			unseen[r.familyOf[cell]] = max(unseen[r.familyOf[cell]], c.Weight())
			r.Complete = r.wholeCells
		}
	}
	r.Rows = make([]float64, len(r.family))
	for group, family := range r.family {
		unseen[family] = 0
		for _, run := range r.runsOf(group) {
			r.Rows[group] += r.view.Cells[run.cell].Weight() * float64(run.to-run.from)
		}
	}
	var missing []int32
	for family, rows := range unseen {
		if rows > 0 {
			missing, r.MissingRows, r.Complete = append(missing, int32(family)), append(r.MissingRows, rows), false
		}
	}
	for i := range settled {
		if settled[i] {
			if r.Missing == nil {
				r.Missing = &row.Batch{}
			}
			r.Missing.Add(plan.GroupColumn(i), familyKeys[len(r.Missing.Columns)].Take(missing))
		}
	}
}

func (r *Result) addKeys(familyKeys []row.Column, rowKeys []key, settled []bool) {
	var firstRows []int32
	for group := 0; group < len(r.family) && rowKeys != nil; group++ {
		firstRows = append(firstRows, r.order[r.runsOf(group)[0].from])
	}
	for i := range settled {
		if settled[i] {
			r.Groups.Add(plan.GroupColumn(i), familyKeys[0].Take(r.family))
			familyKeys = familyKeys[1:]
		} else {
			r.Groups.Add(plan.GroupColumn(i), rowKeys[0].take(firstRows))
			rowKeys = rowKeys[1:]
		}
	}
}
