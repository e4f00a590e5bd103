package router_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedJoinsAgreeOnEveryExactRoute(t *testing.T) {
	t.Parallel()
	trials.JoinsAgree(t, testbed.New, *querySeed, *queries/3)
}

func TestGeneratedJoinsKeepThePromise(t *testing.T) {
	t.Parallel()
	trials.JoinsKeepThePromise(t, testbed.New, *querySeed, *queries/2)
}

func shop(t *testing.T, sales int, yaml string) *testbed.Bed {
	t.Parallel()
	b := testbed.New(t, `tables:
  - {name: sales, topic: sales, columns: {product: int, units: int}}
  - {name: products, topic: products, columns: {product: int, category: string, cost: double}}
`+yaml)
	b.Load("sales", fmt.Sprintf("SELECT hash(i, 1) %% 200 AS product, 1 + hash(i, 2) %% 900 AS units FROM range(%d) t(i)", sales))
	b.Load("products", "SELECT i AS product, 'c' || i % 3 AS category, 1 + i / 8 AS cost FROM range(190) t(i)")
	b.Settle()
	return b
}

const (
	byProduct  = "rollups: [{name: r, table: sales, group_by: [product], totals: [units]}]"
	byCategory = "SELECT category, sum(units * cost) FROM sales JOIN products USING (product) GROUP BY 1"
)

func TestJoinsAndTheirSubqueriesAreLearnt(t *testing.T) {
	b := shop(t, 120_000, "")
	for _, form := range []string{
		"SELECT category, sum(units * cost) FROM sales JOIN products USING (product) WHERE cost > %d GROUP BY 1",
		"SELECT count(*) FROM sales WHERE product IN (SELECT product FROM sales GROUP BY 1 HAVING max(units + 1) > 880 + %d)",
	} {
		got := trials.Learned(t, b, func(turn int) string { return fmt.Sprintf(form, turn%20) })
		assert.Equal(t, answer.Rollup, got.Route.Kind, form)
	}
}

func TestAJoinFollowsItsTables(t *testing.T) {
	b := shop(t, 2000, byProduct)
	for _, step := range []struct {
		change func()
		kind   answer.Kind
	}{
		{func() {}, answer.Rollup},
		{func() { b.Delete("products", "product < 50") }, answer.Rollup},
		{func() { b.Load("products", "SELECT 60 AS product, 'twice' AS category, 2 AS cost") }, answer.Base},
		{func() { b.Delete("products", "product = 60 AND category <> 'twice'") }, answer.Rollup},
		{func() { b.Delete("products", "product > 0") }, answer.Rollup},
	} {
		step.change()
		got := b.Ask(byCategory)
		assert.Equal(t, step.kind, got.Route.Kind, got.Route.Reason)
		require.NoError(t, testbed.Same(got, b.Truth(t.Context(), byCategory), false))
	}
}

func TestAJoinedTableThatIsInMemoryStaysWithheld(t *testing.T) {
	b := shop(t, 2000, byProduct)
	reader := b.Router().Session()
	reader.SetUser(access.User{Name: "reader", Tables: []string{"sales"}})
	for _, sql := range []string{byCategory, "SELECT count(*) FROM sales WHERE product IN (SELECT product FROM products WHERE cost > 2)"} {
		require.Equal(t, answer.Rollup, b.Ask(sql).Route.Kind)
		for _, prefix := range []string{"", "EXPLAIN "} {
			_, err := reader.Execute(t.Context(), prefix+sql)
			assert.ErrorContains(t, err, "permission denied for products")
		}
	}
}

func TestTheAuditJoinsTheTablesAsTheyWere(t *testing.T) {
	b := shop(t, 30_000, "samples: [{name: s, table: sales, qcs: [], fraction: 0.3, measures: []}]\naudit: {share: 1}")
	require.True(t, b.Ask(byCategory).Promised)
	b.Load("products", "SELECT 195 AS product, 'c1' AS category, 1e9 AS cost")
	b.Load("sales", "SELECT 1 AS product, 1e9 AS units")
	b.Run("audit")
	assert.Equal(t, []string{"3 | 1 | 0"}, testbed.Lines(b.Ask("SELECT estimates, promised, broken FROM stratad.audits")))
	assert.Equal(t, []string{"sales | sample | true"}, testbed.Lines(b.Ask(
		"SELECT table_name, route, contains(reason, 'joined to products') FROM stratad.queries ORDER BY id LIMIT 1")))
}

func TestALargeTableIsNotReadAgainForAJoinThatScansAllTheSame(t *testing.T) {
	b := shop(t, 220_000, "samples: [{name: s, table: sales, qcs: [], fraction: 0.05, measures: []}]\nauto: off")
	b.Load("products", "SELECT i AS product FROM range(1000, 202000) t(i)")
	const rare = "SELECT count(*) FROM sales JOIN products USING (product) WHERE units = 7 AND cost > 3"
	assert.Contains(t, b.Ask(rare).Route.Reason, "misses the contract")
	b.Load("products", "SELECT 999 AS product")
	assert.Contains(t, b.Ask(rare).Route.Reason, "did not spare the last such query")
	assert.Equal(t, answer.Sample, b.Ask(byCategory).Route.Kind)
}
