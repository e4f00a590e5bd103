package rollup

import (
	"runtime"
	"sync"

	"github.com/stratad/stratad/internal/row"
)

// tally is the query's groups and their measures, over some of the rollup's groups.
type tally struct {
	*numbering
	// measures is by source.
	measures []measure
}

// groupsPerWorker is as many as are worth a goroutine.
const groupsPerWorker = 1 << 15

// tallyAll shares the groups among the processors, where the parts are quick to merge.
func (q *Query) tallyAll(confidence float64) (*tally, error) {
	keys, mixes := q.keys()
	groups := q.Groups - q.first
	parts := make([]*tally, max(min(runtime.GOMAXPROCS(0), int(float64(groups)/max(groupsPerWorker, 4*mixes))), 1))
	for i := range parts {
		parts[i] = &tally{numbering: newNumbering(keys, mixes, groups)}
		for _, s := range q.sources {
			m, err := q.measure(s, confidence)
			if err != nil {
				return nil, err
			}
			parts[i].measures = append(parts[i].measures, m)
		}
	}
	count := func(i int) { q.count(parts[i], q.first+i*groups/len(parts), q.first+(i+1)*groups/len(parts)) }
	var others sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		others.Go(func() { count(i) })
	}
	count(0)
	others.Wait()
	for _, part := range parts[1:] {
		parts[0].absorb(part)
	}
	return parts[0], nil
}

// count takes the groups from one up to another into a tally.
func (q *Query) count(t *tally, from, to int) {
	size := min(blockGroups, to-from)
	room, chosen, chosenInto := make([]int32, size), make([]int32, size), make([]int32, size)
	for groups := range q.blocks(from, to) {
		into := room[:len(groups)]
		t.assign(groups, into)
		for i, s := range q.sources {
			own, ownInto := groups, into
			for _, condition := range s.conditions {
				own, ownInto = q.meeting(condition, own, ownInto, chosen, chosenInto)
			}
			t.measures[i].merge(own, ownInto, t.count())
		}
	}
}

// meeting writes out the groups of which every row meets one aggregate's condition, and what they count toward.
func (q *Query) meeting(condition *term, groups, into, kept, keptInto []int32) (_, _ []int32) {
	n, verdicts, entries := 0, row.Values[verdict](&condition.values), q.entries(condition)
	for i, g := range groups {
		kept[n], keptInto[n] = g, into[i]
		n += int(verdicts[entries[g]] / all)
	}
	return kept[:n], keptInto[:n]
}

func (t *tally) absorb(other *tally) {
	into := make([]int32, len(other.firsts))
	t.assign(other.firsts, into)
	for i, m := range t.measures {
		m.absorb(other.measures[i], into, t.count())
	}
}
