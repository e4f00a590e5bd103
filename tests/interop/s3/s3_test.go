//go:build interop

package s3_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func yaml(s3 string) string {
	return `
tables: [{name: trips, files: ["s3://lake/trips/**/*"], s3: {` + s3 + `}, columns: {id: bigint, zone: string, fare: double, note: string}}]
samples: [{name: by_zone, table: trips, qcs: [zone], fraction: 0.05, measures: [fare], min_rows: 0}]
`
}

func rows(from, to int) string {
	return fmt.Sprintf("SELECT i AS id, 'z' || i %% 5 AS zone, (hash(i) %% 100)::DOUBLE AS fare, md5(i::VARCHAR) || md5((-i)::VARCHAR) AS note FROM range(%d, %d) t(i)", from, to)
}

// put stores rows as an object, in the format that its key tells, and returns its size.
func (s *store) put(t *testing.T, db *engine.DB, key, rows string) int64 {
	path := filepath.Join(t.TempDir(), filepath.Base(key))
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY (%s) TO %s", rows, ast.Text(path))))
	info, err := s.FPutObject(t.Context(), bucket, key, path, minio.PutObjectOptions{})
	require.NoError(t, err)
	return info.Size
}

func TestTablesOnS3(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("LAKE_SECRET", secretKey)
	s := startStore(t)
	t.Run("the schedule finds new objects with the environment's keys", s.testSchedule)
	t.Run("every route follows the objects", s.testRoutes)
}

func (s *store) testRoutes(t *testing.T) {
	endpoint := fmt.Sprintf("endpoint: %q", s.endpoint)
	keys := endpoint + ", access_key_id: tester, secret_access_key_env: LAKE_SECRET"
	b := testbed.New(t, yaml(keys))
	agrees := func(truth string) {
		t.Helper()
		require.NoError(t, b.Oracle.Exec(t.Context(), "CREATE OR REPLACE VIEW trips AS "+truth))
		for _, q := range []struct {
			kind answer.Kind
			sql  string
		}{
			{answer.Base, "SELECT id % 3, count(DISTINCT id), max(note), sum(fare) FROM trips GROUP BY 1"},
			{answer.Totals, "SELECT zone, count(*), sum(fare) FROM trips GROUP BY 1"},
			{answer.Sample, "SELECT avg(fare) FROM trips WHERE id % 2 = 0"},
		} {
			b.Settle()
			a := b.Ask(q.sql)
			assert.Equal(t, q.kind, a.Route.Kind, a.Route.Reason)
			require.NoError(t, testbed.Compare(a, b.Truth(t.Context(), q.sql), 2.5), q.sql)
		}
		assert.Empty(t, b.Differences())
	}

	size := s.put(t, b.Oracle, "trips/a.parquet", rows(0, 150000))
	b.Run("refresh")
	agrees(rows(0, 150000))

	// The sample asks nothing of S3, and a scan only for its columns.
	requests, bytes := s.requests.Load(), s.bytes.Load()
	b.Ask("SELECT avg(fare) FROM trips WHERE id % 3 = 0")
	assert.Equal(t, requests, s.requests.Load())
	b.Ask("SELECT count(DISTINCT fare) FROM trips")
	assert.Less(t, s.bytes.Load()-bytes, size/10)
	t.Logf("one column took %d of the object's %d bytes", s.bytes.Load()-bytes, size)

	s.put(t, b.Oracle, "trips/late rows/b+c.csv.gz", rows(150000, 160000))
	b.Run("refresh")
	agrees(rows(0, 160000))
	// With no refresh, a query finds these changes by itself.
	s.put(t, b.Oracle, "trips/a.parquet", rows(140000, 150000))
	agrees(rows(140000, 160000))
	require.NoError(t, s.RemoveObject(t.Context(), bucket, "trips/a.parquet", minio.RemoveObjectOptions{}))
	agrees(rows(150000, 160000))

	// Keys in a file that nothing names are not used.
	home := t.TempDir()
	t.Setenv("HOME", home)
	require.NoError(t, os.Mkdir(home+"/.aws", 0o700))
	require.NoError(t, os.WriteFile(home+"/.aws/credentials", []byte("[default]\naws_access_key_id = tester\naws_secret_access_key = "+secretKey+"\n"), 0o600))
	t.Setenv("WRONG_SECRET", "not-the-secret")
	for s3, want := range map[string]string{
		endpoint: "S3 refused (AccessDenied)", strings.Replace(keys, "LAKE", "WRONG", 1): "S3 refused (SignatureDoesNotMatch)",
	} {
		b.Restart(yaml(s3))
		status := b.Status().Tables[0]
		assert.Equal(t, "stopped", status.State)
		assert.Contains(t, status.Reason, want)
		assert.NotContains(t, status.Reason, "not-the-secret")
		assert.Equal(t, []string{"10000"}, testbed.Lines(b.Ask("SELECT count(*) FROM trips")), "the sample goes on answering")
	}
}

func (s *store) testSchedule(t *testing.T) {
	db, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer db.Close()
	s.put(t, db, "trips/a.parquet", rows(0, 1000))
	d := testbed.NewProcess(t, yaml("")+"router: {http: $HTTP}\nstorage: {min_free: 0}\nschedule: {refresh: '@every 1s'}")
	d.Start("AWS_ENDPOINT_URL_S3="+s.endpoint, "AWS_ACCESS_KEY_ID="+accessKey, "AWS_SECRET_ACCESS_KEY="+secretKey, "AWS_SESSION_TOKEN=")
	d.AwaitStatus("the first object", func(s api.Status) bool { return s.Samples[0].AsOfRows == 1000 })
	s.put(t, db, "trips/b.csv", rows(1000, 1500))
	d.AwaitStatus("the second", func(s api.Status) bool { return s.Samples[0].AsOfRows == 1500 })
	stdout, stderr, exit := d.Command("verify")
	assert.Zero(t, exit, stdout+stderr)
	for _, key := range []string{"trips/a.parquet", "trips/b.csv"} {
		require.NoError(t, s.RemoveObject(t.Context(), bucket, key, minio.RemoveObjectOptions{}))
	}
	d.AwaitStatus("both to go", func(s api.Status) bool { return s.Tables[0].Rows == 0 })
	d.Stop()
}
