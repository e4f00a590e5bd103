package contract

import (
	"math"

	"github.com/stratad/stratad/internal/row"
)

// Box is a set of keys: those whose value in each group column is among the box's for that column.
// A nil column, like a nil box, takes any value. Unlike a list of keys, it makes a filter that an engine can push down.
type Box []*row.Column

// Holds returns, for rows of one group column, whether the box has their values.
func (b Box) Holds(column int, values row.Column) []bool {
	held := make([]bool, values.Len())
	if b == nil || b[column] == nil {
		for i := range held {
			held[i] = true
		}
		return held
	}
	index := row.NewKeyIndex([]row.Type{values.Type}, b[column].Len())
	index.Assign([]row.Column{*b[column]}, nil, make([]int32, b[column].Len()))
	numbers := make([]int32, len(held))
	index.Assign([]row.Column{values}, nil, numbers)
	for i, number := range numbers {
		held[i] = number != row.NoKey
	}
	return held
}

// holds returns which of a partial's groups lie wholly in the box.
func (b Box) holds(p *Partial) []bool {
	held := make([]bool, p.Len())
	for g := range held {
		held[g] = true
	}
	for column, values := range b {
		if values == nil {
			continue
		}
		for g, has := range b.Holds(column, p.Groups.Columns[column]) {
			unknown := p.Standing(g).Presence == Unlisted && !p.Known[column]
			held[g] = held[g] && has && !unknown
		}
	}
	return held
}

// Want is the groups that must be known better.
type Want struct {
	// Keys has the group columns of each, Rows its matching rows, and Shortfalls how many times too
	// wide its estimates are. A shortfall is infinite where that is unknown.
	Keys             *row.Batch
	Rows, Shortfalls []float64
	// Box holds them all. It leaves a column open where an Unlisted gap is among them.
	Box Box
	// Unlisted is true if one is.
	Unlisted bool
	// Inside and Matching estimate the matching rows, in the box and in all groups.
	Inside, Matching float64
	// Seen counts the groups in the box that surely have rows.
	Seen int
}

// BoxOf returns the least box that holds the given keys.
func BoxOf(keys *row.Batch) Box {
	box := make(Box, len(keys.Columns))
	for column, values := range keys.Columns {
		index := row.NewKeyIndex([]row.Type{values.Type}, math.MaxInt32)
		index.Assign([]row.Column{values}, nil, make([]int32, values.Len()))
		box[column] = &index.Keys()[0]
	}
	return box
}

func (p *Partial) want(groups []int32, shortfalls []float64) *Want {
	w := &Want{Keys: p.Groups.Head(p.Keys).Take(groups), Shortfalls: shortfalls}
	for _, g := range groups {
		standing := p.Standing(int(g))
		w.Rows, w.Unlisted = append(w.Rows, standing.Rows), w.Unlisted || standing.Presence == Unlisted
	}
	w.Box = BoxOf(w.Keys)
	for column := range w.Box {
		if w.Unlisted && !p.Known[column] {
			w.Box[column] = nil
		}
	}
	for g, held := range w.Box.holds(p) {
		standing := p.Standing(g)
		w.Matching += standing.Rows
		if held {
			w.Inside += standing.Rows
		}
		if held && standing.Presence == Seen {
			w.Seen++
		}
	}
	return w
}
