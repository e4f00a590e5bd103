package rollup_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noon(month time.Month, day int) time.Time {
	return time.Date(2024, month, day, 12, 0, 0, 0, time.UTC)
}

// holdsFrom checks that a name answers for the oracle's rows from a time on. The sketches are exact at these sizes.
func holdsFrom(t *testing.T, bed *testbed.Bed, name, from string) {
	t.Helper()
	for _, sql := range []string{
		"SELECT at_time::DATE, page, count(*), sum(ms), min(ms), count(DISTINCT visitor), quantile_disc(ms, 0.9) FROM %s GROUP BY ALL",
		"SELECT month(at_time), avg(ms), count(DISTINCT visitor), quantile_disc(ms, 0.5) FROM %s GROUP BY ALL",
	} {
		got := bed.Ask(fmt.Sprintf(sql, name))
		require.Equal(t, answer.Rollup, got.Route.Kind)
		truth := bed.Truth(t.Context(), fmt.Sprintf(sql, "(FROM visits WHERE at_time >= '"+from+"')"))
		assert.ElementsMatch(t, testbed.Lines(truth), testbed.Lines(got), "%s from %s", name, from)
	}
	assert.Empty(t, bed.Differences())
}

func TestBucketsOutliveTheirRows(t *testing.T) {
	bed := visitsBed(t, visits)
	bed.Expire(noon(time.February, 1))
	holdsFrom(t, bed, "daily", "2024-01-01")
	holdsFrom(t, bed, "visits", "2024-01-25 12:00")

	// A late row joins a bucket that has no other rows left, and expires in its turn.
	bed.Load("visits", "SELECT TIMESTAMP '2024-01-23 08:00' AS at_time, 'p1' AS page, 1000 AS visitor, 127 AS ms")
	holdsFrom(t, bed, "daily", "2024-01-01")
	for range 2 {
		bed.Expire(noon(time.March, 1))
		holdsFrom(t, bed, "daily", "2024-01-21")
		holdsFrom(t, bed, "visits", "2024-02-23 12:00")
	}
	assert.Equal(t, []string{"120 | 2881"}, testbed.Lines(bed.Ask("SELECT count(*), sum(row_count) FROM stored.daily")))
	assert.Equal(t, []string{"short | 0", "daily | 102"}, testbed.Lines(bed.Ask("SELECT rollup_name, outlived_groups FROM stratad.rollups")))

	bed.Restart(visits)
	holdsFrom(t, bed, "daily", "2024-01-21")

	// A backup has no checkpoints, so the rollup is built anew from it.
	var export bytes.Buffer
	require.NoError(t, bed.Export(t.Context(), &export))
	bed.Stop()
	require.NoError(t, os.RemoveAll(bed.Config.DataDir))
	require.NoError(t, os.Mkdir(bed.Config.DataDir, datadir.Access))
	_, err := duckdb.Import(t.Context(), filepath.Join(bed.Config.DataDir, datadir.BaseFile), &export)
	require.NoError(t, err)
	bed.Restart(visits)
	holdsFrom(t, bed, "daily", "2024-01-21")

	bed.Delete("visits", "page = 'p0' AND at_time >= '2024-02-25'")
	holdsFrom(t, bed, "daily", "2024-01-21")

	// Buckets go on expiring when the table has no rows left.
	bed.Expire(noon(time.March, 20))
	bed.Expire(noon(time.April, 1))
	holdsFrom(t, bed, "daily", "2024-02-21")
	bed.Expire(noon(time.June, 1))
	assert.Zero(t, bed.Ask("FROM stored.daily").Len())
}

func TestAnEditThatWouldLoseOutlivedBucketsIsRefused(t *testing.T) {
	bed := visitsBed(t, visits)
	bed.Expire(noon(time.February, 1))
	for old, edited := range map[string]string{
		"'day'": "'hour'", "totals: [ms]": "totals: [ms, visitor]", "quantiles: [ms]": "precision: 14\n    quantiles: [ms]",
		"retention: 40d": "", "distinct: [visitor]": "distinct: [visitor]\n    where: ms > 0", "name: daily": "name: renamed",
	} {
		require.ErrorContains(t, bed.Reconfigure(strings.Replace(visits, old, edited, 1)), "daily holds buckets", edited)
	}
	bed.Stop()
	without, _, _ := strings.Cut(visits, "rollups:")
	_, err := daemon.Open(t.Context(), bed.Parse(without), testbed.Log(t))
	require.ErrorContains(t, err, "daily holds buckets")
	for _, edits := range [][]string{{"AS day", "AS date"}, {"40d", "off\n    memory_limit: 1GB"}, {"retention: 7d", "retention: 40d"}} {
		bed.Restart(strings.NewReplacer(edits...).Replace(visits))
		holdsFrom(t, bed, "daily", "2024-01-01")
	}

	// The way to give them up is to say so.
	bed.Restart(strings.Replace(visits, "40d", "7d", 1))
	require.ErrorContains(t, bed.Daemon.Expire(t.Context(), noon(time.February, 2)), "buckets of rollup daily")
	holdsFrom(t, bed, "daily", "2024-01-01")
	_, err = bed.ExpireTable(t.Context(), "visits", api.Expire{AcceptLoss: true})
	require.NoError(t, err)
	assert.Zero(t, bed.Ask("FROM stored.daily").Len())
	bed.Restart(strings.Replace(visits, "'day'", "'hour'", 1))
}

func TestRowsStayWhileTheirBucketsDoNotFit(t *testing.T) {
	bed := visitsBed(t, visits+"\n    memory_limit: 20kB")
	require.ErrorContains(t, bed.Daemon.Expire(t.Context(), noon(time.February, 9)), "memory_limit")
	bed.Restart(visits)
	holdsFrom(t, bed, "visits", "2024-01-01")
}

func TestOtherKindsOfTimeOutliveTheirRows(t *testing.T) {
	for name, c := range map[string]struct{ kind, group, from string }{
		"dates":             {"date", "at_time", "2024-01-21"},
		"times":             {"timestamp", "at_time", "2024-01-21 12:00"},
		"weeks of dates":    {"date", "date_trunc('week', at_time)", "2024-01-15"},
		"seconds from 1970": {"timestamp", "floor(epoch(at_time) / 86400) * 86400", "2024-01-21"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := visitsBed(t, strings.NewReplacer("timestamp", c.kind, "date_trunc('day', at_time)", c.group).Replace(visits))
			bed.Expire(noon(time.March, 1))
			truth := bed.Truth(t.Context(), "SELECT count(*), sum(ms) FROM visits WHERE at_time >= '"+c.from+"'")
			assert.Equal(t, testbed.Lines(truth), testbed.Lines(bed.Ask("SELECT count(*), sum(ms) FROM daily")))
			assert.Empty(t, bed.Differences())
		})
	}
}

func TestStatusTellsOfExpiredRowsThatAreInNoBucket(t *testing.T) {
	bed := visitsBed(t, visits+"\n    where: substring(page, 2)::INT < 5")
	bed.Load("visits", "SELECT TIMESTAMP '2024-01-02' AS at_time, 'home' AS page")
	bed.Expire(noon(time.February, 1))
	bed.Expire(noon(time.February, 2))
	assert.Equal(t, []string{"its outlived buckets lack 1 expired rows, on which its where or group_by failed"}, bed.Status().Rollups[1].Warnings)
}
