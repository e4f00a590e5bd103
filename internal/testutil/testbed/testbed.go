// Package testbed runs a daemon inside a test, beside an oracle: a plain DuckDB that holds the same rows.
package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"
)

// Bed is an open daemon that does not serve: Load commits rows in ingest's place.
type Bed struct {
	*daemon.Daemon
	T      testing.TB
	Dir    string
	Config *config.Config
	Oracle *engine.DB
	// BatchRows is the most rows that Load commits at once.
	BatchRows int
}

// Dir returns a folder for one test, with a path short enough for a socket.
func Dir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "stratad") //nolint:usetesting // its paths are too long
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}

// Log shows warnings and errors with the test's output.
func Log(t testing.TB) *zap.Logger { return zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel)) }

// New opens a daemon with the given YAML, which needs no kafka or storage section.
func New(t testing.TB, yaml string) *Bed {
	oracle, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	b := &Bed{T: t, Dir: Dir(t), Oracle: oracle, BatchRows: 1 << 16}
	t.Cleanup(func() {
		b.Stop()
		oracle.Close()
	})
	b.Restart(yaml)
	return b
}

// Stop closes the daemon, if it is open.
func (b *Bed) Stop() {
	if b.Daemon != nil {
		require.NoError(b.T, b.Close())
		b.Daemon = nil
	}
}

// Parse reads YAML as the bed's configuration file.
func (b *Bed) Parse(yaml string) *config.Config {
	for key, value := range map[string]string{"kafka:": "{brokers: [never-dialled.invalid:9092]}", "storage:": "{min_free: 0}"} {
		if !strings.Contains("\n"+yaml, "\n"+key) {
			yaml += "\n" + key + " " + value
		}
	}
	c, err := config.Parse(filepath.Join(b.Dir, "stratad.yaml"), []byte(yaml))
	require.NoError(b.T, err)
	return c
}

// Restart opens the same data folder with other YAML, and waits for its synopses.
func (b *Bed) Restart(yaml string) {
	b.Stop()
	b.Config = b.Parse(yaml)
	var err error
	b.Daemon, err = daemon.Open(b.T.Context(), b.Config, Log(b.T))
	require.NoError(b.T, err)
	b.Settle()
}

// Table returns one of the daemon's tables.
func (b *Bed) Table(name string) *catalog.Table {
	entry := b.Catalog().Listing().Find([]string{name})
	require.NotNil(b.T, entry, "no table %s", name)
	return entry.Table
}

// Sample returns a sample as it was last published.
func (b *Bed) Sample(name string) *sample.View {
	m, _ := b.Table(name).Keeper.Snapshot().Member(name)
	view, ok := m.View.(*sample.View)
	require.True(b.T, ok, "%s is %s: %s", name, m.State, m.Reason)
	return view
}

// Load adds a query's rows, in its order, to a table and to the oracle. Columns are matched by name.
// Priorities are those that one partition's messages would get. Refills go on in the background: see Settle.
func (b *Bed) Load(table, query string) {
	ctx, t := b.T.Context(), b.Table(table)
	var columns []string
	for _, f := range t.Config.Schema() {
		columns = append(columns, ast.Ident(f.Name)+" "+f.Type.String())
	}
	name := ast.Ident(t.Config.Name)
	require.NoError(b.T, b.Oracle.Exec(ctx, fmt.Sprintf(`CREATE TABLE IF NOT EXISTS %[1]s (%[2]s);
		CREATE OR REPLACE TABLE "#new" (%[2]s); INSERT INTO "#new" BY NAME (%[3]s
		); INSERT INTO %[1]s BY NAME FROM "#new"`, name, strings.Join(columns, ", "), query)))
	require.NoError(b.T, b.Oracle.Stream(ctx, `FROM "#new"`, func(rows *row.Batch) error {
		all := row.Sequence(rows.Len())
		for from := 0; from < len(all); from += b.BatchRows {
			if err := b.commit(ctx, t, rows.Take(all[from:min(from+b.BatchRows, len(all))])); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (b *Bed) commit(ctx context.Context, t *catalog.Table, declared *row.Batch) error {
	at, rows := t.Keeper.Snapshot().Position, row.NewBatch(t.Config.Schema().Ingested())
	base, ok := t.Base.(basetable.Table)
	require.True(b.T, ok, "%s takes no commits", t.Config.Name)
	offsets, err := base.Offsets(ctx)
	if err != nil {
		return err
	}
	offset := basetable.Offset{Topic: t.Config.Topic, LeaderEpoch: basetable.NoLeaderEpoch}
	if i := slices.IndexFunc(offsets, func(o basetable.Offset) bool { return o.Partition == 0 }); i >= 0 {
		offset = offsets[i]
	}
	hidden := rows.Columns[copy(rows.Columns, declared.Columns):]
	priorities := ingest.NewPriorities(t.Config.Seed, offset.Topic, 0, 0)
	for range declared.Len() {
		row.Append(&hidden[0], priorities.Of(offset.Next, 0))
		row.Append(&hidden[1], offset.Partition)
		row.Append(&hidden[2], offset.Next)
		row.Append(&hidden[3], at.Time.UnixMicro())
		offset.Next++
	}
	at, err = base.Commit(ctx, basetable.Commit{After: at.Batch, Rows: rows, Offsets: []basetable.Offset{offset}})
	if err == nil {
		t.Keeper.Fold(ctx, at, rows)
	}
	return err
}

// Settle waits until no synopsis is building or refilling.
func (b *Bed) Settle() {
	for _, t := range b.Catalog().Listing().Tables {
		_, err := t.Keeper.Await(b.T.Context(), (*synopsis.Snapshot).Settled)
		require.NoError(b.T, err)
	}
}

// Run runs a maintenance job and waits for it.
func (b *Bed) Run(job string) {
	_, err := b.RunJob(b.T.Context(), job)
	require.NoError(b.T, err)
}

// Differences returns all that verify finds.
func (b *Bed) Differences() (differences []string) {
	verification, err := b.Verify(b.T.Context())
	require.NoError(b.T, err)
	for _, report := range verification.Reports {
		differences = append(differences, report.Differences...)
	}
	return differences
}

// Ask puts a statement to the router in a new session.
func (b *Bed) Ask(sql string) *answer.Answer {
	b.T.Helper()
	a, err := b.Router().Session().Execute(b.T.Context(), sql)
	require.NoError(b.T, err, sql)
	return a
}

// Truth puts a query, with none of stratad's own clauses, to the oracle.
func (b *Bed) Truth(ctx context.Context, sql string) *answer.Answer {
	b.T.Helper()
	outputs, err := b.Oracle.Describe(ctx, sql)
	require.NoError(b.T, err, sql)
	rows, err := b.Oracle.Query(ctx, engine.Readable(sql, outputs))
	require.NoError(b.T, err, sql)
	return &answer.Answer{Columns: outputs, Rows: rows, Exact: true, AllGroups: true}
}
