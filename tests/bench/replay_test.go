//go:build bench

package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/require"
)

// peerKind is an engine that is timed.
type peerKind int

const (
	ours peerKind = iota
	plainDuckDB
	plainClickHouse
	projected
	peerKinds
)

// asking is one query put to stratad, to be put to the peers later, when they do not share the cores.
type asking struct {
	query
	n    int
	rows [][][]byte
	took [peerKinds]time.Duration
	// pause is the rest that stratad had before it, and that the peers get. An idle machine is slower to start.
	pause time.Duration
	// These come from the query log.
	route, reason string
	batch         int64
	// off is true if a value was further than the error from DuckDB's.
	off bool
}

func (q query) aggregates() bool { return strings.Contains(q.items, "(") }

const outOfMemory, refused = "53200", "refused"

func (d *server) put(q query, n int) asking {
	a := asking{query: q, n: n}
	sql, started := q.sql(d.work.name, n), time.Now()
	results, err := d.conn.Exec(d.s.Context(), sql).ReadAll()
	a.took[ours] = time.Since(started)
	// The scan for a median of very many rows needs more than the default memory. That is reported.
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok && reported.Code == outOfMemory {
		a.route = refused
		return a
	}
	require.NoError(d.s, err, sql)
	a.rows = results[0].Rows
	return a
}

// annotate fills in what the query log says of the latest askings.
func (d *server) annotate(askings []asking) {
	logged, _ := d.s.ask(d.conn, fmt.Sprintf(`SELECT sql, route, reason, as_of_batch FROM stratad.queries
		WHERE sql LIKE 'SELECT %% FROM %s%%' ORDER BY id DESC LIMIT %d`, d.work.name, len(askings)))
	slices.Reverse(logged)
	for i, entry := range logged {
		a := &askings[i]
		require.Equal(d.s, strings.TrimSpace(a.sql(d.work.name, a.n)), strings.TrimSpace(string(entry[0])))
		if a.route != refused {
			a.route, a.reason, a.batch = string(entry[1]), string(entry[2]), int64(number(d.s, string(entry[3])))
		}
	}
}

// arrival is some of a batch's messages.
type arrival struct {
	batch    int64
	messages [][]byte
}

// arrivals returns in which batches the lots that were paced have been stored, in order. They follow a batch.
func (d *server) arrivals(lots [][][]byte, after []byte) (arrivals []arrival) {
	var sent [devbroker.Partitions][][]byte
	for i := range d.feed.lots {
		sent[i%len(sent)] = append(sent[i%len(sent)], lots[i%len(lots)]...)
	}
	ranges, _ := d.s.ask(d.conn, fmt.Sprintf(`SELECT _batch, _partition, min(_offset), max(_offset) + 1 FROM %s
		WHERE _batch > %s GROUP BY 1, 2 ORDER BY 1`, d.work.name, after))
	for _, r := range ranges {
		at := func(column int) int64 { return int64(number(d.s, string(r[column]))) }
		arrivals = append(arrivals, arrival{at(0), sent[at(1)][at(2):at(3)]})
	}
	return arrivals
}

// growingPeer is DuckDB on a copy of its table.
func (s *suite) growingPeer(w work) *duckPeer {
	file := filepath.Join(s.copyOf(s.duckOf(w).dir), "peer.duckdb")
	db := s.openDuck("ATTACH "+ast.Text(file), "RESET GLOBAL scheduler_process_partial")
	return &duckPeer{s: s, db: db, table: "peer." + w.name}
}

func (p *duckPeer) insert(messages [][]byte) {
	var shape []string
	for _, f := range p.query("FROM " + p.table + " LIMIT 0").Schema {
		shape = append(shape, fmt.Sprintf("%q: %q", f.Name, f.Type))
	}
	var lines strings.Builder
	for _, m := range messages {
		lines.Write(append(slices.Clip(m), '\n'))
	}
	require.NoError(p.s, p.db.Exec(p.s.Context(), fmt.Sprintf(
		"INSERT INTO %s SELECT unnest(from_json(line, '{%s}')) FROM unnest(string_split(%s, chr(10))) AS t(line) WHERE line <> ''",
		p.table, strings.Join(shape, ", "), ast.Text(lines.String()))))
}

// replay times DuckDB on a query, and holds our answer to the promise. Wrong groups or rows fail the run.
func (p *duckPeer) replay(a *asking) {
	time.Sleep(a.pause)
	started := time.Now()
	truth := p.query(a.sql(p.table, a.n))
	a.took[plainDuckDB] = time.Since(started)
	switch {
	case a.route == refused:
	case a.aggregates():
		a.off = p.worstError(a.query, a.n, a.rows, truth) > defaultError
	default:
		p.checkTopRows(a)
	}
}

var limitClause = regexp.MustCompile(`LIMIT \d+$`)

// checkTopRows allows for ties. The last column is the one that orders the rows.
func (p *duckPeer) checkTopRows(a *asking) {
	sql := a.sql(p.table, a.n)
	top := p.query(sql)
	require.Len(p.s, a.rows, top.Len(), sql)
	more, unused := p.query(limitClause.ReplaceAllString(sql, "LIMIT 1000")), map[string]int{}
	last := len(top.Columns) - 1
	for i := range more.Len() {
		var cells []string
		for _, c := range more.Columns[:last] {
			cells = append(cells, c.Text(i))
		}
		unused[fmt.Sprint(cells, number(p.s, more.Columns[last].Text(i)))]++
	}
	for i, r := range a.rows {
		var cells []string
		for _, cell := range r[:last] {
			cells = append(cells, string(cell))
		}
		value := number(p.s, string(r[last]))
		require.InDelta(p.s, number(p.s, top.Columns[last].Text(i)), value, 0, sql)
		require.Positive(p.s, unused[fmt.Sprint(cells, value)], "%s: the table has no such row as %v", sql, cells)
		unused[fmt.Sprint(cells, value)]--
	}
}

// timeClickHouse has a table that is merged and at rest.
func (s *suite) timeClickHouse(w work, askings []asking) {
	if !*clickHouseFlag {
		return
	}
	peer := s.clickHouseOf(w, "plain")
	peer.run("Native", "SELECT * FROM peer."+w.name+" WHERE NOT ignore(*) FORMAT Null")
	for i, a := range askings {
		time.Sleep(a.pause)
		askings[i].took[plainClickHouse] = peer.run("Native", a.sql("peer."+w.name, a.n)).Wall
	}
}

func timesOf(askings []asking, engine peerKind) (times []time.Duration) {
	for _, a := range askings {
		times = append(times, a.took[engine])
	}
	return times
}

func total(times []time.Duration) (sum time.Duration) {
	for _, t := range times {
		sum += t
	}
	return sum
}

// against reports our speed against a peer's, by geometric mean and in total time.
func (s *suite) against(what string, askings []asking, peer peerKind) {
	own, other := timesOf(askings, ours), timesOf(askings, peer)
	o, p := geometricMean(own), geometricMean(other)
	s.measures.add(what+": geometric mean", versus(ms(o), ms(p)), times(ratio(p, o)), "", "")
	o, p = total(own), total(other)
	s.measures.add("The same in total time", versus(ms(o), ms(p)), times(ratio(p, o)), "", "")
}

// compared reports the speed of the timed askings, and how all were answered.
func (s *suite) compared(what string, timed, all []asking) {
	s.against(what+", against DuckDB", timed, plainDuckDB)
	if *clickHouseFlag {
		s.against("The same against ClickHouse", timed, plainClickHouse)
	}
	routes, off, refusals := map[string]int{}, 0, 0
	for _, a := range timed {
		routes[a.route]++
	}
	for _, a := range all {
		if a.off {
			off++
		}
		if a.route == refused {
			refusals++
		}
	}
	if refusals > 0 {
		s.measures.add("Queries refused for memory", fmt.Sprint(routes[refused], " of them timed"),
			fmt.Sprintf("%d of %d", refusals, len(all)), "0 timed", verdicts[routes[refused] == 0])
	}
	s.measures.add("Answers with a value off by over 10%", "the timed ones came from "+strings.Trim(strings.TrimPrefix(fmt.Sprint(routes), "map"), "[]"),
		fmt.Sprintf("%d of %d", off, len(all)), "", "")
}

// keepAskings writes each query with its route and times to a file in -dir, for whoever tunes.
func (s *suite) keepAskings(name string, w work, askings []asking) {
	var lines strings.Builder
	for _, a := range askings {
		fmt.Fprintf(&lines, "%s\t%s\t%s\t%s\t%s\n", a.route, ms(a.took[ours]), ms(a.took[plainDuckDB]), a.sql(w.name, a.n), a.reason)
	}
	require.NoError(s, os.WriteFile(filepath.Join(*dirFlag, name+".tsv"), []byte(lines.String()), 0o600))
}
