// Package format_test opens a data folder of each version that stratad has written.
package format_test

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var write = flag.String("write", "", "the name of a new folder in testdata for TestWrite to fill, such as v2")

const configuration = `tables:
  - name: sales
    topic: sales
    time_column: t
    retention: 5d
    sample_key: [id]
    columns: {t: timestamp, id: bigint, shop: string, items: int, weight: double, price: "decimal(9,2)", paid: boolean, due: date}
samples:
  - {name: by_shop, table: sales, qcs: [shop], fraction: 0.1, min_rows: 0, measures: [price]}
  - {name: uniform, table: sales, qcs: [], fraction: 0.05, min_rows: 0}
rollups:
  - {name: daily, table: sales, group_by: ["date_trunc('day', t) AS day", shop], totals: [items, price], distinct: [items], quantiles: [items], retention: 400d}
`

// sales gives 200 rows on each of some days, which count from 2001-01-01.
func sales(from, to int) string {
	return fmt.Sprintf(`SELECT TIMESTAMP '2001-01-01' + to_seconds(i * 432) AS t, i AS id, nullif('café ' || i %% 4, 'café 0') AS shop, i * i %% 11 AS items,
		i / 8 AS weight, i %% 997 / 4 AS price, i %% 3 = 0 AS paid, DATE '2001-02-01' + (i %% 9)::INT AS due FROM range(%d, %d) r(i)`, from*200, to*200)
}

// questions have exact answers, which no later version may change.
var questions = []string{
	"SELECT shop, count(*), sum(id), sum(items), sum(weight), sum(price), count(*) FILTER (paid), min(t), max(due) FROM sales GROUP BY shop ORDER BY shop WITH ERROR 0",
	"SELECT bit_xor(_priority), bit_xor(_sample_key), max(_offset), max(_batch) FROM sales WITH ERROR 0",
	"SELECT count(*), sum(price) FROM by_shop",
	"SELECT count(*), sum(items) FROM made",
	"SELECT day, sum(row_count), sum(price_sum), max(items_max) FROM stored.daily GROUP BY day ORDER BY day",
	`SELECT topic, "offset", reason, message::VARCHAR FROM stratad.rejects`,
}

func TestWrite(t *testing.T) {
	if *write == "" {
		t.Skip("give -write to add a version")
	}
	b := testbed.New(t, configuration)
	b.Ask("CREATE SAMPLE TABLE made ON sales OPTIONS (qcs 'paid', fraction '0.2')")
	b.Load("sales", sales(0, 8))
	b.Expire(time.Date(2001, 1, 9, 0, 0, 0, 0, time.UTC))
	b.Load("sales", sales(8, 9))
	table := b.Table("sales")
	base, ok := table.Base.(basetable.Table)
	require.True(t, ok)
	_, err := base.Commit(t.Context(), basetable.Commit{After: table.Keeper.Snapshot().Batch, Rows: row.NewBatch(table.Config.Schema().Ingested()),
		Rejects: []basetable.Reject{{Topic: "sales", Partition: 1, Offset: 7, Reason: "not JSON", Message: []byte("{bad")}}})
	require.NoError(t, errors.Join(err, base.SetPaused(t.Context(), true)))
	b.Restart(configuration)
	answers := ""
	for _, sql := range questions {
		answers += sql + "\n" + strings.Join(testbed.Lines(b.Ask(sql)), "\n") + "\n\n"
	}
	b.Stop()

	dir := filepath.Join("testdata", *write)
	require.NoError(t, os.Mkdir(dir, 0o750), "a version's folder is never written twice")
	file, err := os.Create(filepath.Join(dir, "data.zip"))
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS(b.Config.DataDir)), archive.Close(), file.Close(),
		os.WriteFile(filepath.Join(dir, "stratad.yaml"), []byte(configuration), 0o600), os.WriteFile(filepath.Join(dir, "answers"), []byte(answers), 0o600)))
}

func TestEveryVersionOpens(t *testing.T) {
	versions, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, version := range versions {
		t.Run(version.Name(), func(t *testing.T) { open(t, filepath.Join("testdata", version.Name())) })
	}
}

func open(t *testing.T, dir string) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return strings.TrimSpace(string(text))
	}
	b := testbed.New(t, read("stratad.yaml"))
	b.Stop()
	archive, err := zip.OpenReader(filepath.Join(dir, "data.zip"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.RemoveAll(b.Config.DataDir), os.CopyFS(b.Config.DataDir, archive), archive.Close()))

	// From the checkpoints, and then from the base file alone.
	for _, lost := range []string{"lock", "state"} {
		b.Stop()
		require.NoError(t, os.RemoveAll(filepath.Join(b.Config.DataDir, lost)))
		b.Restart(read("stratad.yaml"))
		for block := range strings.SplitSeq(read("answers"), "\n\n") {
			lines := strings.Split(block, "\n")
			assert.Equal(t, lines[1:], testbed.Lines(b.Ask(lines[0])), lines[0])
		}
		// The first three days have outlived their rows. Their sketches must still merge with new ones.
		assert.Equal(t, []string{"600 | 6 | 4"}, testbed.Lines(b.Ask("SELECT count(*), count(DISTINCT items), quantile_disc(items, 0.5) FROM daily WHERE t < '2001-01-04'")))
		assert.Equal(t, []string{"12 | true"}, testbed.Lines(b.Ask(`SELECT (SELECT outlived_groups FROM stratad.rollups),
			(SELECT hll_combine(items_hll) FROM stored.daily WHERE day < '2001-01-04') = (SELECT hll_accumulate(items) FROM sales)`)))
		assert.Empty(t, b.Differences())
	}
	assert.Equal(t, "paused", b.Status().Tables[0].State)
	takesNewFields(t, b)
	b.Load("sales", sales(9, 10))
	b.Expire(time.Date(2001, 1, 11, 0, 0, 0, 0, time.UTC))
	assert.Equal(t, []string{"1000 | 1999"}, testbed.Lines(b.Ask("SELECT count(*), max(_offset) FROM sales")), "the offsets go on")
	assert.Equal(t, []string{"2000"}, testbed.Lines(b.Ask("SELECT count(*) FROM daily")))
	assert.Empty(t, b.Differences())
}

// takesNewFields checks what version 1 lacks: a reject's key and headers, and the offsets' leader epochs.
func takesNewFields(t *testing.T, b *testbed.Bed) {
	assert.Equal(t, []string{"4 | 0 | 0"},
		testbed.Lines(b.Ask("SELECT size, octet_length(key), octet_length(headers) FROM stratad.rejects")))
	base, ok := b.Table("sales").Base.(basetable.Table)
	require.True(t, ok)
	offsets, err := base.Offsets(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, basetable.NoLeaderEpoch, offsets[0].LeaderEpoch)
}
