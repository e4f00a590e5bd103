package tune

import (
	"math"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// What folding a row takes, roughly, in nanoseconds.
const (
	rollupFolding, keyFolding, totalFolding, sketchFolding = 16, 4, 5, 25
	sampleFolding                                          = 120
	// A batch holds about batchRows under load. The more groups it touches, the less stays in the processor's caches.
	batchRows = 120_000
	// touching a group costs so much, and more for each of its totals and sketches.
	groupTouch, totalTouch, sketchTouch = 40, 12, 300
	// So many bytes of the pages that it touches are copied, and later collected, in a nanosecond.
	copiedBytes = 2
)

// What building takes for each of the table's rows, and for each group that comes back from the engine.
const (
	rollupBuilding, keyBuilding, totalBuilding = 5 * time.Nanosecond, 4 * time.Nanosecond, 2 * time.Nanosecond
	sketchBuilding, sampleBuilding             = 8 * time.Nanosecond, 300 * time.Nanosecond
	groupBuilding                              = 5 * time.Microsecond
	// groupMerging is for each group of a finer rollup, from which it is made with no scan.
	groupMerging = 200 * time.Nanosecond
	// With fewer rows for each group than engineReduction it is quicker to fold them all, at
	// foldedBuilding times the cost.
	engineReduction, foldedBuilding = 50, 6
)

// What answering a query takes, roughly.
const (
	// A query of a new shape must be parsed and bound.
	quickAnswer, firstAnswer = 400 * time.Microsecond, 3 * time.Millisecond
	groupAnswer              = 5 * time.Nanosecond
	sketchAnswer             = 150 * time.Nanosecond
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
	// Fewer rows than so many a group seldom give an estimate.
	leastPerStratum = 100
	// A uniform sample is tried for up to so many groups.
	mostEvenGroups = 128
)

// What a rollup keeps for a group, for each of its keys and totals, and for a sketch beside its content.
const groupBytes, keyBytes, totalBytes, sketchBytes = 32, 8, 40, 40

// SampledRowBytes is what a sample keeps for a row beside its values: its priority twice, its cell, and evicted rows.
const SampledRowBytes = 28

// FoldingBudget returns how much may be added to the ingest of a row with so many columns: about half again.
func FoldingBudget(columns int) time.Duration { return time.Duration(300 + 75*columns) }

func (s Spec) sketches() int { return len(s.Distinct) + len(s.Quantiles) }

// Folding returns what it adds to the ingest of a row.
func (b Built) Folding() time.Duration { return b.folding(b.Groups) }

func (s Spec) folding(count int64) time.Duration {
	if !s.Rollup {
		return sampleFolding
	}
	perRow := rollupFolding + keyFolding*len(s.Keys) + totalFolding*len(s.Totals) + sketchFolding*s.sketches()
	perGroup := groupTouch + totalTouch*len(s.Totals) + sketchTouch*s.sketches()
	// Rows come roughly in order of time, so a batch is in few of the buckets.
	const bucketsShare = 0.2
	groups := float64(count)
	if slices.ContainsFunc(s.Keys, cutsTime) {
		groups *= bucketsShare
	}
	copied := groups * float64(8+totalBytes*len(s.Totals)+24*s.sketches()) / copiedBytes / batchRows
	return time.Duration(float64(perRow) + groups/(groups+batchRows)*float64(perGroup) + copied)
}

// building returns how long it takes to make, and whether a finer rollup spares it the scan.
func (c *Candidate) building(t Table) (took time.Duration, derived bool) {
	took = c.scanning(t.Rows)
	for _, b := range t.Built {
		if b.Mergeable && !c.Built && b.holds(c.Spec) {
			took, derived = min(took, time.Duration(b.Groups)*groupMerging), true
		}
	}
	return took, derived
}

func (c *Candidate) scanning(rows int64) time.Duration {
	if !c.Rollup {
		return time.Duration(rows) * sampleBuilding
	}
	perRow := rollupBuilding + time.Duration(len(c.Keys))*keyBuilding + time.Duration(len(c.Totals))*totalBuilding +
		time.Duration(c.sketches())*sketchBuilding
	if !c.FewGroups {
		return time.Duration(rows) * perRow * foldedBuilding
	}
	return (time.Duration(rows)*perRow + time.Duration(c.Groups)*groupBuilding) * time.Duration(1+c.sketches())
}

func (c *Candidate) rollupAnswer(d *demand, repeats bool) time.Duration {
	perGroup := groupAnswer
	if c.sketches() > 0 && d.lifted.sketches() > 0 {
		perGroup += sketchAnswer
	}
	if !repeats {
		return firstAnswer + time.Duration(c.Groups)*perGroup
	}
	return quickAnswer + time.Duration(c.Groups)*perGroup
}

// sizeRollup leaves the candidate with no bytes if it would be too large.
func (c *Candidate) sizeRollup(t Table) {
	groups, ok := t.Count(c.Keys)
	if !ok || groups*leastReduction > t.Rows {
		return
	}
	const valueBytes, hllBytes, mostBins = 5, 4200, 300
	bytes := groups * int64(groupBytes+keyBytes*len(c.Keys)+totalBytes*len(c.Totals)+sketchBytes*c.sketches())
	c.FewGroups = groups*engineReduction <= t.Rows
	for i, column := range slices.Concat(c.Distinct, c.Quantiles) {
		values, ok := t.Count(append(slices.Clip(c.Keys), ast.Name(column)))
		c.FewGroups = c.FewGroups && 2*values*engineReduction <= t.Rows
		switch {
		case !ok:
			return
		case i < len(c.Distinct):
			bytes += min(values*valueBytes, groups*hllBytes)
		default:
			bytes += min(values, groups*mostBins) * valueBytes
		}
	}
	// It may grow well past the estimate. The budget is held by what it really takes.
	const leastLimit = 16 << 20
	if bytes <= t.MostBytes {
		c.Groups, c.Bytes, c.MemoryLimit = groups, max(bytes, 1), max(leastLimit, 8*bytes)
	}
}

// mostSampleBytes leaves room for the rollups, which are chosen first. A sample that did not fit beside them would be lost.
func (t *Table) mostSampleBytes() int64 { return t.MostBytes * 2 / 3 }

// sizeSample gives the strata about equal rows, since the worst group decides.
func (c *Candidate) sizeSample(t Table, evenGroups int64) {
	strata, ok := t.Count(c.Keys)
	if !ok || strata > mostStrata {
		return
	}
	scale, rowBytes := int64(math.Pow(growthFactor, float64(c.Growth))), t.RowBytes+SampledRowBytes
	const mostRowsAtFirst = 1_000_000
	groups := strata
	if len(c.Keys) == 0 {
		groups = max(evenGroups, 1)
	}
	c.Rows = min(scale*max(sampleRows, min(groups*stratumRows, mostRowsAtFirst)), t.Rows/leastReduction, t.mostSampleBytes()/rowBytes)
	c.PerStratum = c.Rows / max(strata, 1)
	if c.PerStratum >= leastPerStratum {
		// The estimate allows for evicted rows, but not for cells or for rows that are wider than the first.
		c.Groups, c.Bytes = strata, c.Rows*rowBytes
		c.MemoryLimit = max(c.Bytes*5/4, 8<<20)
	}
}
