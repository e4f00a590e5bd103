package tune

import (
	"slices"
	"time"
)

// Budget is what the self-built synopses may cost.
type Budget struct {
	// Bytes is for all tables together.
	Bytes int64
	// Folding is by table.
	Folding map[string]time.Duration
	// LeastSaving is the time that a new synopsis must stand to save.
	LeastSaving time.Duration
}

// FoldingBudget returns how much may be added to the ingest of a row with so many columns: about two thirds again.
func FoldingBudget(columns int) time.Duration { return time.Duration(420 + 60*columns) }

// keepMargin is how much better than a built synopsis a new one must be, to take its place.
const keepMargin = 2

// Choice is a candidate that is kept, and the demands that it is kept for.
type Choice struct {
	Candidate
	// Asked counts their queries, and Scans is the time that those take without it.
	Asked int
	Scans time.Duration
}

type demandKey struct{ table, key string }

// chooser holds what is left of the budget, and each demand's time with what has been chosen.
type chooser struct {
	Budget
	spent  map[string]time.Duration
	left   int64
	best   map[demandKey]time.Duration
	chosen []Choice
}

// Choose returns the candidates to keep, the most worthwhile first.
func Choose(candidates []Candidate, budget Budget) []Choice {
	c := &chooser{Budget: budget, spent: map[string]time.Duration{}, left: budget.Bytes, best: map[demandKey]time.Duration{}}
	open := slices.Clone(candidates)
	for more := true; more; more = c.dropOutdone() {
		open = c.takeWorthiest(open)
	}
	// One that nobody asks for just now may be wanted tomorrow, and stays while there is room.
	for _, candidate := range open {
		if candidate.Built && c.fits(candidate) && !c.servedByOthers(candidate) {
			c.take(candidate)
		}
	}
	return c.chosen
}

// takeWorthiest takes candidates while any is worth it, and returns the others.
func (c *chooser) takeWorthiest(open []Candidate) []Candidate {
	for {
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
	return candidate.Bytes <= c.left && c.spent[candidate.Table]+candidate.Folding <= c.Folding[candidate.Table]
}

// now returns a demand's time with what has been chosen.
func (c *chooser) now(table, key string, s Service) time.Duration {
	if best, served := c.best[demandKey{table, key}]; served {
		return min(best, s.Scan)
	}
	return s.Scan
}

// saving is in seconds.
func (c *chooser) saving(candidate Candidate) (seconds float64) {
	for key, s := range candidate.Serves {
		// The times are too rough to go by a smaller gain than half.
		if now := c.now(candidate.Table, key, s); 2*s.Answer < now {
			seconds += s.Weight * (now - s.Answer).Seconds()
		}
	}
	return seconds
}

// worth is the time saved for each part of the budgets, or 0 for a candidate that should not be taken now.
func (c *chooser) worth(candidate Candidate) float64 {
	saving := c.saving(candidate)
	if candidate.Built {
		saving *= keepMargin
	}
	if !c.fits(candidate) || saving <= c.LeastSaving.Seconds() {
		return 0
	}
	return saving / (float64(candidate.Bytes)/float64(c.Bytes) + float64(candidate.Folding)/float64(c.Folding[candidate.Table]))
}

func (c *chooser) take(candidate Candidate) {
	choice := Choice{Candidate: candidate}
	for key, s := range candidate.Serves {
		before := c.now(candidate.Table, key, s)
		if s.Answer >= before {
			continue
		}
		c.best[demandKey{candidate.Table, key}] = s.Answer
		if before == s.Scan {
			choice.Asked, choice.Scans = choice.Asked+s.Asked, choice.Scans+time.Duration(s.Asked)*s.Scan
		}
	}
	c.left -= candidate.Bytes
	c.spent[candidate.Table] += candidate.Folding
	c.chosen = append(c.chosen, choice)
}

func (c *chooser) servedByOthers(candidate Candidate) bool {
	for key := range candidate.Serves {
		if _, served := c.best[demandKey{candidate.Table, key}]; !served {
			return false
		}
	}
	return len(candidate.Serves) > 0
}

// without returns a chooser that has taken all but one of the same candidates.
func (c *chooser) without(i int) *chooser {
	rest := &chooser{Budget: c.Budget, spent: map[string]time.Duration{}, left: c.Bytes, best: map[demandKey]time.Duration{}}
	for k, choice := range c.chosen {
		if k != i {
			rest.take(choice.Candidate)
		}
	}
	return rest
}

// dropOutdone lets go of the early choices that later ones have left with little to do.
func (c *chooser) dropOutdone() (dropped bool) {
	for i := 0; i < len(c.chosen); i++ {
		if rest := c.without(i); rest.worth(c.chosen[i].Candidate) == 0 {
			*c, i, dropped = *rest, i-1, true
		}
	}
	return dropped
}
