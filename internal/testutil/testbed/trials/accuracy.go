// Package trials holds the checks of the router's answers that must pass whichever engine stores the base table.
package trials

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Open opens a bed with YAML that has only tables and samples. testbed.New is one.
type Open func(t testing.TB, yaml string) *testbed.Bed

// What the accuracy suite asks for.
const (
	errorMargin     = 1.15
	boundedMargin   = 0.9
	coverageOfEach  = 0.91
	coverageOverall = 0.94
	widest          = 1.5
	contractError   = 0.1
	contractTruth   = 0.95
)

// Accuracy draws each data set's sample with so many seeds from the first on, asks the router, and logs the table of docs/accuracy.md.
// It needs the real data. Its limits leave room for the luck of 20 seeds, and not of fewer.
func Accuracy(t *testing.T, open Open, first, seeds int) {
	var table strings.Builder
	var covered, truthful share
	var running sync.WaitGroup
	sets := dataSets(t)
	scores := make([][]score, len(sets))
	for set, d := range sets {
		running.Go(func() { scores[set] = d.run(t, open, first, seeds) })
	}
	running.Wait()
	for set, d := range sets {
		require.NotEmpty(t, scores[set], "a draw of %s failed", d.table)
		if scores[set][0].draws == nil {
			continue // -run left it out
		}
		for i, q := range d.questions {
			s := &scores[set][i]
			bounded, hit := s.intervals()
			covered.merge(hit)
			truthful.merge(s.true)
			fmt.Fprintf(&table, "| %s | %s | %.3f | %.0f%% | %.3f | %.2f | %.0f%% | %.3f |\n",
				d.table, q.name, s.meanError(), 100*bounded.ratio(), hit.ratio(), s.width(), 100*s.met.ratio(), s.true.ratio())
			q.check(t, s)
		}
	}
	t.Logf("\n| Data | Query | Mean error | With bounds | Cover | Width | Meet 10%% | Of those, true |\n%s\nIntervals cover %.3f of %d values. Of %d that meet the contract, %.3f are true to it.",
		strings.ReplaceAll(table.String(), "NaN", "-"), covered.ratio(), covered.of, truthful.of, truthful.ratio())
	assert.GreaterOrEqual(t, covered.ratio(), coverageOverall, "coverage overall")
	assert.GreaterOrEqual(t, truthful.ratio(), contractTruth, "truth of the contract overall")
}

func (q question) check(t *testing.T, s *score) {
	bounded, covered := s.intervals()
	if q.error > 0 {
		assert.LessOrEqual(t, s.meanError(), errorMargin*q.error, "mean error of %s", q.name)
		assert.GreaterOrEqual(t, bounded.ratio(), boundedMargin*q.bounded, "values with bounds in %s", q.name)
	}
	if covered.of > 0 || !q.thin {
		assert.GreaterOrEqual(t, covered.ratio(), coverageOfEach, "coverage of %s", q.name)
	}
	if covered.of > 0 && (strings.HasPrefix(q.value, "sum") || strings.HasPrefix(q.value, "avg")) {
		assert.LessOrEqual(t, s.width(), widest, "width of %s", q.name)
	}
	if s.met.ratio() >= 0.1 {
		assert.GreaterOrEqual(t, s.true.ratio(), contractTruth, "truth of the contract in %s", q.name)
	}
}

// run returns a score for each question, or nil if a draw failed.
func (d dataSet) run(t *testing.T, open Open, first, seeds int) []score {
	scores, truths := make([]score, len(d.questions)), make([]*answer.Answer, len(d.questions))
	var rows *row.Batch // only the first draw needs an oracle
	for seed := first; seed < first+seeds; seed++ {
		passed := t.Run(fmt.Sprint(d.table, seed), func(t *testing.T) {
			bed := open(t, fmt.Sprintf("tables: [{name: %[1]s, topic: %[1]s, seed: %d, columns: {%s}}]", d.table, seed, d.columns))
			bed.BatchRows = 1 << 20
			if rows == nil {
				bed.Load(d.table, d.rows)
				rows = bed.Rows(d.table)
			} else {
				bed.Feed(d.table, rows)
			}
			bed.Ask(fmt.Sprintf("CREATE SAMPLE TABLE drawn ON %s OPTIONS (%s)", d.table, d.options))
			bed.Settle()
			require.Equal(t, d.kept, bed.Sample("drawn").Kept)
			for i, q := range d.questions {
				sql := q.sql(d.table)
				if truths[i] == nil {
					truths[i] = bed.Truth(t.Context(), sql)
				}
				ask := func(clause string) []testbed.Paired {
					got := bed.Ask(sql + clause)
					require.Equal(t, answer.Sample, got.Route.Kind, "%s\n%s", sql, got.Route.Reason)
					values, err := testbed.Pair(got, truths[i], len(got.Columns)-1)
					require.NoError(t, err, sql)
					return values
				}
				scores[i].draws = append(scores[i].draws, ask(" WITH ERROR"))
				scores[i].addContract(ask(fmt.Sprintf(" WITH ERROR %g BEHAVIOR 'local_omit'", contractError)))
			}
		})
		if !passed {
			return nil
		}
	}
	return scores
}
