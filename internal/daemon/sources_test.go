package daemon_test

import (
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sales = `tables: [{name: sales, topic: sales, format: csv, columns: {net: int, tax: int, unused: int,
  sold: {type: timestamp, unit: s}, due: {type: date, layout: "%d/%m/%Y"}}}]`

func salesBed(t *testing.T) *testbed.Bed {
	b := testbed.New(t, sales)
	b.Load("sales", "SELECT 10 AS net, 2 AS tax, TIMESTAMP '2001-01-01' AS sold, DATE '2001-02-01' AS due")
	return b
}

func TestATableWhoseValuesWouldComeFromElsewhereWaitsForConsent(t *testing.T) {
	b := salesBed(t)
	for want, yaml := range map[string]string{
		"its topic was sales":              edit(sales, "topic: sales", "topic: refunds"),
		`its rows_path was ""`:             edit(sales, "format: csv", "rows_path: before"),
		"column net had the path net":      edit(sales, "net: int", "net: {type: int, path: gross}"),
		"column tax was field 2":           edit(sales, "net: int, tax: int", "tax: int, net: int"),
		"column sold had the unit s":       edit(sales, "unit: s", "unit: ms"),
		"column due had the layout %d/%m/": edit(sales, "%d/%m", "%m/%d"),
	} {
		require.NoError(t, b.Reconfigure(yaml))
		assert.Equal(t, "paused", b.Status().Tables[0].State, want)
		assert.Contains(t, b.Status().Tables[0].Reason, want)
		require.NoError(t, b.Reconfigure(sales))
		assert.NotEqual(t, "paused", b.Status().Tables[0].State, want)
	}

	renamed := edit(sales, "net: int", "net: {type: int, path: net_amount}")
	for range 2 {
		b.Restart(renamed)
		assert.Contains(t, b.Status().Tables[0].Reason, "`stratad resume sales`")
	}
	_, err := b.Resume(t.Context(), "sales", api.Resume{})
	require.NoError(t, err)
	b.Restart(renamed)
	assert.NotEqual(t, "paused", b.Status().Tables[0].State)
}

func TestAChangeThatCannotMixMeaningsNeedsNoConsent(t *testing.T) {
	b := salesBed(t)
	for _, yaml := range []string{
		edit(sales, "unused: int", "unused: {type: int, path: other}"), edit(sales, "}}}]", "}, more: int}}]"),
		edit(sales, "format: csv", "format: json"), edit(sales, "net: int", "NET: int"),
	} {
		require.NoError(t, b.Reconfigure(yaml))
		assert.NotEqual(t, "paused", b.Status().Tables[0].State, yaml)
	}
}
