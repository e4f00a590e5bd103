package tune

import (
	"cmp"
	"maps"
	"slices"
)

// The search for rollups that serve several shapes is cut to these widths.
const (
	mostGroupings, mostGrown, mostSized = 60, 30, 100
	// mostMerges is how many times a grouping takes in another.
	mostMerges = 3
	// leastMergedAsked keeps two stray queries from calling for one large rollup.
	leastMergedAsked = 4
)

// grouping is a set of keys and buckets, with the seconds of recent scans that a rollup by it could have spared.
type grouping struct {
	*needs
	seconds float64
	asked   int
}

func heaviestFirst(groupings map[string]grouping, most int) []grouping {
	names := slices.SortedFunc(maps.Keys(groupings), func(a, b string) int {
		return cmp.Or(cmp.Compare(groupings[b].seconds, groupings[a].seconds), cmp.Compare(a, b))
	})
	sorted := make([]grouping, min(len(names), most))
	for i := range sorted {
		sorted[i] = groupings[names[i]]
	}
	return sorted
}

// groupings returns those of the demands, each with its own queries alone.
func (p *proposer) groupings() map[string]grouping {
	groupings := map[string]grouping{}
	for _, d := range p.demands {
		if d.lifted == nil {
			continue
		}
		keys := newNeeds().withGroupsOf(d.lifted)
		g := groupings[keys.String()]
		groupings[keys.String()] = grouping{keys, g.seconds + d.weightAt(p.now)*d.scan.Seconds(), g.asked + d.asked}
	}
	return groupings
}

// merged returns groupings that each settle several of the demands'. Someone who explores a table never asks the
// same twice, but keeps to a few columns, so a rollup by some of those answers queries that nobody has seen yet.
func (p *proposer) merged() (found []*needs) {
	own := p.groupings()
	asked := heaviestFirst(own, len(own))
	seen, next := map[string]bool{}, own
	for range mostMerges + 1 {
		for name, g := range next {
			seen[name], next[name] = true, settledBy(g.needs, asked)
		}
		fitting := slices.DeleteFunc(heaviestFirst(next, mostSized), func(g grouping) bool { return !p.fits(g.needs) })
		next = map[string]grouping{}
		for i, g := range fitting {
			if g.asked >= leastMergedAsked {
				found = append(found, g.needs)
			}
			for _, other := range asked[:min(len(asked), mostGroupings)] {
				if i >= mostGrown || g.groupsAsFinely(other.needs) {
					continue
				}
				if both := g.withGroupsOf(other.needs); !seen[both.String()] {
					next[both.String()] = grouping{needs: both}
				}
			}
		}
	}
	return found
}

// settledBy returns some keys with the queries of all the groupings that they settle.
func settledBy(keys *needs, asked []grouping) grouping {
	all := grouping{needs: keys}
	for _, g := range asked {
		if keys.groupsAsFinely(g.needs) {
			all.seconds, all.asked = all.seconds+g.seconds, all.asked+g.asked
		}
	}
	return all
}

// widened returns a rollup's needs with the totals of the demands that its groups settle, and perhaps their sketches.
func widened(own *needs, demands []*demand, sketches bool) *needs {
	for _, d := range demands {
		other := d.lifted
		if other == nil || !own.groupsAsFinely(other) || own.covers(other) {
			continue
		}
		wider := own.withValuesOf(other)
		if (sketches || wider.sketches() == own.sketches()) && len(wider.totals)+wider.sketches() <= mostValues {
			own = wider
		}
	}
	return own
}

// smallKeys returns the keys of so few values that someone who explores is best given them in every rollup.
func (p *proposer) smallKeys() (small []*needs) {
	const fewValues = 4
	all := map[string]term{}
	for _, d := range p.demands {
		if d.lifted != nil && p.exploring {
			maps.Copy(all, d.lifted.keys)
		}
	}
	for _, name := range names(all) {
		if values, ok := p.of.Count([]string{name}); ok && values <= fewValues {
			one := newNeeds()
			one.keys[name] = all[name]
			small = append(small, one)
		}
	}
	return small
}

// withKeys adds each of some more keys, as long as the groups stay quick to fold.
func (p *proposer) withKeys(keys *needs, more []*needs) *needs {
	const mostGroups = 2 * batchRows
	for _, one := range more {
		finer := keys.withGroupsOf(one)
		if groups, ok := p.of.Count(finer.groupBy()); ok && groups <= mostGroups {
			keys = finer
		}
	}
	return keys
}
