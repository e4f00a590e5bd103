//go:build interop

package clickhouse_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"net/http/httptest"
	"net/url"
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

var write = flag.String("write", "", "the name of a new file in testdata/formats for TestWrite to fill, such as v2")

const visits = `
tables: [{name: visits, topic: visits, base: clickhouse, time_column: t, retention: 5d, sample_key: [id], columns: {t: timestamp, id: int, page: string, paid: "decimal(9,2)"}}]
rollups: [{name: daily, table: visits, group_by: ["date_trunc('day', t) AS day"], totals: [id], distinct: [page], retention: 400d}]`

// someVisits gives ten rows a day, from 2001-01-01 on.
func someVisits(from, to int) string {
	return fmt.Sprintf("SELECT TIMESTAMP '2001-01-01' + to_minutes(i * 144) AS t, i AS id, nullif('é' || i %% 4, 'é0') AS page, i / 4 AS paid FROM range(%d, %d) r(i)", from, to)
}

// TestWrite stores one of everything, as statements that make it again: expired and deleted rows
// that are not yet purged, the rows of a failed commit, a reject and a sample made by SQL.
func TestWrite(t *testing.T) {
	if *write == "" {
		t.Skip("give -write to add a version")
	}
	f := newFront(t, currentEngine(t))
	b := testbed.New(t, visits+f.section(""))
	b.Ask("CREATE SAMPLE TABLE made ON visits OPTIONS (qcs 'page', fraction '1')")
	b.Load("visits", someVisits(0, 80))
	f.catch("visits", true)
	require.Error(t, b.TryFeed("visits", b.Rows("visits")))
	f.suffer(func(r request, _ func()) bool { return bytes.Contains(r.body, []byte("DELETE WHERE")) })
	b.Expire(time.Date(2001, 1, 9, 0, 0, 0, 0, time.UTC))
	b.Delete("visits", "id = 77")
	table := b.Table("visits")
	base, ok := table.Base.(basetable.Table)
	require.True(t, ok)
	_, err := base.Commit(t.Context(), basetable.Commit{After: table.Keeper.Snapshot().Batch, Rows: row.NewBatch(table.Config.Schema().Ingested()),
		Rejects: []basetable.Reject{{Topic: "visits", Partition: 1, Offset: 7, Reason: "not JSON", Message: []byte("{bad")}}})
	require.NoError(t, err)
	b.Stop()

	var script strings.Builder
	for name := range strings.FieldsSeq(f.ask("SHOW TABLES FROM $db")) {
		rows := httptest.NewRecorder()
		f.forward(rows, request{url.Values{"default_format": {"Native"}}, []byte("SELECT * FROM " + f.database + "." + name)})
		create := f.ask("SELECT create_table_query FROM system.tables WHERE database = '$db' AND name = '" + name + "' FORMAT TSVRaw")
		fmt.Fprintf(&script, "%s\nINSERT INTO $db.%s SELECT * FROM format(Native, base64Decode('%s'))\n",
			strings.Replace(create, f.database+".", "$db.", 1), name, base64.StdEncoding.EncodeToString(rows.Body.Bytes()))
	}
	path := filepath.Join("testdata", "formats", *write)
	require.NoFileExists(t, path, "a version's file is never written twice")
	require.NoError(t, os.WriteFile(path, []byte(script.String()), 0o600))
}

func TestEveryFormatOpens(t *testing.T) {
	t.Parallel()
	versions, err := os.ReadDir("testdata/formats")
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, version := range versions {
		t.Run(version.Name(), func(t *testing.T) {
			f := newFront(t, currentEngine(t))
			f.ask("CREATE DATABASE $db")
			for _, statement := range lines(t, "formats/"+version.Name()) {
				f.ask(statement)
			}
			require.Equal(t, "160", f.ask("SELECT count() FROM $db.visits"), "stored, with those that do not count")
			b := testbed.New(t, visits+f.section(""))
			answers := func(sql, want string) { assert.Equal(t, []string{want}, testbed.Lines(b.Ask(sql)), sql) }
			for range 2 {
				answers("SELECT count(*), sum(id), count(page), sum(paid), min(t) FROM visits WHERE _offset = id", "49 | 2648 | 37 | 662.00 | 2001-01-04 00:00:00")
				answers("SELECT count(*), sum(id), count(DISTINCT page) FROM daily", "79 | 3083 | 3")
				answers("SELECT count(*) FROM stored.made", "49")
				answers(`SELECT "offset", reason, message::VARCHAR FROM stratad.rejects`, "7 | not JSON | {bad")
				b.Run("compact")
			}
			base, ok := b.Table("visits").Base.(basetable.Table)
			require.True(t, ok)
			offsets, err := base.Offsets(t.Context())
			require.NoError(t, err)
			assert.EqualValues(t, basetable.NoLeaderEpoch, offsets[0].LeaderEpoch)
			answers("SELECT size, octet_length(key), octet_length(headers) FROM stratad.rejects", "4 | 0 | 0")
			b.Load("visits", someVisits(80, 90))
			answers("SELECT count(*) FROM visits WHERE _offset = id", "59")
			assert.Empty(t, b.Differences())
		})
	}
}
