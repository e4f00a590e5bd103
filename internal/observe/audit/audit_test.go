package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/audit"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const table = `
tables: [{name: t, topic: t, columns: {k: int, g: int, x: double}}]
samples: [{name: s, table: t, qcs: [k], fraction: 0.2, measures: [], min_rows: 0}]
`

func loaded(t *testing.T, yaml string) *testbed.Bed {
	t.Parallel()
	b := testbed.New(t, yaml)
	b.Load("t", "SELECT i % 3 AS k, hash(i, 1) % 50 AS g, hash(i, 2) % 100 AS x FROM range(30000) t(i)")
	b.Settle()
	return b
}

func TestTheAuditJudgesAnswersAsOfTheirBatch(t *testing.T) {
	yaml := table + "audit: {share: 1}"
	b := loaded(t, yaml)
	const sql = "SELECT g, sum(x), avg(x) FROM t GROUP BY g ORDER BY g"
	// At this confidence many intervals miss, so the count tells one truth from another.
	a, truth := b.Ask(sql+" WITH ERROR 0.9 CONFIDENCE 0.6 BEHAVIOR 'do_nothing'"), b.Truth(t.Context(), sql)
	require.Equal(t, answer.Sample, a.Route.Kind)
	covered := 0
	for i := range a.Len() {
		for column := 1; column <= 2; column++ {
			in, value := a.Bound(column, i), truth.Rows.Columns[column].Float(i)
			require.Equal(t, contract.Bounded, in.Certainty)
			if in.Low <= value && value <= in.High {
				covered++
			}
		}
	}
	require.InDelta(t, 60, covered, 25)
	b.Ask("SELECT k, count(*) FROM t GROUP BY k") // exact, so not audited
	b.Load("t", "SELECT 0 AS k, i % 50 AS g, 1e6 AS x FROM range(5000) t(i)")
	b.Run("audit")
	b.Run("audit") // with nothing new to check

	const findings = "SELECT sample_name, queries, estimates, covered, confidence, worst_query_id FROM stratad.audits"
	want := []string{fmt.Sprintf("s | 1 | 100 | %d | 0.6 | %s", covered, testbed.Lines(b.Ask("SELECT min(id) FROM stratad.queries"))[0])}
	assert.Equal(t, want, testbed.Lines(b.Ask(findings)))
	b.Restart(yaml)
	assert.Equal(t, want, testbed.Lines(b.Ask(findings)))
	assert.EqualValues(t, covered, b.Status().Samples[0].Audit.Covered)
	assert.Equal(t, []string{"sample | s"}, testbed.Lines(b.Ask("SELECT route, route_name FROM stratad.queries ORDER BY id LIMIT 1")))
}

func TestTheAuditRerunsABoundedShare(t *testing.T) {
	b := loaded(t, table+"audit: {share: 0.25, max_queries: 4}")
	from := 0
	for _, queries := range []int{6, 40} {
		for range queries {
			from++
			b.Ask(fmt.Sprintf("SELECT avg(x) FROM t WHERE x > %d WITH ERROR", from))
		}
		b.Run("audit")
	}
	assert.Equal(t, []string{"2", "4"}, testbed.Lines(b.Ask("SELECT queries FROM stratad.audits ORDER BY audited_at")))
}

func TestOnlyCoverageThatChanceCannotExplainDrawsAWarning(t *testing.T) {
	assert.Empty(t, audit.Warnings(&api.AuditStatus{Estimates: 10, Coverage: 0.5, Confidence: 0.95}))
	assert.Empty(t, audit.Warnings(&api.AuditStatus{Estimates: 100, Coverage: 0.88, Confidence: 0.95}))
	assert.Len(t, audit.Warnings(&api.AuditStatus{Estimates: 1000, Coverage: 0.8, Confidence: 0.95}), 1)
}

// At a low confidence the promise allows for wrong answers, so some are found without a fault to cause them.
func TestASampleThatBreaksThePromiseStopsAnsweringSuchQueriesUntilMended(t *testing.T) {
	yaml := table + "audit: {share: 1, max_queries: 100}"
	b := loaded(t, yaml)
	const clause = " WITH ERROR 0.012 CONFIDENCE 0.02 BEHAVIOR 'partial_run_on_base_table'"
	var wrong, right string
	for from := 0; from < 40 && (wrong == "" || right == ""); from++ {
		sql := fmt.Sprintf("SELECT count(*) FILTER (g >= %d) FROM t WHERE x %% 40 <> %[1]d AND (g + x) %% 3 > 0", from%25)
		got := b.Ask(sql + clause)
		off, err := testbed.Expected{All: b.Truth(t.Context(), sql)}.Check(got, 0.012)
		require.NoError(t, err)
		if !got.Exact && off > 0.012 {
			wrong = sql
		} else if !got.Exact {
			right = sql
		}
	}
	require.NotEmpty(t, wrong)
	require.NotEmpty(t, right)
	b.Run("audit")
	for range 2 {
		barred := b.Ask(wrong + clause)
		assert.Equal(t, answer.Base, barred.Route.Kind)
		assert.Contains(t, barred.Route.Reason, "the audit found")
		assert.Equal(t, answer.Base, b.Ask(wrong+" AND x > 0").Route.Kind, "with another filter and contract")
		assert.Equal(t, answer.Sample, b.Ask("SELECT avg(x) FROM t WHERE g > 3").Route.Kind, "another aggregate")
		assert.NotEmpty(t, b.Status().Samples[0].Audit.Barred)
		b.Restart(yaml)
		b.Run("audit") // the same rows give the same wrong answer
	}
	b.Restart(strings.Replace(yaml, "fraction: 0.2", "fraction: 0.5", 1))
	assert.Equal(t, answer.Sample, b.Ask(wrong).Route.Kind)
}
