package daemon_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const beforeRename = `
tables:
  - name: sales
    topic: sales
    time_column: sold
    retention: 10d
    sample_key: [amount]
    columns: {sold: timestamp, city: string, amount: int}
samples: [{name: by_city, table: sales, qcs: [city], fraction: 0.1, measures: [amount]}]
rollups: [{name: daily, table: sales, group_by: ["date_trunc('day', sold) AS day", city], totals: [amount], retention: 1000d}]`

var afterRename = strings.NewReplacer(
	"{sold: timestamp, city: string, amount: int}",
	"{seen: {type: timestamp, renamed_from: sold, path: sold}, town: {type: string, renamed_from: city, path: city}, "+
		"total: {type: int, renamed_from: amount, path: amount}}",
	"by_city", "by_city", "sold", "seen", "city", "town", "amount", "total",
).Replace(beforeRename)

func TestARenamedColumnKeepsItsValuesAndSynopses(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, beforeRename)
	b.Load("sales", `SELECT now()::TIMESTAMP - to_days((i % 12)::INT) - INTERVAL 1 HOUR AS sold, 'c' || i % 3 AS city,
		1 AS amount FROM range(1200) t(i)`)
	b.Ask("CREATE SAMPLE TABLE made ON sales OPTIONS (qcs 'city', fraction '0.5')")
	b.Expire(time.Now())
	require.ErrorContains(t, b.Reconfigure(afterRename), "only a restart")

	for range 2 {
		b.Restart(afterRename)
		assert.Equal(t, "running", b.Status().Tables[0].State, b.Status().Tables[0].Reason)
		a := b.Ask("SELECT town, sum(total) FROM sales GROUP BY 1 ORDER BY 1")
		assert.NotEqual(t, answer.Base, a.Route.Kind)
		assert.Equal(t, []string{"c0 | 400", "c1 | 300", "c2 | 300"}, testbed.Lines(a))
		assert.Equal(t, []string{"1200"}, testbed.Lines(b.Ask("SELECT sum(total) FROM daily")), "its outlived buckets stay")
		assert.NotNil(t, b.Sample("made"))
		assert.Empty(t, b.Differences())
		b.Expire(time.Now())
	}
}

func TestARenameThatReadsAnotherFieldWaitsForConsent(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, "tables: [{name: t, topic: t, columns: {a: int}}]")
	b.Load("t", "SELECT 7 AS a")
	require.ErrorContains(t, b.Reconfigure("tables: [{name: t, topic: t, columns: {b: int}}]"), "renamed_from")
	b.Restart("tables: [{name: t, topic: t, columns: {b: {type: bigint, renamed_from: a}}}]")
	assert.Contains(t, b.Status().Tables[0].Reason, "column b had the path a")
	assert.Equal(t, []string{"7"}, testbed.Lines(b.Ask("SELECT b FROM t")))
}

func TestABackupFromBeforeARenameOfItsKeyOpens(t *testing.T) {
	t.Parallel()
	const renamed = "tables: [{name: t, topic: t, key: b, columns: {b: {type: int, renamed_from: a, path: a}}}]"
	b := testbed.New(t, "tables: [{name: t, topic: t, key: a, columns: {a: int}}]")
	b.Load("t", "SELECT 7 AS a")
	var backup bytes.Buffer
	require.NoError(t, b.Export(t.Context(), &backup))
	b.Restart(renamed)
	assert.Equal(t, []string{"7"}, testbed.Lines(b.Ask("SELECT b FROM t")))

	b.Stop()
	require.NoError(t, os.RemoveAll(b.Config.DataDir))
	require.NoError(t, os.Mkdir(b.Config.DataDir, 0o700))
	_, err := duckdb.Import(t.Context(), filepath.Join(b.Config.DataDir, datadir.BaseFile), &backup)
	require.NoError(t, err)
	b.Restart(renamed)
	assert.Equal(t, []string{"7"}, testbed.Lines(b.Ask("SELECT b FROM t")))
}
