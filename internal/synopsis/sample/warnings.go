package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/qcs"
)

// Warnings says what keeps the sample from being as it was defined, and what to do.
func (v *View) Warnings() []string {
	// Finding them takes a pass over the cells, and status is asked for often.
	v.warn.Do(func() { v.warnings = v.findWarnings() })
	if v.Definition.SelfBuilt() {
		return []string{} // nobody can act on them
	}
	return slices.Clip(v.warnings)
}

func (v *View) findWarnings() []string {
	c, warnings := v.Definition.Config, []string{}
	overflowed := v.OverflowRows()
	switch {
	case overflowed > 0 && v.keyCount >= c.MaxStrata:
		warnings = append(warnings, fmt.Sprintf("the QCS is too fine: it has more values than max_strata (%d), so %d rows share an overflow stratum "+
			"and the totals cannot answer by the QCS; raise max_strata, or %s", c.MaxStrata, overflowed, v.coarser(min(v.Budget, 10*int64(c.MaxStrata)))))
	case overBudget(v.Kept, v.Budget) && v.Measures() == nil && v.StrataCount() > 1:
		warnings = append(warnings, fmt.Sprintf("the QCS is too fine: 2 rows for each of %d strata pass the budget of %d rows; raise the fraction, or %s",
			v.StrataCount(), v.Budget, v.coarser(v.Budget)))
	case qcs.Census{Rows: v.Rows, Strata: int64(v.keyCount)}.TooFine(v.Budget):
		warnings = append(warnings, fmt.Sprintf("the QCS is too fine: its %d strata share a budget of %d rows, too few to estimate within them; %s",
			v.StrataCount(), v.Budget, v.coarser(v.Budget)))
	}
	if overflowed > 0 && v.keyCount < c.MaxStrata {
		warnings = append(warnings, fmt.Sprintf("the QCS fails on %d rows, which share an overflow stratum, "+
			"so the totals cannot answer by the QCS; use TRY_CAST or TRY in it", overflowed))
	}
	if v.Budget < c.Policy.Budget(v.Rows) {
		warnings = append(warnings, fmt.Sprintf("memory_limit (%s) holds the sample to %.3g%% of the table; raise it for more",
			humanize.Bytes(uint64(c.MemoryLimit)), 100*float64(v.Kept)/float64(v.Rows)))
	} else if c.Policy.Fraction*float64(v.Rows) > float64(c.Policy.MaxRows) {
		warnings = append(warnings, fmt.Sprintf("max_rows (%d) overrides the fraction, so the sample is %.3g%% of the table; raise max_rows for more",
			c.Policy.MaxRows, 100*float64(v.Kept)/float64(v.Rows)))
	}
	return warnings
}

// coarser suggests a QCS for a budget, from the keys and totals that the sample holds.
func (v *View) coarser(budget int64) string {
	census := qcs.Census{Rows: v.Rows, Strata: int64(v.keyCount), Spans: map[string]time.Duration{}}
	ids := make([]int32, v.keyCount)
	for _, key := range v.keys {
		values := []row.Column{key.Take(row.Sequence(v.keyCount))}
		index := row.NewKeyIndex(row.Types(values), v.keyCount)
		index.Assign(values, nil, ids)
		census.Distinct = append(census.Distinct, int64(index.Len()))
	}
	for _, f := range v.Definition.Schema {
		if f.Type.Temporal() {
			census.Spans[f.Name] = v.extreme(f.Name, row.StatMax, time.Time.After).Sub(v.extreme(f.Name, row.StatMin, time.Time.Before))
		}
	}
	coarser := v.Definition.Config.QCS.Coarser(census, budget)
	if len(coarser) == 0 {
		return "try a coarser QCS: a column with fewer values, or [] for a uniform sample"
	}
	return "try a coarser QCS, such as (" + strings.Join(coarser, ", ") + ")"
}

// extreme returns a time column's first or last value.
func (v *View) extreme(column string, stat row.Stat, beyond func(a, b time.Time) bool) (found time.Time) {
	values := v.Total(column, stat)
	for i := range values.Len() {
		if t, finite := values.Time(i); finite && !values.IsNull(i) && (found.IsZero() || beyond(t, found)) {
			found = t
		}
	}
	return found
}
