package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lake is a table over all that is under a folder.
type lake struct {
	*testbed.Bed
	dir string
}

func newLake(t *testing.T, columns string) *lake {
	t.Parallel()
	dir := t.TempDir()
	return &lake{testbed.New(t, fmt.Sprintf("tables: [{name: t, files: [%q], columns: {%s}}]", dir+"/**", columns)), dir}
}

func (l *lake) path(name string) string {
	path := filepath.Join(l.dir, name)
	require.NoError(l.T, os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

func (l *lake) copy(name, query string) {
	require.NoError(l.T, l.Oracle.Exec(l.T.Context(), fmt.Sprintf("COPY (%s) TO %s", query, ast.Text(l.path(name)))))
}

func (l *lake) relation(hidden ...string) string {
	return l.Table("t").Base.Relation(l.Table("t").Keeper.Snapshot().Batch, hidden)
}

func (l *lake) lines(sql string) (lines []string) {
	b, err := l.BaseEngine().Query(engine.WithZone(l.T.Context(), "America/New_York"), sql)
	require.NoError(l.T, err)
	for i := range b.Len() {
		var cells []string
		for k := range b.Columns {
			cells = append(cells, b.Columns[k].Text(i))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines
}

// agrees compares the engine's own reading with the streamed one, which is what asking for _batch gives.
func (l *lake) agrees(direct bool) {
	l.T.Helper()
	l.Run("refresh")
	assert.Equal(l.T, direct, !strings.Contains(l.relation(), "stratad_source"), l.relation())
	for _, hidden := range [][]string{nil, {row.PriorityColumn, row.OffsetColumn, row.PartitionColumn}} {
		want := l.lines("SELECT * EXCLUDE (_batch) FROM " + l.relation(append(hidden, row.BatchColumn)...) + " ORDER BY ALL")
		require.NotEmpty(l.T, want)
		assert.Equal(l.T, want, l.lines("FROM "+l.relation(hidden...)+" ORDER BY ALL"))
	}
}

func TestTheEngineReadsParquetAsWeDo(t *testing.T) {
	l := newLake(t, `at: timestamp, x: double, n: int, price: "decimal(6,2)", ms: {type: timestamp, unit: ms}, note: string,
		city: {type: string, path: to.city}, twice: {type: bigint, expr: n * 2}`)
	for i, values := range [][2]string{
		{"TIMESTAMP '2026-01-01 23:30:00'", "1.5::DOUBLE"},
		{"TIMESTAMPTZ '2026-01-01 23:30:00Z'", "'NaN'::DOUBLE"},
		{"'infinity'::TIMESTAMPTZ", "0.1::FLOAT"},
		{"TIMESTAMP_NS '2026-01-01 23:30:00.0000009'", "'Infinity'::DOUBLE"},
		{"TIMESTAMP_NS '1969-01-01 23:30:00.0000009'", "7"},
		{"DATE '2026-01-01'", "'2.5'"},
		{"'2026-01-01T23:30:00-05:00'", "1.25::DECIMAL(4,2)"},
	} {
		l.copy(fmt.Sprintf("größe %d's.parquet", i), fmt.Sprintf(`SELECT %s AS "at", %s AS x, i::DOUBLE AS n,
			i / 4 AS price, 1767225600000 + i AS ms, i AS note, {city: 'Bonn'} AS "to" FROM range(3) t(i)`, values[0], values[1]))
	}
	l.copy("old.parquet", "SELECT 9::TINYINT AS N, 'a' AS filename, 5 AS file_row_number")
	l.agrees(true)
	l.copy("[1].parquet", "SELECT 1 AS n")
	l.copy("json.parquet", "SELECT [TIMESTAMPTZ '2026-01-01 00:00:00Z'] AS note")
	l.agrees(false)
}

func TestTheEngineReadsCSVOnlyWhereItAgrees(t *testing.T) {
	l := newLake(t, "day: date, amount: double, name: string")
	write := func(name, text string) { require.NoError(t, os.WriteFile(l.path(name), []byte(text), 0o600)) }
	write("a.csv", "day,amount,name\n2026-01-31,1.5,\"a, \"\"b\"\"\"\n,NA,\n")
	write("b.csv", "name;day;amount\r\n x ;31.01.2026;1.250,50\r\ny;01.02.2026;1.200\r\n")
	l.copy("c.csv.gz", "SELECT DATE '2026-01-01' AS day, 2 AS amount, 'z' AS name")
	l.agrees(true)
	assert.Equal(t, []string{"NULL"}, testbed.Lines(l.Ask("SELECT DISTINCT TRY_CAST(name AS INT) FROM t")))
	write("d.csv", "day,amount,name\n2026-01-31,(5),a\n")
	write("e.csv", "day,amount,name\n2026-01-31,1,a\n,,\nday,amount,name\n2026-01-31,2,a\n")
	l.agrees(false)
}

func TestAnExprDoesNotGoByTheSessionsZone(t *testing.T) {
	l := newLake(t, "n: bigint, at: {type: timestamp, expr: to_timestamp(n)}")
	l.copy("a.parquet", "SELECT 0 AS n")
	l.agrees(false)
	assert.Equal(t, []string{"0 | 1970-01-01 00:00:00"}, l.lines("FROM "+l.relation()))
}

// spoil overwrites a file's bytes and keeps its size and time, so that only reading them shows it.
func (l *lake) spoil(name string, from, to func(size int64) int64) {
	info, err := os.Stat(l.path(name))
	require.NoError(l.T, err)
	data, err := os.ReadFile(l.path(name))
	require.NoError(l.T, err)
	clear(data[from(info.Size()):to(info.Size())])
	require.NoError(l.T, os.WriteFile(l.path(name), data, 0o600))
	require.NoError(l.T, os.Chtimes(l.path(name), info.ModTime(), info.ModTime()))
}

func TestAFilterSkipsFolders(t *testing.T) {
	l := newLake(t, "n: int, year: int, city: string")
	for i, folder := range []string{"year=2024/city=A", "year=2025/city=A", "Year=2026/city=S%C3%A3o", "year=NULL/city=B"} {
		l.copy(folder+"/a.parquet", fmt.Sprint("SELECT ", i, " AS n"))
	}
	l.copy("year=2024/city=A/own.parquet", "SELECT 9 AS n, 2026 AS year")
	l.agrees(true)
	assert.Contains(t, l.relation(), "substr(")
	l.spoil("year=2025/city=A/a.parquet", func(int64) int64 { return 0 }, func(size int64) int64 { return size })
	assert.Equal(t, []string{"2 | São", "9 | A"}, testbed.Lines(l.Ask("SELECT n, city FROM t WHERE year > 2025 ORDER BY 1")))
	_, err := l.Router().Session().Execute(t.Context(), "SELECT n FROM t")
	require.Error(t, err)
}

func TestAFilterSkipsRowGroups(t *testing.T) {
	const at = "(TIMESTAMP '2026-01-01' + to_minutes(i))"
	for column, value := range map[string]string{
		"timestamp": at, "{type: timestamp}": at + "::TIMESTAMPTZ", `"timestamp"`: at + "::TIMESTAMP_NS",
		"{type: timestamp, unit: s}": "epoch_ms" + at + " // 1000", "{type: timestamp, unit: ms}": "epoch_ms" + at,
	} {
		t.Run(value, func(t *testing.T) {
			l := newLake(t, "n: int, ts: "+column)
			require.NoError(t, l.Oracle.Exec(t.Context(), fmt.Sprintf(
				"COPY (SELECT %s AS ts, 1 AS n FROM range(40000) t(i)) TO %s (ROW_GROUP_SIZE 4096)", value, ast.Text(l.path("a.parquet")))))
			l.Run("refresh")
			l.spoil("a.parquet", func(size int64) int64 { return size / 2 }, func(size int64) int64 { return size * 3 / 4 })
			assert.Equal(t, []string{"1440"},
				testbed.Lines(l.Ask("SELECT count(DISTINCT ts) FROM t WHERE ts >= '2026-01-02' AND ts < '2026-01-03'")))
			_, err := l.Router().Session().Execute(t.Context(), "SELECT count(DISTINCT ts) FROM t")
			require.Error(t, err)
		})
	}
}

func TestAScanSeesItsSnapshotsFilesOrFails(t *testing.T) {
	l := newLake(t, "n: int")
	l.copy("a.parquet", "SELECT 1 AS n")
	l.Run("refresh")
	first := "SELECT sum(n) FROM " + l.relation()
	l.copy("b.parquet", "SELECT 2 AS n")
	l.Run("refresh")
	assert.Equal(t, []string{"1"}, l.lines(first))

	l.copy("a.parquet", "SELECT range::INT AS n FROM range(100000)")
	_, err := l.BaseEngine().Query(t.Context(), first)
	require.ErrorIs(t, err, basetable.ErrChanged)
	err = l.BaseEngine().Stream(t.Context(), "FROM "+l.relation(), func(*row.Batch) error { return assert.AnError })
	require.ErrorIs(t, err, basetable.ErrChanged)
	l.Run("refresh")
	_, err = l.BaseEngine().Query(t.Context(), first)
	require.ErrorIs(t, err, basetable.ErrChanged)
}

func TestTheEngineIsOpenToTheTablesFilesAlone(t *testing.T) {
	l := newLake(t, "n: int")
	l.copy("a.parquet", "SELECT 1 AS n")
	l.copy("_beside.parquet", "SELECT 2 AS n")
	l.agrees(true)
	_, err := l.BaseEngine().Query(t.Context(), "FROM "+ast.Text(l.path("_beside.parquet")))
	require.ErrorContains(t, err, "Permission Error")
	_, err = l.Router().Session().Execute(t.Context(), "FROM "+ast.Text(l.path("a.parquet")))
	require.Error(t, err)
}
