package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
)

// mostCandidates bounds the keys that are checked for gaps, over all families.
const mostCandidates = 1 << 16

// opening is what a family's cells leave unread.
type opening struct {
	family int32
	// weight is the most rows that one of its read rows stands for, and kept counts those rows.
	weight, kept float64
}

// addGaps adds a group for each that the reading may lack, with its values of the keys that the QCS does not settle.
// It returns the standings of all groups.
func (g *grouping) addGaps(ctx context.Context, shares []float64, keys []row.Column) []contract.Standing {
	standings, hasGroup := slices.Repeat([]contract.Standing{{}}, g.seen), make([]bool, g.families)
	for group, family := range g.family {
		hasGroup[family] = true
		for _, run := range g.runsOf(group) {
			standings[group].Rows += g.cells[run.cell].Weight() * float64(run.to-run.from)
		}
	}
	openings, thinned := g.openings(shares)
	var listed *list
	if g.promise && !g.wholeCells && openings != nil {
		listed = g.list(ctx, thinned)
	}
	if listed != nil && listed.keys.Len()*len(openings) <= mostCandidates {
		return slices.Concat(standings, g.addUnseen(openings, listed.keys, keys))
	}
	var gaps []contract.Standing
	for _, o := range openings {
		gap := contract.Standing{Presence: contract.Unseen, Rows: o.weight}
		if !g.wholeCells {
			// Only as many groups can hide as there are rows to make them of.
			gap.Presence, gap.Groups = contract.Unlisted, o.kept
		}
		if hasGroup[o.family] {
			if g.wholeCells {
				continue
			}
			gap.Rows = 0
		}
		for i := range keys {
			keys[i].AppendNull()
		}
		g.addEmptyGroup(o.family)
		gaps = append(gaps, gap)
	}
	return slices.Concat(standings, gaps)
}

// openings returns those of the families that were read.
// thinned is true if a cell that the sample keeps whole is among their cells.
func (g *grouping) openings(shares []float64) (openings []opening, thinned bool) {
	for family, members := range g.members {
		o := opening{family: int32(family)}
		for _, id := range members {
			if cell := &g.cells[id]; shares[family] > 0 && !cell.Whole() {
				o.weight, o.kept = max(o.weight, cell.Weight()), o.kept+float64(max(cell.Kept, 1))
				thinned = thinned || g.view.Cells[id].Whole()
			}
		}
		if o.weight > 0 {
			openings = append(openings, o)
		}
	}
	return openings, thinned
}

// addUnseen adds a gap for each candidate that an open family has not shown.
func (g *grouping) addUnseen(openings []opening, candidates *row.Batch, keys []row.Column) (gaps []contract.Standing) {
	count := candidates.Len()
	index, numbers := row.NewKeyIndex(row.Types(keys), count), make([]int32, g.seen)
	index.Assign(candidates.Columns, nil, make([]int32, count))
	index.Assign(keys, nil, numbers)
	placeOf := slices.Repeat([]int{math.MinInt32}, g.families)
	for i, o := range openings {
		placeOf[o.family] = i * count
	}
	shown := make([]bool, len(openings)*count)
	for group, number := range numbers {
		if place := placeOf[g.family[group]]; place >= 0 && number != row.NoKey {
			shown[place+int(number)] = true
		}
	}
	var unseen []int32
	for place, isShown := range shown {
		if o := openings[place/count]; !isShown {
			g.addEmptyGroup(o.family)
			unseen = append(unseen, int32(place%count))
			gaps = append(gaps, contract.Standing{Presence: contract.Unseen, Rows: o.weight})
		}
	}
	for i := range keys {
		keys[i].AppendRows(&candidates.Columns[i], unseen)
	}
	return gaps
}

func (g *grouping) addEmptyGroup(family int32) {
	g.family, g.firstRun = append(g.family, family), append(g.firstRun, int32(len(g.runs)))
}
