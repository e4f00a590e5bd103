package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/sql/span"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// Options say how a block is to be read from a sample.
type Options struct {
	// Engine evaluates what package eval declines.
	Engine *engine.DB
	// QCS is the sample's, as the query may read it. Zoned is true outside UTC.
	QCS   qcs.Set
	Zoned bool
	// Contract gives the confidence, and whether rows and groups that the sample lacks must be allowed for.
	Contract contract.Contract
	// List returns all the values that an expression takes in the table, or nil if no synopsis knows them.
	// It may be nil.
	List func(ctx context.Context, e *ast.Expr) *row.Column
	// Joined is nil where the block has no joins.
	Joined Joined
}

// Query is a block set against a sample's cells. One goroutine uses it, and releases it.
type Query struct {
	Options
	view      *sample.View
	block     *plan.Block
	ladder    *ladder
	level     *reservoir.Level // the ladder's first
	promise   bool
	scratch   *row.Scratch
	evaluator *eval.Evaluator

	// matches is each cell's verdict on the filter.
	matches []verdict
	// settled is by group column. keys has the groups that the QCS does not settle, and dividing their columns.
	settled  []bool
	keys     []*ast.Expr
	dividing []string
	// wholeCells is true if each cell's rows all belong to one group.
	wholeCells bool
	// A family is the cells that agree on the settled groups. A group's rows can only lie in its family's cells.
	families   int
	familyOf   []int32      // by cell
	familyKeys []row.Column // by family
	members    [][]reservoir.CellID

	aggregates []*aggregate
	// arguments has what the aggregates read of each row.
	arguments selection
	// depleted is by family.
	depleted map[int32][]reservoir.CellID
	// byColumn and lists are filled as they are needed.
	byColumn map[string]span.Spans
	lists    map[bool]*list
}

// verdict is what a cell's keys and totals tell about a filter.
type verdict int8

const (
	none verdict = iota
	some
	all
)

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
	choice := &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{d.All, number("2"), d.None, number("0"), number("1")}}
	return s.add(ast.CastTo(choice, "TINYINT"))
}

// Prepare reads the cells, and no sampled row. The block must pass Check.
func Prepare(ctx context.Context, view *sample.View, block *plan.Block, o Options) (*Query, error) {
	q := &Query{
		Options: o, view: view, block: block, ladder: ladderOf(o.Contract.Confidence), promise: o.Contract.Promises(),
		scratch: row.NewScratch(), evaluator: eval.New(ctx, o.Engine),
		byColumn: map[string]span.Spans{}, lists: map[bool]*list{},
	}
	q.level, q.evaluator.Scratch = q.ladder[0], q.scratch
	q.findJoinedSpans(ctx)
	var ofCells selection
	var settledAt, verdictAt []int
	matchesAt := ofCells.addVerdict(o.QCS, block.Filter)
	for _, e := range block.Groups {
		covered, ok := o.QCS.Cover(e)
		if ok {
			settledAt = append(settledAt, ofCells.add(covered))
		} else {
			q.keys = append(q.keys, e)
		}
		q.settled = append(q.settled, ok)
	}
	q.wholeCells, q.dividing = q.keys == nil, ast.Fn("", q.keys...).Columns()
	for _, call := range block.Aggregates {
		verdictAt = append(verdictAt, ofCells.addVerdict(o.QCS, ast.And(block.Filter, call.Filter)))
	}
	cells, err := q.evaluator.Select(eval.Of(view.CellRelation(ast.Fn("", ofCells...).Columns())), nil, ofCells)
	if err != nil {
		q.Release()
		return nil, err
	}
	q.matches = q.ruleOutEmpty(row.Values[verdict](&cells.Columns[matchesAt]))
	for i, call := range block.Aggregates {
		verdicts := q.ruleOutEmpty(row.Values[verdict](&cells.Columns[verdictAt[i]]))
		q.aggregates = append(q.aggregates, q.newAggregate(call, verdicts))
	}
	var settledKeys []row.Column
	for _, at := range settledAt {
		settledKeys = append(settledKeys, cells.Columns[at])
	}
	q.findFamilies(settledKeys)
	q.findDepleted()
	return q, nil
}

// Release lets the next query have this one's working memory. Its partials cannot be used after that.
func (q *Query) Release() { q.scratch.Release() }

// findFamilies takes the settled groups' values by cell.
func (q *Query) findFamilies(keys []row.Column) {
	index := row.NewKeyIndex(row.Types(keys), math.MaxInt32)
	q.familyOf = make([]int32, len(q.view.Cells))
	index.Assign(keys, nil, q.familyOf)
	q.families, q.familyKeys = max(index.Len(), 1), index.Keys()

	matching := make([]int32, 0, len(q.matches))
	for cell, v := range q.matches {
		if v != none {
			matching = append(matching, int32(cell))
		}
	}
	sorted := make([]reservoir.CellID, len(matching))
	for i, cell := range row.SortBy(matching, q.familyOf, q.families) {
		sorted[i] = reservoir.CellID(cell)
	}
	q.members = make([][]reservoir.CellID, q.families)
	for from, to := 0, 0; from < len(sorted); from = to {
		family := q.familyOf[sorted[from]]
		for to < len(sorted) && q.familyOf[sorted[to]] == family {
			to++
		}
		q.members[family] = sorted[from:to]
	}
}

// needsRows reports whether any aggregate wants more of a cell than its totals.
func (q *Query) needsRows(cell reservoir.CellID) bool {
	return !q.wholeCells || slices.ContainsFunc(q.aggregates, func(a *aggregate) bool {
		return a.verdicts[cell] != none && !a.byTotals(cell)
	})
}

// Family is what the cells tell of one family, before a row is read.
type Family struct {
	// Rows counts the table's rows in the cells that may match.
	Rows int64
	// Kept counts the sampled rows that there are to read. Whole is true if they give exact values.
	Kept  int64
	Whole bool
}

// Families returns them in the order of their numbers.
func (q *Query) Families() []Family {
	families := make([]Family, q.families)
	for i, members := range q.members {
		f := Family{Whole: true}
		for _, id := range members {
			cell := &q.view.Cells[id]
			f.Rows += cell.Rows
			if q.needsRows(id) {
				f.Kept, f.Whole = f.Kept+cell.Kept, f.Whole && cell.Whole()
			}
		}
		families[i] = f
	}
	return families
}

// Settles reports whether the QCS settles all the groups, so that each family is one group.
func (q *Query) Settles() bool { return q.wholeCells }

// settledOf returns those of the group columns that the QCS settles.
func (q *Query) settledOf(columns []row.Column) (settled []row.Column) {
	for i, ok := range q.settled {
		if ok {
			settled = append(settled, columns[i])
		}
	}
	return settled
}

// FamiliesOf returns the family of each wanted group, or row.NoKey where the sample has none such.
func (q *Query) FamiliesOf(want *contract.Want) []int32 {
	families := make([]int32, len(want.Shortfalls))
	index := row.NewKeyIndex(row.Types(q.familyKeys), q.families)
	index.Assign(q.familyKeys, nil, make([]int32, q.families))
	index.Assign(q.settledOf(want.Keys.Columns), nil, families)
	return families
}

// Within returns the least box of whole families that holds another, and which families those are.
func (q *Query) Within(box contract.Box) (covers contract.Box, families []bool) {
	covers, families = make(contract.Box, len(q.settled)), slices.Repeat([]bool{true}, q.families)
	keys := q.familyKeys
	for column, settled := range q.settled {
		if !settled {
			continue
		}
		if box != nil {
			covers[column] = box[column]
		}
		for family, held := range covers.Holds(column, keys[0]) {
			families[family] = families[family] && held
		}
		keys = keys[1:]
	}
	return covers, families
}
