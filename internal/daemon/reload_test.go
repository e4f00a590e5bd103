package daemon_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const withRollup = visits + `
rollups: [{name: daily, table: visits, group_by: ["t::date AS day"], totals: [ms]}]`

func edit(yaml string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(yaml) }

func TestReloadChangesSynopsesAndLeavesTheOthers(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 5, 1000))
	b.Settle()
	b.Ask("CREATE SAMPLE TABLE made ON visits OPTIONS (qcs 'page', fraction '0.5')")
	untouched := b.Sample("by_day")

	require.NoError(t, b.Reconfigure(edit(withRollup, "[page], fraction: 0.1", "[page], fraction: 0.2")))
	b.Settle()
	assert.Same(t, untouched, b.Sample("by_day"))
	assert.EqualValues(t, 1000, b.Sample("by_page").Budget)
	assert.Equal(t, "5", value(b, "SELECT count(*) FROM stored.daily"))

	require.NoError(t, b.Reconfigure(edit(visits, "by_page", "renamed")))
	b.Settle()
	assert.Equal(t, "by_day\nmade\nrenamed", value(b, "SELECT sample_name FROM stratad.samples UNION SELECT rollup_name FROM stratad.rollups ORDER BY 1"))
	assert.Empty(t, b.Differences())
}

func TestReloadAddsColumnsAndTablesAndKeepsADroppedTablesRows(t *testing.T) {
	b := testbed.New(t, withRollup)
	b.Load("visits", days(0, 2, 500))
	_, err := b.Pause(t.Context(), "visits")
	require.NoError(t, err)
	wider := edit(withRollup, "{t: timestamp,", "{country: string, t: timestamp,", "tables: [", "tables: [{name: other, topic: other, columns: {x: int}}, ")
	require.NoError(t, b.Reconfigure(wider))
	assert.Equal(t, "paused", b.Status().Tables[1].State)
	require.NoError(t, b.Oracle.Exec(t.Context(), "ALTER TABLE visits ADD country VARCHAR"))
	b.Load("visits", "SELECT 'fr' AS country, 1 AS ms")
	b.Load("other", "SELECT 7 AS x")
	assert.Equal(t, "1001 | 1", value(b, "SELECT count(*), count(country) FROM visits"))
	assert.Empty(t, b.Differences())

	require.NoError(t, b.Reconfigure("tables: [{name: other, topic: other, columns: {x: int}}]"))
	_, err = b.Router().Session().Execute(t.Context(), "SELECT count(*) FROM visits")
	require.ErrorContains(t, err, `no table "visits"`)
	require.NoError(t, b.Reconfigure(wider))
	assert.Equal(t, "1001 | 7", value(b, "SELECT count(*), (SELECT x FROM other) FROM visits"))
	assert.Empty(t, b.Differences())
}

func TestARefusedReloadChangesNothing(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 1, 100))
	listing := b.Catalog().Listing()
	for want, yaml := range map[string]string{
		"column ms is stored but not":       edit(visits, "ms: int", "extra: int"),
		"stored as INTEGER, not BIGINT":     edit(visits, "ms: int", "ms: bigint, extra: int"),
		"only a restart can make it":        edit(visits, "ms: int", "ms: double"),
		"put its type back":                 edit(visits, "ms: int", "ms: 'decimal(11,2)'"),
		"have their priorities from seed 0": edit(visits, "retention:", "seed: 1, retention:"),
	} {
		require.ErrorContains(t, b.Reconfigure(yaml), want)
		assert.Contains(t, b.Status().Reload.Error, want)
	}
	require.Error(t, b.Reload(t.Context(), func() (*config.Config, error) { return nil, errors.New("stratad.yaml:3: unknown key") }))
	assert.Equal(t, "stratad.yaml:3: unknown key", b.Status().Reload.Error)
	assert.Same(t, listing, b.Catalog().Listing())
	b.Restart(visits) // which would be refused if extra had been added
}

func TestAColumnWithNoValuesCanBeDroppedOrRetyped(t *testing.T) {
	b := testbed.New(t, edit(visits, "ms: int", "ms: int, typo: int, seen: boolean"))
	b.Load("visits", days(0, 1, 100))
	require.NoError(t, b.Reconfigure(visits))
	b.Load("visits", days(1, 2, 100))
	b.Restart(edit(visits, "ms: int", "ms: int, seen: date"))
	require.NoError(t, b.Oracle.Exec(t.Context(), "ALTER TABLE visits ALTER seen TYPE DATE"))
	b.Load("visits", "SELECT DATE '2001-01-05' AS seen")
	assert.Equal(t, "201 | 2001-01-05", value(b, "SELECT count(*), max(seen) FROM visits"))
	assert.Empty(t, b.Differences())
}

func TestNoTypeChangesUnderExpiredBuckets(t *testing.T) {
	const yaml = visits + `
rollups: [{name: daily, table: visits, group_by: ["t::date AS day"], totals: [ms], retention: 400d}]`
	b := testbed.New(t, yaml)
	b.Load("visits", days(0, 2, 100))
	b.Settle()
	b.Expire(day(11))
	require.ErrorContains(t, b.Reconfigure(edit(yaml, "ms: int", "ms: bigint")), "rollup daily holds buckets")
}

func TestReloadNamesWhatNeedsARestart(t *testing.T) {
	b := testbed.New(t, visits)
	require.NoError(t, b.Reconfigure(withRollup+"\nengine: {max_queued: 1}\nschedule: {resample: '0 3 * * *'}"))
	status := b.Status()
	assert.Equal(t, []string{"engine"}, status.Reload.NeedsRestart)
	assert.Len(t, status.Rollups, 1)
	assert.Equal(t, "TZ=UTC 0 3 * * *", status.Jobs[0].Schedule)
}

// ask puts queries from one goroutine each, and checks every answer, until change returns.
func ask(t *testing.T, b *testbed.Bed, queries []string, check func(sql string, a *answer.Answer), change func()) {
	asking, stop := context.WithCancel(t.Context())
	var group errgroup.Group
	for _, sql := range queries {
		group.Go(func() error {
			for asking.Err() == nil {
				a, err := b.Router().Session().Execute(t.Context(), sql)
				if err != nil {
					return err
				}
				check(sql, a)
			}
			return nil
		})
	}
	defer func() {
		stop()
		require.NoError(t, group.Wait())
	}()
	change()
}

func TestQueriesKeepTheirRoutesThroughReloads(t *testing.T) {
	b := testbed.New(t, withRollup)
	b.Load("visits", days(0, 5, 1000))
	b.Settle()
	routes := map[string]answer.Kind{
		"SELECT count(*) FROM visits": answer.Totals, "SELECT count(*) FROM daily": answer.Rollup, "SELECT count(*) FROM (SELECT DISTINCT * FROM visits)": answer.Base,
	}
	ask(t, b, slices.Collect(maps.Keys(routes)), func(sql string, a *answer.Answer) {
		assert.Equal(t, []string{"5000"}, testbed.Lines(a), sql)
		assert.Equal(t, routes[sql], a.Route.Kind, sql)
	}, func() {
		yaml := withRollup
		for _, name := range []string{"a", "b", "c", "d"} {
			yaml = edit(yaml, "ms: int", "ms: int, "+name+": int")
			require.NoError(t, b.Reconfigure(yaml))
		}
	})
}

func TestSAMPLEAnswersThroughChangesOfTheSampleKey(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 5, 1000))
	b.Settle()
	const all, keys = "SELECT count(_sample_key) FROM visits", "SELECT count(DISTINCT _sample_key) FROM visits"
	ask(t, b, []string{all}, func(_ string, a *answer.Answer) { assert.Equal(t, []string{"5000"}, testbed.Lines(a)) }, func() {
		for _, key := range []string{"page", "ms", "", "", "ms", "", "page"} {
			setting, want := "", "5000"
			if key != "" {
				setting, want = "sample_key: ["+key+"], ", value(b, "SELECT count(DISTINCT "+key+") FROM visits WITH ERROR 0")
			}
			require.NoError(t, b.Reconfigure(edit(visits, "retention:", setting+"retention:")))
			assert.Equal(t, want, value(b, keys), key)
		}
	})
}

func TestQueriesSeeEachDeleteWhollyOrNotAtAll(t *testing.T) {
	b := testbed.New(t, withRollup)
	b.Load("visits", days(0, 6, 1000))
	b.Settle()
	ask(t, b, []string{"SELECT count(*) FROM visits", "SELECT count(*) FROM daily", "SELECT count(*) FROM (SELECT DISTINCT * FROM visits)"}, func(sql string, a *answer.Answer) {
		assert.Equal(t, 6000-1000*int64(a.AsOf.Batch-1), a.Rows.Columns[0].Int64(0), sql)
	}, func() {
		for d := range 5 {
			_, err := b.Daemon.Delete(t.Context(), "visits", api.Delete{Where: "t < '" + day(d+1).Format("2006-01-02") + "'"})
			require.NoError(t, err)
		}
	})
}
