//go:build bench

package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// duckPeer is plain DuckDB with its default settings, in this process: it pays for no socket.
type duckPeer struct {
	s     *suite
	db    *engine.DB
	dir   string
	table string
}

func (s *suite) openDuck(setup ...string) *engine.DB {
	db, err := engine.Open(engine.Options{ReadFiles: true, Setup: setup})
	require.NoError(s, err)
	return db
}

// tenfold is the query of the rows that stratad is sent.
func (s *suite) tenfold(w work) string {
	var rounds []string
	for round := range 10 {
		rounds = append(rounds, "FROM "+w.source(s.rows/10, round))
	}
	return strings.Join(rounds, " UNION ALL ")
}

func (s *suite) duckDB() *duckPeer { return s.duckOf(s.flights()) }

// duckOf has a work's rows as peer.NAME.
func (s *suite) duckOf(w work) *duckPeer {
	if s.ducks[w.name] == nil {
		attach := func(dir string) string { return "ATTACH " + ast.Text(filepath.Join(dir, "peer.duckdb")) }
		create := "CREATE TABLE peer." + w.name + " AS " + s.tenfold(w)
		dir := s.prepared("duckdb-"+w.name, create, func(dir string) {
			s.openDuck(attach(dir), create, "CHECKPOINT peer").Close()
		})
		db := s.openDuck(attach(dir), "RESET GLOBAL scheduler_process_partial")
		s.ducks[w.name] = &duckPeer{s: s, db: db, dir: dir, table: "peer." + w.name}
		s.Cleanup(db.Close)
	}
	return s.ducks[w.name]
}

func (p *duckPeer) query(sql string) *row.Batch {
	rows, err := p.db.Query(p.s.Context(), sql)
	require.NoError(p.s, err, sql)
	return rows
}

func (p *duckPeer) time(q query) time.Duration {
	return typical(func(n int) time.Duration {
		started := time.Now()
		p.query(q.sql(p.table, n))
		return time.Since(started)
	})
}

// typical asks once to warm up, and then at least 3 times and for 0.3 s. It returns the median.
// Every engine gets the same literals, in the same order.
func typical(ask func(n int) time.Duration) time.Duration {
	ask(0)
	var took []time.Duration
	for started := time.Now(); len(took) < 3 || (time.Since(started) < 300*time.Millisecond && len(took) < 31); {
		took = append(took, ask(len(took)+1))
	}
	return percentile(took, 0.5)
}

// clickHousePeer is chdb in a Python process. It is timed there, and so pays for no socket either.
type clickHousePeer struct {
	s        *suite
	requests *json.Encoder
	replies  *json.Decoder
	close    func()
}

type clickHouseReply struct {
	Wall, CPU time.Duration
	Text      string
}

func (s *suite) openClickHouse(dir string) *clickHousePeer {
	command := exec.CommandContext(context.WithoutCancel(s.Context()), testbed.Tool(s, "python/bin/python"), "clickhouse.py", dir)
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	require.NoError(s, err)
	out, err := command.StdoutPipe()
	require.NoError(s, err)
	require.NoError(s, command.Start())
	return &clickHousePeer{s: s, requests: json.NewEncoder(in), replies: json.NewDecoder(out), close: func() {
		require.NoError(s, in.Close())
		require.NoError(s, command.Wait())
	}}
}

func (p *clickHousePeer) run(format, sql string) (reply clickHouseReply) {
	require.NoError(p.s, p.requests.Encode(struct{ SQL, Format string }{sql, format}))
	require.NoError(p.s, p.replies.Decode(&reply), sql)
	return reply
}

// chdb has the flights in time order, and again in the order that SAMPLE needs.
func (s *suite) chdb() *clickHousePeer {
	return s.clickHouseOf(s.flights(), "sampled",
		`CREATE TABLE peer.sampled ENGINE MergeTree ORDER BY key SAMPLE BY key
			AS SELECT *, intHash32(rowNumberInAllBlocks()) AS key FROM peer.flights`,
		"OPTIMIZE TABLE peer.sampled FINAL")
}

// clickHouseOf has a work's rows as peer.NAME, merged into one part, and what more statements make of them.
func (s *suite) clickHouseOf(w work, variant string, more ...string) *clickHousePeer {
	name := "clickhouse-" + w.name + "-" + variant
	if s.clickHouse[name] == nil {
		dir := s.prepared(name, w.clickHouse+s.tenfold(w)+strings.Join(more, ";"), func(dir string) {
			file, table := filepath.Join(s.TempDir(), "rows.parquet"), "peer."+w.name
			defer os.Remove(file)
			s.duckOf(w).query("COPY " + table + " TO " + ast.Text(file))
			p := s.openClickHouse(dir)
			defer p.close()
			for _, sql := range append([]string{
				"CREATE DATABASE peer", "CREATE TABLE " + table + " " + w.clickHouse + " SETTINGS old_parts_lifetime = 0",
				fmt.Sprintf("INSERT INTO %s SELECT * FROM file(%s)", table, ast.Text(file)), "OPTIMIZE TABLE " + table + " FINAL",
			}, more...) {
				p.run("TSV", sql)
			}
		})
		s.clickHouse[name] = s.openClickHouse(dir)
		s.Cleanup(s.clickHouse[name].close)
	}
	return s.clickHouse[name]
}

// clickHouseFrom returns the table to read for a fraction of the rows.
func clickHouseFrom(fraction float64) string {
	if fraction == 1 {
		return "peer.flights"
	}
	return fmt.Sprintf("peer.sampled SAMPLE %g", fraction)
}

func (p *clickHousePeer) time(q query, fraction float64) time.Duration {
	return typical(func(n int) time.Duration { return p.run("Native", q.sql(clickHouseFrom(fraction), n)).Wall })
}

// insertRate returns ClickHouse's rows per CPU-second from a JSON Lines file.
func (s *suite) insertRate(w work, rows int64) float64 {
	file, db := filepath.Join(s.TempDir(), "rows.jsonl"), s.openDuck()
	defer os.Remove(file)
	defer db.Close()
	require.NoError(s, db.Exec(s.Context(), "COPY "+w.source(rows, 0)+" TO "+ast.Text(file)))
	p := s.openClickHouse(s.TempDir())
	defer p.close()
	p.run("TSV", "CREATE TABLE inserted "+w.clickHouse)
	took := p.run("TSV", fmt.Sprintf("INSERT INTO inserted FROM INFILE %s FORMAT JSONEachRow", ast.Text(file))).CPU
	require.Equal(s, fmt.Sprintln(rows), p.run("TSV", "SELECT count() FROM inserted").Text)
	return float64(rows) / took.Seconds()
}
