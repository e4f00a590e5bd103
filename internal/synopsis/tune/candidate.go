package tune

import (
	"maps"
	"slices"
	"time"
)

// Table is what candidates are sized by.
type Table struct {
	Rows, RowBytes int64
	// MostBytes is the most that one synopsis may take.
	MostBytes int64
	// Count estimates how many values some expressions take together. It reports false if it cannot.
	Count func(expressions []string) (int64, bool)
	Built []Built
	// Unfit reports whether a spec has been tried, and has failed or outgrown its limit.
	Unfit func(name string) bool
}

// Built is a self-built synopsis that exists, or is being built.
type Built struct {
	Spec
	// Bytes and Groups are measured. They are 0 until it is ready.
	Bytes, Groups int64
	// Mergeable is true of a rollup that others can be made from.
	Mergeable bool
}

// Candidate is a synopsis that could be kept.
type Candidate struct {
	Spec
	Built bool
	// Foreseen is true where it is for queries that are unlike any so far, or that may not come again.
	Foreseen bool
	// Bytes is its memory, and Folding what it adds to the ingest of a row. Groups counts its groups or its strata.
	Bytes, Groups int64
	Folding       time.Duration
	// Building is how long it takes to make. Derived is true if that is from a finer rollup.
	Building time.Duration
	Derived  bool
	Serves   []Service
}

// Service is what a synopsis would do for one demand.
type Service struct {
	// Demand is the same for all of a table's candidates.
	Demand int
	// Asked counts its queries, and Weight the same, fading with time.
	Asked  int
	Weight float64
	// Scan is a query's time without it, and Answer with it.
	Scan, Answer time.Duration
}

// proposer gathers one table's candidates.
type proposer struct {
	*Workload
	now        time.Time
	of         Table
	leastAsked int
	demands    []*demand
	byName     map[string]Candidate
	// tried has the needs for which a rollup has been proposed.
	tried map[string]bool
	// evenGroups is the most groups that a uniform sample is to serve.
	evenGroups int64
	// exploring is true where new queries are foreseen.
	exploring bool
}

// Candidates returns those that are built, and the new ones that demands have asked for at least so many times.
func (w *Workload) Candidates(now time.Time, t Table, leastAsked int) []Candidate {
	p := &proposer{Workload: w, now: now, of: t, leastAsked: leastAsked, demands: w.sorted()}
	p.byName, p.tried = map[string]Candidate{}, map[string]bool{}
	for _, d := range p.demands {
		d.lifted = d.shape.needs(&t)
		if d.strata != nil {
			d.groups, _ = t.Count(d.strata.groupBy())
		}
	}
	mixed := foreseen(p.demands, now, &t)
	p.demands, p.exploring = append(p.demands, mixed...), mixed != nil
	for _, b := range t.Built {
		if b.Rollup || w.growthOf(b.Keys, t) == b.Growth {
			name := b.Name()
			p.byName[name] = p.candidate(b.Spec, name, &b)
		}
	}
	p.proposeRollups()
	p.proposeSamples()
	built := map[string]bool{}
	for _, b := range t.Built {
		built[b.Name()] = true
	}
	maps.DeleteFunc(w.proposed, func(name string, _ *needs) bool { return p.byName[name].Bytes == 0 && !built[name] })
	maps.DeleteFunc(w.outcomes, func(name string, _ *outcomes) bool { return !built[name] })
	var candidates []Candidate
	for _, name := range slices.Sorted(maps.Keys(p.byName)) {
		if c := p.byName[name]; c.Bytes > 0 {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

func (p *proposer) propose(s Spec, kept *needs) {
	name := s.Name()
	if _, known := p.byName[name]; !known && !p.of.Unfit(name) {
		p.proposed[name] = kept
		p.byName[name] = p.candidate(s, name, nil)
	}
}

func (p *proposer) proposeRollup(n *needs) {
	if !p.tried[n.String()] {
		p.tried[n.String()] = true
		p.propose(p.rollupOf(n), n)
	}
}

func (p *proposer) rollupOf(n *needs) Spec {
	s := Spec{
		Table: p.table, Rollup: true, Keys: n.groupBy(),
		Totals: names(n.totals), Distinct: names(n.distinct), Quantiles: names(n.quantiles),
	}
	for _, name := range names(n.keys) {
		if bands := n.keys[name].bands; bands != nil {
			s.Bands = append(s.Bands, *bands)
		}
	}
	return s
}

// fits reports whether a rollup of some needs, less their sketches, would be small enough.
func (p *proposer) fits(n *needs) bool {
	banded := map[string]bool{}
	for _, t := range n.keys {
		if t.bands != nil && banded[t.bands.Column] {
			return false // a rollup goes by one kind of bands for each column
		}
		banded[t.columns[0]] = banded[t.columns[0]] || t.bands != nil
	}
	c := Candidate{Spec: Spec{Keys: n.groupBy(), Totals: names(n.totals)}}
	c.sizeRollup(p.of)
	return c.Bytes > 0
}

func (p *proposer) proposeRollups() {
	for _, d := range p.demands {
		for _, own := range []*needs{d.lifted, d.fixed} {
			if own != nil && d.asked >= p.leastAsked {
				p.proposeRollup(own)
				p.proposeRollup(widened(own, p.demands, own.sketches() > 0))
			}
		}
	}
	seen, small := map[string]bool{}, p.smallKeys()
	for _, keys := range p.merged() {
		keys = p.withKeys(keys, small)
		// Beside fine keys a column may make few more groups than its bands, and needs no totals.
		for _, keys := range []*needs{keys, keys.unbanded()} {
			if seen[keys.String()] {
				continue
			}
			seen[keys.String()] = true
			// Sketches make a rollup several times larger and slower, so each comes with and without them.
			p.proposeRollup(widened(keys, p.demands, false))
			p.proposeRollup(widened(keys, p.demands, true))
		}
	}
}

// proposeSamples goes by the queries that no rollup can answer. A sample takes longer to build, and is not exact.
func (p *proposer) proposeSamples() {
	rolledUp := map[int]bool{}
	for _, c := range p.byName {
		for _, s := range c.Serves {
			rolledUp[s.Demand] = rolledUp[s.Demand] || (c.Rollup && c.Bytes > 0 && leastReduction*s.Answer < s.Scan)
		}
	}
	var left []*demand
	for i, d := range p.demands {
		// One that has come once would get a rollup if it came again.
		if d.strata != nil && !rolledUp[i] && (d.asked >= p.leastAsked || d.lifted == nil || !p.fits(d.lifted)) {
			left = append(left, d)
		}
	}
	// Where groups are few, each is likely to have its share of a uniform sample. One large one then serves them all.
	fewGroups := 0
	for _, d := range left {
		if d.groups > 0 && d.groups <= mostEvenGroups {
			fewGroups, p.evenGroups = fewGroups+d.asked, max(p.evenGroups, d.groups)
		}
	}
	if fewGroups >= p.leastAsked {
		p.propose(Spec{Table: p.table, Keys: []string{}, Growth: p.growthOf(nil, p.of)}, newNeeds())
	}
	for _, d := range left {
		asked := 0
		for _, other := range left {
			if d.strata.groupsAsFinely(other.strata) {
				asked += other.asked
			}
		}
		if keys := d.strata.groupBy(); asked >= p.leastAsked {
			p.propose(Spec{Table: p.table, Keys: keys, Growth: p.growthOf(keys, p.of)}, d.strata)
		}
	}
}

// growthOf returns the size for a sample: that of the one that is built, or the next if many of its queries still scan.
func (w *Workload) growthOf(keys []string, t Table) (growth int) {
	const leastOutcomes = 4
	for _, b := range t.Built {
		if b.Rollup || !slices.Equal(b.Keys, keys) {
			continue
		}
		growth = max(growth, b.Growth)
		o := w.outcomes[b.Name()]
		if o != nil && o.asked >= leastOutcomes && 4*o.scanned > o.asked && hasRoom(b, t) {
			growth = max(growth, min(b.Growth+1, mostGrowth))
		}
	}
	return growth
}

// hasRoom reports whether a sample could be at least half as large again.
func hasRoom(b Built, t Table) bool {
	return 3*b.Rows*leastReduction <= 2*t.Rows && 3*b.Bytes <= 2*t.mostSampleBytes()
}

// candidate has no bytes if it is not worth keeping at any price. built is nil for a new one.
func (p *proposer) candidate(s Spec, name string, built *Built) Candidate {
	c, kept := Candidate{Spec: s}, p.proposed[name]
	switch {
	case built != nil && built.Bytes > 0:
		c.Bytes, c.Groups = built.Bytes, built.Groups
	case s.Rollup:
		c.sizeRollup(p.of)
	default:
		c.sizeSample(p.of, p.evenGroups)
	}
	if built != nil {
		c.Spec, c.Built, c.Bytes = s, true, max(c.Bytes, 1)
	}
	if c.Bytes == 0 {
		return c
	}
	// A larger sample takes the place of the smaller one.
	c.Built, c.Folding = c.Built || s.Growth > 0, c.folding(c.Groups)
	c.Building, c.Derived = c.building(p.of)
	for i, d := range p.demands {
		if !suits(kept, s.Rollup, d) || d.misses[name] >= mostMisses {
			continue
		}
		// Else hope for such a demand would put a new sample in the place of one that serves others.
		if !s.Rollup && built == nil && 4*c.Rows <= 5*d.beyond {
			continue
		}
		if !s.Rollup && d.groups*leastPerStratum > c.Rows {
			continue
		}
		service := Service{Demand: i, Asked: d.asked, Weight: d.weightAt(p.now), Scan: d.scan}
		if s.Rollup {
			service.Answer = c.rollupAnswer(d, d.asked >= p.leastAsked)
		} else {
			service.Answer = p.sampleAnswer(s, name, d)
		}
		c.Serves = append(c.Serves, service)
	}
	repeated := slices.ContainsFunc(c.Serves, func(s Service) bool { return s.Asked > 1 })
	c.Foreseen = p.exploring || !repeated
	if !p.exploring && !repeated && built == nil && p.leastAsked > 1 && c.rash() {
		c.Bytes = 0
	}
	return c
}

// rash reports whether queries that have each come once are too little to go by. One limit does not tell which
// bands the next will need, and a long build holds up all that are chosen after it.
func (c *Candidate) rash() bool {
	var scans time.Duration
	for _, s := range c.Serves {
		scans += s.Scan
	}
	return c.Bands != nil || (c.Rollup && !c.FewGroups && scans < c.Building)
}

// sampleAnswer returns the time of a demand's mean wait with a sample: by the share of its queries that it has left to scan, once that is known.
func (w *Workload) sampleAnswer(s Spec, name string, d *demand) time.Duration {
	scanning := 1 / float64(int(sampleScans)<<s.Growth)
	// Other demands may be beyond any sample. That says nothing of one that it spares, or that has yet to come again.
	spared, met := d.sparedBy[name]
	if o := w.outcomes[name]; o != nil && !spared && (met || d.asked == 1) {
		const prior = 4
		scanning = (float64(o.scanned) + prior*scanning) / float64(o.asked+prior)
	}
	// Groups that are not its strata need more of its rows.
	if (len(s.Keys) == 0 || !d.strata.groupsAsFinely(w.proposed[name])) && len(d.strata.groupBy()) > 0 {
		scanning = (1 + 3*scanning) / 4
	}
	mean := (1-scanning)*wait(min(sampleAnswer, d.scan/4)) + scanning*wait(d.scan)
	return waited(mean)
}
