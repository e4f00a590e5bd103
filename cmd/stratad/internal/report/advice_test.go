package report_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAdviceWorksAsPrintedAndSparesTheBaseTable(t *testing.T) {
	const yaml = `tables: [{name: sales, topic: sales, columns: {id: bigint, sold: timestamp, "Shop: Name": string, price: double}}]` + "\n"
	b := testbed.New(t, yaml)
	b.Load("sales", `SELECT i AS id, TIMESTAMP '2026-01-01' + to_minutes(i) AS sold, 's' || hash(i) % 8 AS "Shop: Name", 10 + hash(i, 1) % 90 AS price FROM range(50000) t(i)`)
	advised := func() (string, int) {
		advice, err := b.Advise(t.Context())
		require.NoError(t, err)
		var text strings.Builder
		report.Advice(&text, advice)
		answered := 0
		for _, p := range advice.Proposals {
			answered += p.Queries
		}
		for _, p := range advice.Rollups {
			answered += p.Queries
		}
		return text.String(), answered
	}
	text, _ := advised()
	assert.Equal(t, "samples: []\n", text)

	spared := []string{
		`SELECT "Shop: Name", avg(price) FROM sales WHERE price > 20 GROUP BY 1`,
		`SELECT max(price) FROM sales WHERE "Shop: Name" = 's3'`,
		`SELECT date_trunc('day', sold), sum(price) FROM sales GROUP BY 1 WITH ERROR 0`,
	}
	for _, sql := range append([]string{"SELECT id, max(price) FROM sales GROUP BY 1 ORDER BY 1 LIMIT 3", "SELECT count(DISTINCT id) FROM sales WITH ERROR 0"}, spared...) {
		require.Equal(t, answer.Base, b.Ask(sql).Route.Kind)
	}
	b.Restart(yaml) // the log outlives the daemon
	text, answered := advised()
	t.Log(text)
	assert.Equal(t, len(spared), answered)
	assert.NotContains(t, text, `"id"`)

	b.Restart(yaml + text)
	for _, sql := range spared {
		a := b.Ask(sql)
		assert.Contains(t, []answer.Kind{answer.Totals, answer.Rollup, answer.Sample}, a.Route.Kind, sql)
		require.NoError(t, testbed.Compare(a, b.Truth(t.Context(), strings.TrimSuffix(sql, "WITH ERROR 0")), 2.5), sql)
	}
	text, _ = advised()
	assert.Equal(t, "samples: []\n", text)
}

func TestAdviceForGeneratedQueriesGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	spared := 0
	for round := range uint64(4) {
		yaml := "tables:\n  - " + querygen.Table("orders") + "\n"
		b, generator := testbed.New(t, yaml), querygen.New(round, querygen.Everything())
		b.Load("orders", querygen.Rows(10000))
		b.Ask("SELECT _batch, count(*) FROM orders GROUP BY 1")
		queries := make([]querygen.Query, 20)
		for i := range queries {
			queries[i] = generator.Next()
			b.Ask(queries[i].On("orders") + " WITH ERROR 0")
		}
		advice, err := b.Advise(t.Context())
		require.NoError(t, err)
		var text strings.Builder
		report.Advice(&text, advice)
		b.Restart(yaml + text.String())
		for _, q := range queries {
			got := b.Ask(q.On("orders") + " WITH ERROR 0")
			require.NoError(t, testbed.Same(got, b.Truth(t.Context(), q.On("orders")), q.Ordered), "%s\n%s", q.On("orders"), &text)
			if got.Route.Kind == answer.Rollup {
				spared++
			}
		}
		assert.Empty(t, b.Differences())
		b.Stop()
	}
	t.Log(spared, "of 80 came from rollups")
	assert.Positive(t, spared)
}
