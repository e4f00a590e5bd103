package source

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
)

const (
	// firstRows is about how many a first reading takes, and fewestFirst how many of each family.
	firstRows, fewestFirst = 12_000, 48
	// A family is read between so many times further at each step. A longer leap would rest on too rough a forecast.
	leastGrowth, mostGrowth = 2, 16
	// blindGrowth is for a group whose rows are too few to tell how many it needs.
	blindGrowth = 6
	// margin makes it likely that one more reading is enough.
	margin = 1.3
)

// firstShares returns how much of each family to read at first. A contract that makes no promise never
// asks for more, and a strict one has no base table to turn to, so those get all.
func (s *sampled) firstShares() []float64 {
	shares := slices.Repeat([]float64{1}, len(s.families))
	var kept, families float64
	for _, f := range s.families {
		kept, families = kept+float64(f.Kept), families+min(float64(f.Kept), 1)
	}
	if terms := s.query.Contract; !terms.Promises() || terms.Behavior == contract.Strict || kept <= 2*firstRows {
		return shares
	}
	for i, f := range s.families {
		shares[i] = rounded(max(firstRows/families, fewestFirst) / float64(f.Kept))
	}
	return shares
}

// rounded takes all of a family where that is little more.
func rounded(share float64) float64 {
	if share >= 0.6 {
		return 1
	}
	return share
}

// offerMore sets a deeper reading for the wanted groups that it could finish. It reports false if there is
// none, or if the base table would have to be scanned for the others in any case.
func (s *sampled) offerMore(ctx context.Context, want *contract.Want) bool {
	next, likely := make([]float64, len(s.shares)), true
	var hopeful, hopeless []int32
	var hopelessRows float64
	for i, family := range s.prepared.FamiliesOf(want) {
		share, sure := 0.0, false
		if family != row.NoKey {
			share, sure = s.deeper(family, want.Shortfalls[i])
		}
		if share == 0 {
			hopeless, hopelessRows = append(hopeless, int32(i)), hopelessRows+want.Rows[i]
			continue
		}
		hopeful, next[family], likely = append(hopeful, int32(i)), max(next[family], share), likely && sure
	}
	if hopeful == nil {
		return false
	}
	q := s.query
	scan := q.scanOf(want.Matching)
	allowance := scan.allowance(likely)
	if hopeless != nil {
		cost, _, worthIt := q.lookUp(ctx, contract.BoxOf(want.Keys.Take(hopeless)), hopelessRows, want.Matching)
		if !worthIt {
			return false
		}
		// The look-up takes its part of what the sample could have spared.
		allowance = min(allowance, max(scan.whole()-cost, 0)+scan.allowance(false))
	}
	covers, within := s.prepared.Within(contract.BoxOf(want.Keys.Take(hopeful)))
	for family, inside := range within {
		if inside {
			next[family] = max(next[family], s.shares[family])
		}
		if inside && next[family] == 0 {
			next[family] = 1 // another sample has given it
		}
	}
	var rows int64
	for _, f := range s.families {
		rows += f.Rows
	}
	s.offer(next, covers, min(want.Matching/float64(max(rows, 1)), 1))
	return q.spent+s.cost <= allowance
}

// deeper returns how much of a family to read for one of its groups, or 0 if even all of it would not do.
// sure is true if the whole family has rows enough, by what the last reading showed.
func (s *sampled) deeper(family int32, shortfall float64) (share float64, sure bool) {
	f, read := s.families[family], s.shares[family]
	switch {
	case read == 1:
		return 0, false
	case read == 0:
		// Another sample has given the group. This one is tried if the group has many more rows here.
		if f.Whole || float64(f.Kept) >= blindGrowth*fewestFirst {
			return rounded(firstRows / float64(f.Kept)), f.Whole
		}
		return 0, false
	case math.IsInf(shortfall, 1):
		return rounded(read * blindGrowth), f.Whole
	}
	// An error falls with the root of the rows, or faster where it is mostly for rows that may be unseen.
	// It is nothing once all the family's rows are read.
	needed := func(power float64) float64 {
		gain, sampled := math.Pow(shortfall, power), read*float64(f.Kept)/float64(f.Rows)
		return read * gain / (1 + sampled*(gain-1))
	}
	if !f.Whole && needed(1.5) > margin {
		return 0, false
	}
	share = min(max(margin*needed(2), leastGrowth*read), mostGrowth*read)
	return rounded(share), f.Whole || needed(2) <= 1
}
