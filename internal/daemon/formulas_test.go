package daemon_test

import (
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const doubled = `
tables:
  - {name: visits, topic: visits, time_column: t, retention: 10d, sample_key: [cost],
     columns: {t: timestamp, page: string, ms: int, cost: {expr: ms * 2}}}
samples: [{name: by_page, table: visits, qcs: [page], fraction: 0.1, min_rows: 0}]
rollups: [{name: daily, table: visits, group_by: ["t::date AS day"], totals: [cost], retention: 400d}]`

func doubledBed(t *testing.T) *testbed.Bed {
	b := testbed.New(t, doubled)
	b.BatchRows = 300
	b.Load("visits", "SELECT *, ms * 2 AS cost FROM ("+days(0, 2, 500)+")")
	b.Settle()
	return b
}

// requireFormula checks a column on every route.
func requireFormula(t *testing.T, b *testbed.Bed, column, formula string) {
	t.Helper()
	b.Settle()
	want := testbed.Lines(b.Truth(t.Context(), "SELECT sum("+formula+") FROM visits"))[0]
	require.Equal(t, want, value(b, "SELECT sum("+column+") FROM visits"))
	require.Equal(t, "0", value(b, "SELECT count(*) FROM visits WHERE "+column+" IS DISTINCT FROM "+formula+
		" OR _sample_key <> sipHash64(cost) WITH ERROR 0"))
	require.Empty(t, b.Differences())
}

func TestAChangedExprGivesOneFormulaForAllRows(t *testing.T) {
	b := doubledBed(t)
	require.NoError(t, b.Reconfigure(edit(doubled, "ms * 2", "ms * 3")))
	requireFormula(t, b, "cost", "ms * 3")
	b.Restart(edit(doubled, "ms * 2", "ms * 4"))
	requireFormula(t, b, "cost", "ms * 4")
	assert.Equal(t, value(b, "SELECT 4 * sum(ms) FROM visits"), value(b, "SELECT sum(cost) FROM daily"))
}

func TestAComputedColumnIsFilledInForStoredRows(t *testing.T) {
	b := doubledBed(t)
	added := edit(doubled, "ms: int", `ms: int, late: int, size: {expr: "length(page) + coalesce(late, 0)"}`)
	require.NoError(t, b.Reconfigure(added))
	requireFormula(t, b, "size", "length(page)")

	// Rows that come while it is gone get their values when it is back.
	require.NoError(t, b.Reconfigure(doubled))
	b.Load("visits", "SELECT 'home' AS page, 1 AS ms, 2 AS cost")
	b.Restart(added)
	requireFormula(t, b, "size", "length(page)")
}

func TestAWiderInputIsComputedAgain(t *testing.T) {
	halved := edit(doubled, "ms: int", "ms: int, half: {type: double, expr: ms // 2}")
	b := doubledBed(t)
	b.Restart(halved)
	requireFormula(t, b, "half", "ms // 2")
	b.Restart(edit(halved, "ms: int", "ms: double", "{expr: ms * 2}", "{type: int, expr: ms * 2}"))
	requireFormula(t, b, "half", "ms::DOUBLE // 2")
}

func TestAnExprThatCannotHoldForAllRowsIsRefused(t *testing.T) {
	b := doubledBed(t)
	for want, yaml := range map[string]string{
		"fails on 1000 stored rows":       edit(doubled, "ms * 2", "page::INT"),
		"holds values read from messages": edit(doubled, "page: string", "page: {expr: ms::VARCHAR}"),
		"holds computed values":           edit(doubled, "{expr: ms * 2}", "int"),
	} {
		require.ErrorContains(t, b.Reconfigure(yaml), want)
	}
	requireFormula(t, b, "cost", "ms * 2")
	b.Expire(day(11))
	require.ErrorContains(t, b.Reconfigure(edit(doubled, "ms * 2", "ms * 3")), "rollup daily holds buckets")
}

func TestAReloadThatFailsLateLeavesTheOldFormula(t *testing.T) {
	b := doubledBed(t)
	c := b.Parse(edit(doubled, "ms * 2", "ms * 3", "samples:", "  - {name: other, topic: other, columns: {x: int}}\nsamples:"))
	c.Tables[1].SampleKey = "no_such_column"
	require.ErrorContains(t, b.Reload(t.Context(), func() (*config.Config, error) { return c, nil }), "no_such_column")
	requireFormula(t, b, "cost", "ms * 2")
}
