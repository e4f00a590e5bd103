package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Table is what candidates are sized by.
type Table struct {
	Rows, RowBytes int64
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
}

// Candidate is a synopsis that could be kept.
type Candidate struct {
	Spec
	Built bool
	// Bytes is its memory, and Folding what it adds to the ingest of a row. Groups counts its groups or its strata.
	Bytes, Groups int64
	Folding       time.Duration
	// Serves has what it would do for each demand, by a key that is the same for all of a table's candidates.
	Serves map[string]Service
}

// Service is what a synopsis would do for one demand.
type Service struct {
	// Asked counts its queries, and Weight the same, fading with time.
	Asked  int
	Weight float64
	// Scan is a query's time without it, and Answer with it.
	Scan, Answer time.Duration
}

// What folding a row and answering a query take, roughly.
const (
	rollupFolding, keyFolding, totalFolding, sketchFolding = 45, 12, 8, 35
	// A rollup whose groups outgrow the processor's caches folds more slowly.
	manyGroups, manyGroupsFolding = 200_000, 50
	sampleFolding                 = 80

	quickAnswer = 400 * time.Microsecond
	groupAnswer = 8 * time.Nanosecond
	// A sample's estimate is the second best answer. Some will fall short, and scan after all.
	sampleAnswer, sampleScans = 3 * time.Millisecond, 4
)

const (
	// leastReduction is how many times fewer groups or rows than the table a synopsis must have.
	leastReduction = 8
	mostValues     = 12
	// A stratum starts with so many rows, and a sample with so many in all. Each growth multiplies both.
	stratumRows, sampleRows  = 8_000, 250_000
	growthFactor, mostGrowth = 3, 2
	mostStrata               = 20_000
)

// Candidates returns those that are built, and the new ones that demands have asked for at least so many times.
func (w *Workload) Candidates(now time.Time, t Table, leastAsked int) []Candidate {
	byName := map[string]Candidate{}
	for _, b := range t.Built {
		if b.Rollup || w.growthOf(b.Keys, t) == b.Growth {
			byName[b.Name()] = w.candidate(now, b.Spec, t, &b)
		}
	}
	propose := func(s Spec, kept *needs) {
		if _, known := byName[s.Name()]; known || t.Unfit(s.Name()) {
			return
		}
		w.proposed[s.Name()] = kept
		asked := 0
		for _, d := range w.demands {
			if w.serves(s, d) {
				asked += d.asked
			}
		}
		if asked >= leastAsked {
			byName[s.Name()] = w.candidate(now, s, t, nil)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(w.demands)) {
		d := w.demands[key]
		for _, own := range []*needs{d.lifted, d.fixed} {
			if own != nil && d.asked >= leastAsked {
				for _, kept := range []*needs{own, w.widened(own)} {
					propose(w.rollupOf(kept), kept)
				}
			}
		}
		if d.strata != nil {
			propose(Spec{Table: w.table, Keys: d.strata.groupBy(), Growth: w.growthOf(d.strata.groupBy(), t)}, d.strata)
		}
	}
	maps.DeleteFunc(w.proposed, func(name string, _ *needs) bool { return byName[name].Table == "" })
	maps.DeleteFunc(w.outcomes, func(name string, _ *outcomes) bool {
		return !slices.ContainsFunc(t.Built, func(b Built) bool { return b.Name() == name })
	})
	candidates := slices.SortedFunc(maps.Values(byName), func(a, b Candidate) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.DeleteFunc(candidates, func(c Candidate) bool { return c.Bytes == 0 })
}

// widened returns a rollup's needs with the totals and sketches of the other demands that its groups settle.
func (w *Workload) widened(own *needs) *needs {
	for _, key := range slices.Sorted(maps.Keys(w.demands)) {
		other := w.demands[key].lifted
		// Sketches make a build many times slower, so only a rollup that has some takes more.
		if other == nil || !own.groupsAsFinely(other) || (other.sketches() > 0 && own.sketches() == 0) {
			continue
		}
		if wider := own.withValuesOf(other); len(wider.totals)+wider.sketches() <= mostValues {
			own = wider
		}
	}
	return own
}

func (w *Workload) rollupOf(n *needs) Spec {
	return Spec{Table: w.table, Rollup: true, Keys: n.groupBy(), Totals: names(n.totals), Distinct: names(n.distinct), Quantiles: names(n.quantiles)}
}

// growthOf returns the size for a sample: that of the one that is built, or the next if many of its queries still scan.
func (w *Workload) growthOf(keys []string, t Table) (growth int) {
	const leastOutcomes = 4
	for _, b := range t.Built {
		if b.Rollup || !slices.Equal(b.Keys, keys) {
			continue
		}
		growth = max(growth, b.Growth)
		if o := w.outcomes[b.Name()]; o != nil && o.asked >= leastOutcomes && 4*o.scanned > o.asked && 2*b.Rows*leastReduction <= t.Rows {
			growth = max(growth, min(b.Growth+1, mostGrowth))
		}
	}
	return growth
}

func (w *Workload) serves(s Spec, d *demand) bool {
	return w.suits(s, d) && d.misses[s.Name()] < mostMisses
}

// candidate has no bytes if it is not worth keeping at any price. built is nil for a new one.
func (w *Workload) candidate(now time.Time, s Spec, t Table, built *Built) Candidate {
	c := Candidate{Spec: s, Serves: map[string]Service{}}
	switch {
	case built != nil && built.Bytes > 0:
		c.Bytes, c.Groups = built.Bytes, built.Groups
	case s.Rollup:
		c.sizeRollup(t)
	default:
		c.sizeSample(t)
	}
	if built != nil {
		c.Spec, c.Built, c.Bytes = s, true, max(c.Bytes, 1)
	}
	// A larger sample takes the place of the smaller one.
	c.Built = c.Built || s.Growth > 0
	sketches := len(s.Distinct) + len(s.Quantiles)
	c.Folding = sampleFolding
	if s.Rollup {
		c.Folding = time.Duration(rollupFolding + keyFolding*len(s.Keys) + totalFolding*len(s.Totals) + sketchFolding*sketches)
	}
	if s.Rollup && c.Groups > manyGroups {
		c.Folding += manyGroupsFolding
	}
	for key, d := range w.demands {
		if !w.serves(s, d) {
			continue
		}
		service := Service{Asked: d.asked, Weight: d.weightAt(now), Scan: d.scan, Answer: quickAnswer + time.Duration(c.Groups)*groupAnswer}
		if !s.Rollup {
			service.Answer = w.sampleAnswer(s, d)
		}
		c.Serves[key] = service
	}
	return c
}

// sampleAnswer returns a demand's mean time with a sample: by the share of its queries that it has left to scan, once that is known.
func (w *Workload) sampleAnswer(s Spec, d *demand) time.Duration {
	scanning := 1 / float64(int(sampleScans)<<s.Growth)
	if o := w.outcomes[s.Name()]; o != nil {
		const prior = 4
		scanning = (float64(o.scanned) + prior*scanning) / float64(o.asked+prior)
	}
	// Groups that are not its strata need more of its rows.
	if !d.strata.groupsAsFinely(w.proposed[s.Name()]) && len(d.strata.groupBy()) > 0 {
		scanning = (1 + 3*scanning) / 4
	}
	return min(sampleAnswer, d.scan/4) + time.Duration(scanning*float64(d.scan))
}

func (c *Candidate) sizeRollup(t Table) {
	groups, ok := t.Count(c.Keys)
	if !ok || groups*leastReduction > t.Rows {
		return
	}
	const groupBytes, keyBytes, totalBytes, sketchBytes = 32, 8, 40, 40
	const valueBytes, hllBytes, mostBins = 5, 4200, 300
	bytes := groups * int64(groupBytes+keyBytes*len(c.Keys)+totalBytes*len(c.Totals)+sketchBytes*(len(c.Distinct)+len(c.Quantiles)))
	for _, column := range c.Distinct {
		values, ok := t.Count(append(slices.Clip(c.Keys), ast.Name(column)))
		if !ok {
			return
		}
		bytes += min(values*valueBytes, groups*hllBytes)
	}
	bytes += int64(len(c.Quantiles)) * min(t.Rows, groups*mostBins) * valueBytes
	// It may grow well past the estimate. The budget is held by what it really takes.
	const leastLimit = 16 << 20
	c.Groups, c.Bytes, c.MemoryLimit = groups, max(bytes, 1), max(leastLimit, 8*bytes)
}

// sizeSample gives the strata about equal rows, since the worst group decides.
func (c *Candidate) sizeSample(t Table) {
	strata, ok := t.Count(c.Keys)
	if !ok || strata > mostStrata {
		return
	}
	scale := int64(math.Pow(growthFactor, float64(c.Growth)))
	const mostRowsAtFirst = 1_000_000
	c.Rows = min(scale*max(sampleRows, min(strata*stratumRows, mostRowsAtFirst)), t.Rows/leastReduction)
	c.PerStratum = c.Rows / max(strata, 1)
	const leastPerStratum = 100
	if c.PerStratum >= leastPerStratum {
		c.Groups, c.Bytes = strata, c.Rows*(t.RowBytes+SampledRowBytes)
	}
}

// SampledRowBytes is what a sample keeps for a row beside its values: its priority twice, its cell, and evicted rows.
const SampledRowBytes = 28
