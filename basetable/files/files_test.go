package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// folder is a table of files, beside an oracle that reads the same ones.
type folder struct {
	*testbed.Bed
	dir, yaml string
}

func newFolder(t *testing.T) *folder {
	t.Parallel()
	dir := t.TempDir()
	yaml := fmt.Sprintf(`
tables: [{name: trips, files: [%q], sample_key: [id], columns: {id: bigint, zone: string, fare: double, day: date}}]
samples: [{name: by_zone, table: trips, qcs: [zone], fraction: 0.1, measures: [fare], min_rows: 0}]
rollups: [{name: daily, table: trips, group_by: [day], totals: [fare]}]`, dir+"/*.parquet")
	return &folder{Bed: testbed.New(t, yaml), dir: dir, yaml: yaml}
}

func (f *folder) write(name string, from, to int) {
	require.NoError(f.T, f.Oracle.Exec(f.T.Context(), fmt.Sprintf(`COPY (SELECT i AS id, 'a zone with a long name ' || i %% 5 AS zone,
		nullif(hash(i) %% 100, 0)::DOUBLE AS fare, DATE '2026-01-01' + (i %% 7)::INT AS day FROM range(%d, %d) t(i)) TO %s;
		CREATE OR REPLACE VIEW trips AS FROM read_parquet(%s)`, from, to, ast.Text(filepath.Join(f.dir, name)), ast.Text(f.dir+"/[a-z]*.parquet"))))
}

func (f *folder) agrees(kind answer.Kind, sql string) *answer.Answer {
	f.T.Helper()
	a := f.Ask(sql)
	assert.Equal(f.T, kind, a.Route.Kind, a.Route.Reason)
	require.NoError(f.T, testbed.Compare(a, f.Truth(f.T.Context(), sql), 2.5), sql)
	return a
}

const scan = "SELECT id % 3 AS k, count(DISTINCT id), max(zone), sum(fare) FROM trips GROUP BY 1"

func (f *folder) everyRouteAgrees() {
	f.T.Helper()
	f.Settle()
	f.agrees(answer.Totals, "SELECT zone, count(*), max(fare) FROM trips GROUP BY 1")
	f.agrees(answer.Rollup, "SELECT day, sum(fare) FROM trips GROUP BY 1")
	f.agrees(answer.Sample, "SELECT avg(fare) FROM trips WHERE id % 2 = 0")
	f.agrees(answer.Base, scan)
	assert.Empty(f.T, f.Differences())
}

func (f *folder) sampled() []string {
	f.Settle()
	return testbed.Lines(f.Ask("SELECT id FROM stored.by_zone ORDER BY 1"))
}

func TestEveryRouteFollowsTheFiles(t *testing.T) {
	f := newFolder(t)
	assert.Contains(t, f.Status().Tables[0].Reason, "no file matches")
	f.write("a.parquet", 0, 8000)
	f.write("_unfinished.parquet", 0, 10)
	f.Run("refresh")
	f.everyRouteAgrees()
	first := f.Table("trips").Keeper.Snapshot().Position

	f.write("b.parquet", 8000, 12000)
	assert.Equal(t, []string{"8000"}, testbed.Lines(f.Ask("SELECT count(DISTINCT id) FROM trips")), "a new file waits for a refresh")
	f.Run("refresh")
	f.everyRouteAgrees()
	assert.Equal(t, first.Generation, f.Table("trips").Keeper.Snapshot().Generation, "a new file is folded in")

	f.write("a.parquet", 20000, 29000)
	f.Run("refresh")
	f.everyRouteAgrees()
	require.NoError(t, os.Remove(filepath.Join(f.dir, "b.parquet")))
	f.Run("refresh")
	f.everyRouteAgrees()
	assert.Empty(t, testbed.Lines(f.Ask("FROM stratad.partitions")))
	_, err := f.Pause(t.Context(), "trips")
	assert.ErrorContains(t, err, "external table")
}

func TestAQueryThatFindsAFileChangedRefreshes(t *testing.T) {
	f := newFolder(t)
	f.write("a.parquet", 0, 8000)
	f.Run("refresh")
	f.everyRouteAgrees()
	f.write("a.parquet", 100, 9000)
	f.Run("audit") // it has no truth left to check against, which is no failure
	assert.EqualValues(t, 8900, f.agrees(answer.Base, scan).AsOf.Rows)
	f.everyRouteAgrees()
}

func TestARestartKeepsTheSampleAndSeesChanges(t *testing.T) {
	f := newFolder(t)
	f.write("a.parquet", 0, 8000)
	f.Run("refresh")
	f.Run("resample")
	sampled, at := f.sampled(), f.Table("trips").Keeper.Snapshot().Position
	require.Len(t, sampled, 800)
	f.Restart(f.yaml)
	assert.Equal(t, sampled, f.sampled())
	assert.Equal(t, at, f.Table("trips").Keeper.Snapshot().Position)

	f.Stop()
	require.NoError(t, os.RemoveAll(f.Config.DataDir))
	f.Restart(f.yaml)
	assert.Equal(t, sampled, f.sampled(), "the same files and seed give the same sample")

	f.Stop()
	f.write("a.parquet", 500, 9000)
	f.Restart(f.yaml)
	f.everyRouteAgrees()
}

func TestABadFileLeavesTheTableAsItWas(t *testing.T) {
	f := newFolder(t)
	f.write("a.parquet", 0, 8000)
	f.Run("refresh")
	bad := filepath.Join(f.dir, "0.parquet")
	require.NoError(t, os.WriteFile(bad, []byte("PAR1 and then it was cut off"), 0o600))
	_, err := f.RunJob(t.Context(), "refresh")
	require.ErrorContains(t, err, bad)
	assert.Equal(t, "stopped", f.Status().Tables[0].State)
	f.everyRouteAgrees()

	// With nothing to fall back on, it must not pass for an empty table.
	f.Stop()
	require.NoError(t, os.RemoveAll(f.Config.DataDir))
	f.Restart(f.yaml)
	_, err = f.Router().Session().Execute(t.Context(), "SELECT count(*) FROM trips")
	require.ErrorContains(t, err, bad)

	require.NoError(t, os.Remove(bad))
	f.Run("refresh")
	assert.Equal(t, "running", f.Status().Tables[0].State)
	f.everyRouteAgrees()
}

func TestAColumnThatAnOlderFileLacksIsNULL(t *testing.T) {
	f := newFolder(t)
	f.write("b.parquet", 0, 10)
	older := "COPY (SELECT 100 AS id, 'old' AS zone, DATE '2025-01-01' AS day) TO " + ast.Text(f.dir+"/a.parquet")
	require.NoError(t, f.Oracle.Exec(t.Context(), older))
	f.Run("refresh")
	assert.Equal(t, []string{"100 | old | NULL | 2025-01-01"}, testbed.Lines(f.Ask("FROM trips WHERE id > 10")))
	assert.Equal(t, []string{"NULL"}, testbed.Lines(f.Ask("SELECT fare FROM trips LIMIT 1")))
	assert.Equal(t, "running", f.Status().Tables[0].State)
	assert.Contains(t, f.Status().Tables[0].Reason, "a.parquet: it has no fare, which is NULL")
}

func TestSAMPLEGoesByTheKey(t *testing.T) {
	f := newFolder(t)
	f.write("a.parquet", 0, 8000)
	f.Run("refresh")
	assert.Equal(t, testbed.Lines(f.Truth(t.Context(), "SELECT count(*), sum(id) FROM trips WHERE sipHash64(id) < 1::UBIGINT << 62")),
		testbed.Lines(f.Ask("SELECT count(*), sum(id) FROM trips SAMPLE 1/4")))
}

func TestSQLStaysClosedToFiles(t *testing.T) {
	f := newFolder(t)
	f.write("a.parquet", 0, 10)
	f.Run("refresh")
	for _, from := range []string{"stratad_source(1, 1)", "read_parquet(" + ast.Text(f.dir+"/a.parquet") + ")"} {
		_, err := f.Router().Session().Execute(t.Context(), "FROM "+from)
		require.Error(t, err)
		assert.Equal(t, answer.NotAllowed, answer.Classify(err).Code)
	}
}

func TestS3HasNoDefaultEndpoint(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL", "")
	t.Setenv("AWS_ENDPOINT_URL_S3", "")
	b := testbed.New(t, `tables: [{name: t, files: ["s3://bucket/*.csv"], columns: {x: int}}]`)
	assert.Contains(t, b.Status().Tables[0].Reason, "no endpoint is named")
}
