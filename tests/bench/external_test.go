//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// fileLayout is one way to keep the events in files.
type fileLayout struct {
	name string
	// rows is a query of the events that are kept, and options are for COPY.
	rows, options string
	// pattern matches the files, and column is one that the layout adds.
	pattern, column string
	// day is a filter for the day $DAY.
	day string
}

const byTime = "time >= TIMESTAMP '$DAY' AND time < TIMESTAMP '$DAY' + INTERVAL 1 DAY"

var fileLayouts = []fileLayout{
	{"one", "FROM events", "FORMAT parquet", "", "", byTime},
	{"zoned", "SELECT * REPLACE (make_timestamptz(epoch_us(time)) AS time) FROM events", "FORMAT parquet", "", "", byTime},
	{
		"folders", "SELECT *, time::DATE AS day FROM events", "FORMAT parquet, PARTITION_BY day",
		"/*/*.parquet", "day: date, ", "day = DATE '$DAY'",
	},
	{"text", "FROM events WHERE hash(time) % 10 = 0", "FORMAT csv", "", "", ""},
}

// Their answers are whole numbers and text, which compare to the letter.
var fileQueries = [][2]string{
	{"One column", "SELECT sum(bytes)::BIGINT FROM $T WHERE bytes % 100 > $N"},
	{"By country", "SELECT country, count(*), round(avg(latency))::INT FROM $T WHERE shard > $N GROUP BY 1 ORDER BY 1"},
	{"Five columns", `SELECT endpoint, status, max(user_id), floor(max(amount))::BIGINT FROM $T
		WHERE device > $N GROUP BY 1, 2 ORDER BY 1, 2`},
	{"One day", "SELECT country, count(*), max(bytes) FROM $T WHERE $ONEDAY GROUP BY 1 ORDER BY 1"},
}

// writeFiles spreads the events over 100 days, and returns the pattern of their files.
func (s *suite) writeFiles(l fileLayout) string {
	name := map[bool]string{true: "events.csv", false: "events.parquet"}[l.name == "text"]
	rows := fmt.Sprintf(`WITH events AS (SELECT * REPLACE (TIMESTAMP '2026-01-01' +
		to_milliseconds(epoch_ms(time - TIMESTAMP '2026-01-01') // 20 * %d) AS time) FROM %s) %s`,
		100*24*time.Hour.Milliseconds()/s.rows, events.source(s.rows, 0), l.rows)
	dir := s.prepared("files-"+l.name, rows+l.options, func(dir string) {
		s.openDuck(fmt.Sprintf("COPY (%s) TO %s (%s)", rows, ast.Text(filepath.Join(dir, name)), l.options)).Close()
	})
	return filepath.Join(dir, name) + l.pattern
}

// externalScans sets scans of external tables beside DuckDB's own of the same files.
func (s *suite) externalScans() {
	t := s.detail("Scans of files", "Files", "Query", "stratad", "DuckDB", "Ratio")
	peer := &duckPeer{s: s, db: s.openDuck("RESET GLOBAL scheduler_process_partial", "RESET GLOBAL disabled_optimizers")}
	defer peer.db.Close()
	for _, l := range fileLayouts {
		pattern := s.writeFiles(l)
		d := s.serveFiles(l, pattern)
		worst, figures := 0.0, ""
		for _, q := range fileQueries {
			if l.day == "" && strings.Contains(q[1], "$ONEDAY") {
				continue
			}
			ours, theirs := d.timeBeside(peer, strings.ReplaceAll(q[1], "$ONEDAY", l.day), pattern)
			t.add(l.name, q[0], ms(ours), ms(theirs), times(ratio(ours, theirs)))
			if ratio(ours, theirs) > worst {
				worst, figures = ratio(ours, theirs), q[0]+": "+versus(ms(ours), ms(theirs))
			}
		}
		if l.day != "" {
			s.atMost(1.3, worst, "The worst scan of Parquet files ("+l.name+") against DuckDB", figures)
		}
		t.add(l.name, "The first refresh and a sample", ms(d.startup), "", "")
		require.NoError(s, d.conn.Close(s.Context()))
		d.Stop()
	}
}

func (s *suite) serveFiles(l fileLayout, pattern string) *server {
	columns := "{" + l.column + strings.Join(strings.Fields(events.columns), " ")[1:]
	d := &server{s: s, Process: testbed.NewProcess(s, fmt.Sprintf(`
router: {http: $HTTP, socket: .s.PGSQL.5433}
data_dir: data
auto: off
tables: [{name: events, files: [%q], columns: %s}]
samples: [{name: by_method, table: events, qcs: [method], fraction: 0.01}]`, pattern, columns))}
	testbed.Binary(s)
	started := time.Now()
	d.Start()
	_, err := d.RunJob(s.Context(), "refresh")
	require.NoError(s, err)
	d.settle()
	d.startup, d.conn = time.Since(started), s.connect(d.Dir)
	return d
}

// timeBeside asks the two in turn, so that both meet the same load, and checks every answer.
func (d *server) timeBeside(peer *duckPeer, sql, pattern string) (ours, theirs time.Duration) {
	var ourTimes, theirTimes []time.Duration
	for n, started := 0, time.Now(); n < 6 || (n < 60 && time.Since(started) < time.Second); n++ {
		day := time.Date(2026, 1, 2+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		text := strings.NewReplacer("$N", fmt.Sprint(n), "$DAY", day).Replace(sql)
		got, took := d.s.ask(d.conn, strings.ReplaceAll(text, "$T", "events")+" WITH ERROR 0")
		asked := time.Now()
		want := peer.query(strings.ReplaceAll(text, "$T", ast.Text(pattern)))
		ourTimes, theirTimes = append(ourTimes, took), append(theirTimes, time.Since(asked))
		require.NotZero(d.s, want.Len(), text)
		require.Len(d.s, got, want.Len(), text)
		for i, cells := range got {
			for k, cell := range cells {
				require.Equal(d.s, want.Columns[k].Text(i), string(cell), text)
			}
		}
	}
	return percentile(ourTimes[1:], 0.5), percentile(theirTimes[1:], 0.5)
}
