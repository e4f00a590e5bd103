package contract

import (
	"cmp"
	"math"
	"slices"
)

// mostRivals is how many of the shown groups each other one is set against: those that could prove weakest.
const mostRivals = 4

// defendCut charges the risk that a group which is left out belongs among those taken.
// barriers has, for each of them, the risk that the conditions let it in.
func (t *trial) defendCut(cut *Cut, taken, left []int32, barriers []risk) {
	if len(taken) == 0 {
		return // LIMIT 0
	}
	lastRank := cut.Ranks[taken[len(taken)-1]]
	rivals := t.weakest(cut, taken)
	cut.places = make([]int32, len(cut.Order))
	for place, g := range cut.Order {
		cut.places[g] = int32(place)
	}
	for i, g := range left {
		keysUnknown := cut.ReadsKeys && t.partial.Standing(int(g)).Presence == Unlisted
		switch {
		case barriers[i].chance == 0:
		case keysUnknown || cut.Ranks[g] < lastRank:
			t.risks[g].add(barriers[i], t.weight(g))
		case cut.Ranks[g] == lastRank && cut.Contest != nil:
			for _, rival := range rivals {
				t.blame(cut, g, rival, lesser(barriers[i], t.overtaking(cut, g, rival)))
			}
		}
	}
}

// weakest returns the taken groups that are likeliest to be overtaken. The last is always among them.
func (t *trial) weakest(cut *Cut, taken []int32) []int32 {
	if cut.Contest == nil {
		return nil
	}
	last := taken[len(taken)-1]
	others := slices.DeleteFunc(slices.Clone(taken), func(g int32) bool {
		return g == last || cut.Ranks[g] != cut.Ranks[last] || cut.Contest[g].Certainty == Exact
	})
	floors := make(map[int32]float64, len(others))
	for _, g := range others {
		floors[g] = cut.score(g) - cut.reach(g, t.groupAim).Below
	}
	slices.SortStableFunc(others, func(a, b int32) int { return cmp.Compare(floors[a], floors[b]) })
	return append(others[:min(len(others), mostRivals-1)], last)
}

// score is a group's contested value, turned so that greater sorts first.
func (c *Cut) score(g int32) float64 {
	if c.Descending {
		return c.Contest[g].Value
	}
	return -c.Contest[g].Value
}

// reach is that of its score.
func (c *Cut) reach(g int32, rung int) Reach {
	reach := c.Contest[g].At(rung)
	if c.Descending {
		return reach
	}
	return Reach{Below: reach.Above, Above: reach.Below}
}

// overtaking returns the risk that a group's true score passes a rival's by more than the error.
func (t *trial) overtaking(cut *Cut, g, rival int32) risk {
	own, other := &cut.Contest[g], &cut.Contest[rival]
	// NULL and NaN have their places, which no error changes.
	ownPlaced := own.Certainty == Exact && math.IsNaN(own.Value)
	otherPlaced := other.Certainty == Exact && math.IsNaN(other.Value)
	switch {
	case own.Certainty == Exact && other.Certainty == Exact, ownPlaced, otherPlaced && own.Certainty == Bounded:
		if cut.places[g] > cut.places[rival] {
			return risk{}
		}
		return certain
	case otherPlaced:
		return certain
	}
	slack := t.room(math.Abs(other.Value)).Below
	// The two groups' rows differ, so their errors add as squares.
	together := func(rung int) float64 {
		return math.Hypot(cut.reach(g, rung).Above, (1+t.Error)*cut.reach(rival, rung).Below)
	}
	return t.passing(together, cut.score(rival)+slack-cut.score(g), t.groupAim)
}

// blame charges a risk to the one of two groups whose estimate is looser, since only knowing that one better
// can lift it.
func (t *trial) blame(cut *Cut, g, rival int32, r risk) {
	blamed := g
	if cut.reach(rival, t.groupAim).Below > cut.reach(g, t.groupAim).Above {
		blamed = rival
	}
	t.risks[blamed].add(r, t.weight(g))
}
