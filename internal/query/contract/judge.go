package contract

import (
	"cmp"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// groupWeight makes a wrong group count for so many wrong values. The promise allows for values that miss, but not
// for groups: at 95%, the chance of any that is lacking or added is held under one in 10,000.
const groupWeight = 500

// Verdict is how a partial stands to a contract.
type Verdict struct {
	// Want is nil if the answer stands.
	Want *Want
	// Chosen lists the groups that can bear on the answer. The outer query must be given no others.
	Chosen []int32
	// Certain is true if no value in the answer is an estimate, and no estimate has chosen a group.
	Certain bool
	// Miss says what falls short, where something does.
	Miss *Miss
}

// trial adds up the risks of one answer.
type trial struct {
	Contract
	partial *Partial
	risks   []risk // by group
	// groupAim is the rung at which the choice of a group is no trouble.
	groupAim int
}

// Judge holds a partial to the promise.
func (c Contract) Judge(p *Partial, claims Claims) Verdict {
	allowed := 1 - c.Confidence
	// Few groups are ever near a cut, so each may have a tenth of the allowance.
	t := &trial{Contract: c, partial: p, risks: make([]risk, p.Len()), groupAim: c.rungFor(allowed / groupWeight / 10)}
	v := Verdict{Chosen: p.Seen()}
	alive, cutYet := row.Sequence(p.Len()), false
	stages := claims.Stages
	if len(stages) == 0 {
		stages = []Stage{{}}
	}
	for _, stage := range stages {
		alive = t.choose(alive, stage)
		if stage.Cut != nil && !cutYet {
			v.Chosen, cutYet = slices.Sorted(slices.Values(alive)), true
		}
		if stage.Cut != nil {
			alive = alive[min(stage.Cut.Offset, len(alive)):]
		}
	}
	valueAim := c.rungFor(allowed / 4 / float64(max(len(alive)*len(claims.Values), 1)))
	for _, values := range claims.Values {
		for _, g := range alive {
			t.risks[g].add(c.offBy(&values[g], valueAim), 1)
		}
	}
	var total float64
	for _, r := range t.risks {
		total += r.chance
	}
	v.Certain = total == 0
	if total > allowed {
		v.Want, v.Miss = t.worst(allowed / 2)
	}
	return v
}

// choose returns, in order, the groups that a stage takes or skips by its offset.
// It charges each with the risk that this is wrong.
func (t *trial) choose(alive []int32, stage Stage) (taken []int32) {
	most := math.MaxInt
	if cut := stage.Cut; cut != nil {
		most, alive = cut.Offset+cut.Limit, inOrder(alive, cut.Order)
	}
	var left []int32
	// barriers has, for each group that is left out, the risk that the conditions let it in.
	var barriers []risk
	for _, g := range alive {
		passes, turning := t.conditions(int(g), stage.Conditions)
		switch {
		case passes && len(taken) < most && t.partial.Standing(int(g)).Presence == Seen:
			taken = append(taken, g)
			t.risks[g].add(turning, groupWeight)
		case passes:
			left, barriers = append(left, g), append(barriers, certain)
		default:
			left, barriers = append(left, g), append(barriers, turning)
		}
	}
	if len(taken) == most {
		t.defendCut(stage.Cut, taken, left, barriers)
		return taken
	}
	for i, g := range left {
		t.risks[g].add(barriers[i], t.weight(g))
	}
	return taken
}

// weight is what a mistake about a group counts for.
func (t *trial) weight(g int32) float64 {
	return groupWeight * max(t.partial.Standing(int(g)).Groups, 1)
}

func inOrder(groups, order []int32) []int32 {
	listed := make([]bool, len(order))
	for _, g := range groups {
		listed[g] = true
	}
	return slices.DeleteFunc(slices.Clone(order), func(g int32) bool { return !listed[g] })
}

// conditions returns whether a group meets them all, and the risk that the truth is otherwise.
func (t *trial) conditions(g int, conditions []Condition) (passes bool, turning risk) {
	passes = true
	failing := certain
	for _, condition := range conditions {
		if condition.ReadsKeys && t.partial.Standing(g).Presence == Unlisted {
			continue
		}
		var own risk
		for _, margins := range condition.Margins {
			own.add(t.changingSign(&margins[g], t.groupAim), 1)
		}
		if condition.Holds[g] {
			turning.add(own, 1)
		} else {
			// One condition that surely fails is enough.
			passes, failing = false, lesser(failing, own)
		}
	}
	if !passes {
		return false, failing
	}
	return true, turning
}

// worst returns the fewest groups without which the risks are within an allowance.
func (t *trial) worst(allowance float64) (*Want, *Miss) {
	order := row.Sequence(len(t.risks))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(t.risks[a].chance, t.risks[b].chance) })
	for len(order) > 0 && t.risks[order[0]].chance <= allowance {
		allowance -= t.risks[order[0]].chance
		order = order[1:]
	}
	slices.Sort(order)
	shortfalls := make([]float64, len(order))
	for i, g := range order {
		shortfalls[i] = t.risks[g].shortfall
	}
	return t.partial.want(order, shortfalls), t.miss(t.partial, order)
}
