package contract

import (
	"fmt"
	"math"
	"slices"
)

// Miss is how a partial falls short of a contract.
type Miss struct {
	terms string
	// Groups counts those that miss it, gaps with known keys included, and of all.
	Groups, of int
	// Share is theirs of the matching rows.
	Share    float64
	keys     int
	noneSeen bool
	unlisted bool
}

func (m *Miss) Error() string {
	switch {
	case m.noneSeen:
		return "no sampled row matches, which misses " + m.terms
	case m.keys == 0:
		return "the estimate misses " + m.terms
	case m.Groups == 0 && m.unlisted:
		return "a group with no sampled row could belong in the answer, which misses " + m.terms
	}
	return fmt.Sprintf("%d of %d groups, with %.3g%% of the rows, miss %s", m.Groups, m.of, 100*m.Share, m.terms)
}

// miss describes the given groups' missing the contract.
func (c Contract) miss(p *Partial, groups []int32) *Miss {
	m := &Miss{terms: c.terms(), keys: p.Keys, noneSeen: true}
	counts := func(s Standing) bool { return s.Presence != Unlisted || s.Rows > 0 }
	var missed, all float64
	for g := range p.Len() {
		standing := p.Standing(g)
		all += standing.Rows
		m.noneSeen = m.noneSeen && standing.Presence != Seen
		if counts(standing) {
			m.of++
		}
	}
	for _, g := range groups {
		standing := p.Standing(int(g))
		missed += standing.Rows
		m.unlisted = m.unlisted || standing.Presence == Unlisted
		if counts(standing) {
			m.Groups++
		}
	}
	m.Share = 1
	m.noneSeen = m.noneSeen || all == 0
	if all > 0 {
		m.Share = missed / all
	}
	return m
}

// mostRows is the share of the matching rows that the most_rows behaviour wants in groups that meet the contract.
const mostRows = 0.9

// Tally is Judge for the contracts that make no promise. It takes each value alone, before HAVING and LIMIT can hide a
// group, and returns nil if all meet the contract. values is by expression and then by group.
func (c Contract) Tally(p *Partial, values [][]Estimate) *Miss {
	if math.IsInf(c.Error, 1) {
		return nil
	}
	var missing []int32
	for g := range p.Len() {
		standing := p.Standing(g)
		misses := standing.Rows > 0
		if standing.Presence == Seen {
			misses = slices.ContainsFunc(values, func(estimates []Estimate) bool { return !estimates[g].Meets(c) })
		}
		if misses {
			missing = append(missing, int32(g))
		}
	}
	if missing == nil {
		return nil
	}
	return c.miss(p, missing)
}

// Tolerates reports whether a contract that makes no promise takes an answer with this miss.
func (c Contract) Tolerates(m *Miss) bool {
	return m == nil || c.Behavior != MostRows || 1-m.Share >= mostRows
}
