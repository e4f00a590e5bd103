package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

func open(t testing.TB) *DB {
	t.Helper()
	db, err := Open(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func query(t testing.TB, db *DB, sql string) *row.Batch {
	t.Helper()
	b, err := db.Query(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

const everyType = `SELECT i % 2 = 0 AS b, nullif(i, 7)::INT AS n, i::HUGEINT * 10000000000000000000 - 5 AS h, i / 3 AS f,
	(i / 7 - 9)::DECIMAL(10, 2) AS d, (i / 7 - 9)::DECIMAL(30, 5) AS wide, DATE '1969-12-01' + i::INT AS day,
	make_timestamp(i * 1000001) AS t, CASE WHEN i % 5 > 0 THEN repeat('é', i % 20) END AS s FROM range(5000) r(i)`

func TestBatchesPassThroughSQLAndCheckpointsUnchanged(t *testing.T) {
	db := open(t)
	encoded, err := query(t, db, everyType).Encode()
	if err != nil {
		t.Fatal(err)
	}
	b, err := row.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	in := NewInput(b.Schema, b, row.NewBatch(b.Schema), b)
	defer in.Release()
	got := query(t, db, fmt.Sprintf("SELECT (SELECT count(*) FROM %[1]s), (SELECT count(*) FROM (FROM %[1]s EXCEPT %[2]s))", in.SQL(), everyType))
	if rows, strangers := got.Columns[0].Int64(0), got.Columns[1].Int64(0); rows != 10000 || strangers != 0 {
		t.Errorf("%d rows, %d of them changed; want 10000 and 0", rows, strangers)
	}
}

func TestTextIsWhatSQLPrints(t *testing.T) {
	db := open(t)
	values := query(t, db, "SELECT * EXCLUDE (f) FROM ("+everyType+")")
	texts := query(t, db, "SELECT COLUMNS(* EXCLUDE (f))::VARCHAR FROM ("+everyType+")")
	for k := range values.Columns {
		for i := range values.Len() {
			if got, want := values.Columns[k].Text(i), texts.Columns[k].Text(i); got != want {
				t.Fatalf("%s, row %d: got %q, want %q", values.Schema[k].Name, i, got, want)
			}
		}
	}
}

func TestReadableGivesTextForOtherTypes(t *testing.T) {
	db := open(t)
	const sql = "SELECT 1 AS a, [1, 2] AS a, INTERVAL 2 DAY, NULL -- note"
	outputs, err := db.Describe(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	b := query(t, db, Readable(sql, outputs))
	if got := outputs[1].SQLType + " " + b.Columns[1].Text(0) + " " + b.Columns[2].Text(0); got != "INTEGER[] [1,2] 2 days" {
		t.Errorf("got %q", got)
	}
}

func TestStreamReportsALateFailure(t *testing.T) {
	err := open(t).Stream(t.Context(), "SELECT CASE WHEN i < 900000 THEN i ELSE error('late') END FROM range(1000000) r(i)",
		func(*row.Batch) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("got %v, want the failure", err)
	}
}

func TestCancelStopsAQueryAndSparesTheNext(t *testing.T) {
	db := open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := db.Query(ctx, "SELECT sum(hash(i)) FROM range(1000000000000) r(i)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the deadline", err)
	}
	query(t, db, "SELECT 1")
}

func TestZoneLastsForOneStatement(t *testing.T) {
	db := open(t)
	const sql = "SELECT hour(TIMESTAMPTZ '2026-01-01 00:00:00+00')"
	tokyo, err := db.Query(WithZone(t.Context(), "Asia/Tokyo"), sql)
	if err != nil {
		t.Fatal(err)
	}
	if there, here := tokyo.Columns[0].Int64(0), query(t, db, sql).Columns[0].Int64(0); there != 9 || here != 0 {
		t.Errorf("hours %d and %d, want 9 and 0", there, here)
	}
}

func TestFilesAreClosed(t *testing.T) {
	err := open(t).Exec(t.Context(), "COPY (SELECT 1) TO "+ast.Text(filepath.Join(t.TempDir(), "out.csv")))
	var refusal *Error
	if !errors.As(err, &refusal) || refusal.Class() != "Permission" {
		t.Errorf("got %v, want a permission error", err)
	}
}

func BenchmarkInputFilter(b *testing.B) {
	db := open(b)
	in := InputOf(query(b, db, "SELECT i::INT AS cell, hash(i) AS p, (hash(i) % 1000)::INT AS x, (i % 999)::VARCHAR AS s FROM range(300000) r(i)"))
	defer in.Release()
	for b.Loop() {
		query(b, db, "SELECT cell, p, x FROM "+in.SQL()+" WHERE x > 500")
	}
}

func BenchmarkTrivialQuery(b *testing.B) {
	db := open(b)
	for b.Loop() {
		query(b, db, "SELECT 1")
	}
}
