package estimate

import (
	"context"
	"errors"
	"math"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/reservoir"
)

// grouping is the matching rows of one reading, sorted by group and then by cell. The gaps come last, and have no rows.
type grouping struct {
	*Query
	// cells are as the reading has them, so a cell that the sample keeps whole may not be so here.
	cells    []reservoir.Cell
	family   []int32 // by group
	seen     int     // the groups that are no gaps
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

// Read estimates the groups from the given share of each family's rows. It passes over a family whose share is 0.
func (q *Query) Read(ctx context.Context, shares []float64) (*contract.Partial, error) {
	reading := q.view.Read(q.cellShares(shares))
	g := &grouping{Query: q, cells: reading.Cells}
	rows, err := g.readRows(reading)
	if err != nil {
		return nil, err
	}
	g.arrange(rows.stretches, rows.keys, len(q.block.Groups) == 0)
	g.seen = len(g.family)
	keys := g.dividingKeys(rows.keys)
	standings := g.addGaps(ctx, shares, keys)

	groups := g.groupColumns(keys)
	m := &model{grouping: g}
	for i, a := range q.aggregates {
		l := &leaf{grouping: g, aggregate: a}
		values, err := l.estimate(rows.values)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		groups.Add(plan.AggregateColumn(i), values)
		m.leaves = append(m.leaves, l)
	}
	p := contract.EstimatedPartial(groups, len(q.settled), standings, m)
	p.Known = q.settled
	return p, nil
}

func (q *Query) cellShares(byFamily []float64) []float64 {
	shares := make([]float64, len(q.view.Cells))
	for family, members := range q.members {
		for _, cell := range members {
			shares[cell] = byFamily[family]
			if q.promise && shares[cell] > 0 && !q.needsRows(cell) {
				shares[cell] = math.SmallestNonzeroFloat64 // a few rows make its group seen
			}
		}
	}
	return shares
}

// dividingKeys returns the seen groups' values of the keys that the QCS does not settle.
func (g *grouping) dividingKeys(rowKeys []key) []row.Column {
	if rowKeys == nil {
		return nil
	}
	firstRows := make([]int32, g.seen)
	for group := range firstRows {
		firstRows[group] = g.order[g.runsOf(group)[0].from]
	}
	keys := make([]row.Column, len(rowKeys))
	for i := range rowKeys {
		keys[i] = rowKeys[i].take(firstRows)
	}
	return keys
}

func (g *grouping) groupColumns(dividing []row.Column) *row.Batch {
	groups, familyKeys := &row.Batch{}, g.familyKeys
	for i, settled := range g.settled {
		if settled {
			groups.Add(plan.GroupColumn(i), familyKeys[0].Take(g.family))
			familyKeys = familyKeys[1:]
		} else {
			groups.Add(plan.GroupColumn(i), dividing[0])
			dividing = dividing[1:]
		}
	}
	return groups
}
