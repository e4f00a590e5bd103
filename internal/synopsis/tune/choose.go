package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// Budget is what the self-built synopses may cost.
type Budget struct {
	// Bytes is for all tables together.
	Bytes int64
	// Folding is by table.
	Folding map[string]time.Duration
	// LeastSaving is the time that a new synopsis must stand to save, if it takes a scan to build.
	LeastSaving time.Duration
	// Payback is the least share of its building time that it must stand to save, too.
	Payback float64
}

// clearlyLess is the share of the waiting that a set of synopses may leave, to take the place of those that are built.
const clearlyLess = 0.85

// One part in growingRoom of the budgets is for what is built to grow into.
const growingRoom = 12

// foreseenPayback is how many times more a saving must be, where it is a forecast.
// Else each few new queries would start a build.
const foreseenPayback = 6

// Choice is a candidate that is kept, and the demands that it is kept for.
type Choice struct {
	Candidate
	// Asked counts their queries, and Scans is the time that those take without it.
	Asked int
	Scans time.Duration
	// urgency is the time that it saves, for the time that it takes to build.
	urgency float64
}

// wait is how a query's time counts: each halving is as good as the last, until a millisecond or so is left.
func wait(took time.Duration) float64 { return math.Log1p(float64(took) / float64(time.Millisecond)) }

// waited undoes wait.
func waited(wait float64) time.Duration {
	return time.Duration(math.Expm1(wait) * float64(time.Millisecond))
}

// chooser holds what is left of the budget, and each demand's time with what has been chosen.
type chooser struct {
	Budget
	// thrift is the power of its cost by which a candidate's gain is divided.
	thrift float64
	spent  map[string]time.Duration
	left   int64
	// demands is by table. Each one's Answer is its best so far.
	demands map[string][]Service
	chosen  []Choice
}

func newChooser(budget Budget, demands map[string][]Service, thrift float64) *chooser {
	c := &chooser{Budget: budget, thrift: thrift, spent: map[string]time.Duration{}, left: budget.Bytes, demands: maps.Clone(demands)}
	for table, own := range demands {
		c.demands[table] = slices.Clone(own)
		for i := range own {
			c.demands[table][i].Answer = own[i].Scan
		}
	}
	return c
}

func demandsOf(candidates []Candidate) map[string][]Service {
	demands := map[string][]Service{}
	for _, candidate := range candidates {
		own := demands[candidate.Table]
		for _, s := range candidate.Serves {
			own = append(own, make([]Service, max(s.Demand+1-len(own), 0))...)
			own[s.Demand] = s
		}
		demands[candidate.Table] = own
	}
	return demands
}

// Choose returns the candidates to keep, in the order in which to build them.
func Choose(candidates []Candidate, budget Budget) []Choice {
	demands := demandsOf(candidates)
	built := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !c.Built })
	best := newChooser(budget, demands, 1)
	best.takeWorthiest(built)
	best.fill(candidates)
	// Small candidates are worth most for their cost, but can leave no room for a large one that would do more.
	least := clearlyLess * best.waiting()
	for _, thrift := range []float64{1, 0.5, 0} {
		fresh := newChooser(budget, demands, thrift)
		if fresh.fill(candidates); fresh.waiting() < least {
			best, least = fresh, fresh.waiting()
		}
	}
	// One that nobody asks for just now may be wanted tomorrow, and stays while there is room.
	for _, candidate := range built {
		if best.fits(candidate) && !best.servesAll(candidate) && !best.has(candidate) {
			best.take(candidate)
		}
	}
	slices.SortStableFunc(best.chosen, func(a, b Choice) int { return cmp.Compare(b.urgency, a.urgency) })
	return best.chosen
}

func (c *chooser) has(candidate Candidate) bool {
	name := candidate.Name()
	return slices.ContainsFunc(c.chosen, func(chosen Choice) bool { return chosen.Name() == name })
}

// fill takes candidates, and lets go of the early ones that later ones have left with little to do.
func (c *chooser) fill(candidates []Candidate) {
	open := slices.Clone(candidates)
	for more := true; more; more = c.dropOutdone() {
		open = c.takeWorthiest(open)
	}
}

// takeWorthiest takes candidates while any is worth it, and returns the others.
func (c *chooser) takeWorthiest(open []Candidate) []Candidate {
	for open = slices.Clone(open); ; {
		best, most := -1, 0.0
		for i, candidate := range open {
			if worth := c.worth(candidate); worth > most {
				best, most = i, worth
			}
		}
		if best < 0 {
			return open
		}
		c.take(open[best])
		open = slices.Delete(open, best, best+1)
	}
}

func (c *chooser) fits(candidate Candidate) bool {
	bytes, folding := c.left, c.Folding[candidate.Table]
	// A new one leaves room for all to grow. Else the next rows would push one out.
	if !candidate.Built {
		bytes, folding = bytes-c.Bytes/growingRoom, folding-folding/growingRoom
	}
	return candidate.Bytes <= bytes && c.spent[candidate.Table]+candidate.Folding <= folding
}

// waiting is what the demands' queries wait in all, with what has been chosen.
func (c *chooser) waiting() (total float64) {
	for _, table := range slices.Sorted(maps.Keys(c.demands)) {
		for _, s := range c.demands[table] {
			total += s.Weight * wait(s.Answer)
		}
	}
	return total
}

// worth is the waiting saved for each part of the budgets, or 0 for a candidate that should not be taken now.
func (c *chooser) worth(candidate Candidate) float64 {
	if !c.fits(candidate) {
		return 0
	}
	var gain, seconds float64
	demands := c.demands[candidate.Table]
	for _, s := range candidate.Serves {
		// The times are too rough to go by a smaller gain than half.
		if now := demands[s.Demand].Answer; 2*s.Answer < now {
			gain, seconds = gain+s.Weight*(wait(now)-wait(s.Answer)), seconds+s.Weight*(now-s.Answer).Seconds()
		}
	}
	least := c.Payback * candidate.Building.Seconds()
	if candidate.Foreseen {
		least *= foreseenPayback
	}
	if !candidate.Derived {
		least = max(least, c.LeastSaving.Seconds())
	}
	if !candidate.Built && seconds <= least {
		return 0
	}
	if candidate.Built {
		gain /= clearlyLess
	}
	cost := float64(candidate.Bytes)/float64(c.Bytes) + float64(candidate.Folding)/float64(c.Folding[candidate.Table])
	// Even with no thrift, the cheaper of two equals is the better.
	return gain / math.Pow(cost, c.thrift+0.05)
}

func (c *chooser) take(candidate Candidate) {
	choice, demands := Choice{Candidate: candidate}, c.demands[candidate.Table]
	for _, s := range candidate.Serves {
		before := demands[s.Demand].Answer
		demands[s.Demand].Answer = min(before, s.Answer)
		choice.urgency += s.Weight * max(before-s.Answer, 0).Seconds() / candidate.Building.Seconds()
		if before == s.Scan && s.Answer < before {
			choice.Asked, choice.Scans = choice.Asked+s.Asked, choice.Scans+time.Duration(s.Asked)*s.Scan
		}
	}
	c.left -= candidate.Bytes
	c.spent[candidate.Table] += candidate.Folding
	c.chosen = append(c.chosen, choice)
}

// servesAll reports whether a candidate has demands, and what is chosen serves them all.
func (c *chooser) servesAll(candidate Candidate) bool {
	unserved := func(s Service) bool { return c.demands[candidate.Table][s.Demand].Answer == s.Scan }
	return len(candidate.Serves) > 0 && !slices.ContainsFunc(candidate.Serves, unserved)
}

// without returns a chooser that has taken all but one of the same candidates.
func (c *chooser) without(i int) *chooser {
	rest := newChooser(c.Budget, c.demands, c.thrift)
	for k, choice := range c.chosen {
		if k != i {
			rest.take(choice.Candidate)
		}
	}
	return rest
}

func (c *chooser) dropOutdone() (dropped bool) {
	for i := 0; i < len(c.chosen); i++ {
		if rest := c.without(i); rest.worth(c.chosen[i].Candidate) == 0 {
			*c, i, dropped = *rest, i-1, true
		}
	}
	return dropped
}
