package tune

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// With leastNovel demands that have each come once, the next queries are likely to be new too.
	leastNovel, mostForeseen = 24, 300
	// A new mix is so many times as likely as one of those again.
	foreseenWeight = 3
)

// foreseen returns demands that nobody has made yet, in the likeness of those made only once. Each has the
// groups of one of those, the filter of another and the values of a third. A choice that suited only the queries
// so far would miss most of the next.
func foreseen(demands []*demand, now time.Time, t *Table) (mixed []*demand) {
	novel := slices.DeleteFunc(slices.Clone(demands), func(d *demand) bool { return d.asked > 1 || d.shape == nil })
	if len(novel) < leastNovel {
		return nil
	}
	var weight float64
	for _, d := range novel {
		weight += d.weightAt(now)
	}
	byNeeds := map[string]*demand{}
	for i := range mostForeseen {
		groups, filter, values := pick(novel, 3*i), pick(novel, 3*i+1), pick(novel, 3*i+2)
		lifted := (&shape{groups.shape.groups, filter.shape.filter, values.shape.values, filter.shape.ranges}).needs(t)
		if byNeeds[lifted.String()] == nil {
			byNeeds[lifted.String()] = &demand{lifted: lifted, last: now, scan: values.scan}
			mixed = append(mixed, byNeeds[lifted.String()])
		}
		byNeeds[lifted.String()].weight += foreseenWeight * weight / mostForeseen
	}
	return mixed
}

// pick draws one of the demands.
// A draw gives the same one as they grow, unless it gives a new one, so the choice is steady.
func pick(demands []*demand, draw int) *demand {
	lot := func(d *demand) uint64 { return rand.NewPCG(uint64(draw), d.number).Uint64() }
	return slices.MinFunc(demands, func(a, b *demand) int { return cmp.Compare(lot(a), lot(b)) })
}
