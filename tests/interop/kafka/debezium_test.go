//go:build interop

package kafka

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	rounds       = flag.Int("debezium-kills", 5, "how many times to kill the daemon that reads Debezium's topics")
	transactions = flag.Int("debezium-transactions", 600, "how many pgbench runs for each kill")
)

// changeFeed is PostgreSQL, Debezium and Kafka, and a daemon at their end.
type changeFeed struct {
	*testbed.Process
	t *testing.T
	// source is PostgreSQL's URL, and copy the daemon's.
	source, copy string
	// marks is where the feed notes the logical messages that Kafka has.
	marks string
}

func debezium(r *kafkatest.Rig, c *cluster) {
	t, f := r.T, startFeed(r, c)
	for round := range *rounds {
		load := f.pgbench("-n", "-c", "2", "-t", strconv.Itoa(*transactions/2),
			"-b", "tpcb-like", "-f", "testdata/debezium/shop.sql")
		f.Start()
		before := f.AwaitStatus("a status", func(api.Status) bool { return true })
		loaded := make(chan struct{})
		go func() {
			defer close(loaded)
			output, err := load.CombinedOutput()
			assert.NoError(t, err, "%s", output)
		}()
		f.AwaitStatus("a batch of orders", func(s api.Status) bool {
			return tableIn(s, "orders").AsOfTime.After(tableIn(before, "orders").AsOfTime)
		})
		f.Kill()
		<-loaded
		f.ask(f.source, fmt.Sprintf(`INSERT INTO staged SELECT n, 0 FROM generate_series(501, 600) AS n;
			TRUNCATE staged; INSERT INTO staged SELECT n, %d FROM generate_series(%d, 500, 2) AS n`,
			round+1, 1+round%2))
	}
	f.awaitKafka("end")
	f.Start()
	status := f.AwaitStatus("the end of each topic", func(s api.Status) bool {
		done := true
		for _, table := range s.Tables {
			require.NotEqual(t, "stopped", table.State, table.Reason)
			done = done && table.State == "running" && table.Lags(0)
		}
		return done
	})
	require.Empty(t, f.ask(f.copy, "SELECT table_name, reason FROM stratad.rejects LIMIT 5"))
	for _, table := range status.Tables {
		all := "SELECT * FROM " + table.Name
		want, got := f.ask(f.source, "SET search_path = expected; "+all), f.ask(f.copy, all)
		slices.SortFunc(want, slices.Compare)
		slices.SortFunc(got, slices.Compare)
		assert.Zero(t, len(got)-len(want), "rows more than PostgreSQL has in %s", table.Name)
		for i := range min(len(want), len(got)) {
			if !assert.Equal(t, want[i], got[i], table.Name) {
				break
			}
		}
		t.Logf("%s: %d rows", table.Name, len(got))
	}
	output, problems, exit := f.Command("verify")
	assert.Zero(t, exit, output+problems)
	f.checkAnswers()
	f.checkProposal(c.Address(0))
}

func tableIn(s api.Status, name string) (found api.TableStatus) {
	for _, table := range s.Tables {
		if table.Name == name {
			found = table
		}
	}
	return found
}

func testdata(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join("testdata", path))
	require.NoError(t, err)
	return string(text)
}

// startFeed returns once Debezium has its place in the log, so that what follows comes as changes.
func startFeed(r *kafkatest.Rig, c *cluster) *changeFeed {
	t, address := r.T, testbed.FreeAddress(r.T)
	f := &changeFeed{t: t, marks: t.TempDir(), source: testbed.StartPostgres(t, "wal_level=logical")}
	f.copy = "postgresql://analyst@" + address + "/stratad?sslmode=disable"
	f.Process = testbed.NewProcess(t, strings.NewReplacer("$BROKER", c.Address(0), "$POSTGRES", address).
		Replace(testdata(t, "debezium/stratad.yaml")))
	for _, r.Topic = range []string{
		"bare.orders", "schemas.orders", "bare.stock", "bare.staged",
		"bare.pgbench_accounts", "bare.pgbench_tellers", "bare.pgbench_branches", "bare.pgbench_history",
	} {
		// Messages with no key are in order only within a partition.
		partitions := int32(3)
		if r.Topic == "bare.stock" {
			partitions = 1
		}
		r.Create(partitions)
	}
	run(t, f.pgbench("-i", "-q", "-I", "dtgp"), "")
	f.ask(f.source, testdata(t, "debezium/schema.sql"))
	source, err := url.Parse(f.source)
	require.NoError(t, err)
	testbed.StartServer(t, java(t.Context(), testbed.Tool(t, "debezium/libs"),
		"testdata/debezium/Feed.java", c.Address(0), source.Port(), f.marks))
	testbed.Await(t, "Debezium's slot", func() bool {
		return f.ask(f.source, "SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn IS NOT NULL") != nil
	})
	f.awaitKafka("start")
	return f
}

func (f *changeFeed) pgbench(args ...string) *exec.Cmd {
	return exec.CommandContext(f.t.Context(), testbed.PostgresPrograms+"pgbench", append(args, f.source)...)
}

// awaitKafka waits until Kafka has all the changes so far.
func (f *changeFeed) awaitKafka(mark string) {
	f.ask(f.source, "SELECT pg_logical_emit_message(true, '"+mark+"', 'mark')")
	testbed.Await(f.t, "Debezium to reach the "+mark, func() bool {
		_, err := os.Stat(filepath.Join(f.marks, mark))
		return err == nil
	})
}

// ask returns the rows of a script's last statement, as text.
func (f *changeFeed) ask(server, script string) (rows [][]string) {
	conn, err := pgconn.Connect(f.t.Context(), server)
	require.NoError(f.t, err)
	defer conn.Close(context.WithoutCancel(f.t.Context()))
	results, err := conn.Exec(f.t.Context(), script).ReadAll()
	require.NoError(f.t, err)
	for _, values := range results[len(results)-1].Rows {
		texts := make([]string, len(values))
		for i, v := range values {
			if texts[i] = string(v); v == nil {
				texts[i] = "NULL"
			}
		}
		rows = append(rows, texts)
	}
	return rows
}

// checkAnswers holds plain queries to the promise, with PostgreSQL's answers as the truth.
func (f *changeFeed) checkAnswers() {
	t := f.t
	// Where no route is named, it depends on the rows that pgbench happened to write.
	for query, route := range map[string]string{
		"SELECT region, count(*), sum(amount) FROM orders":                            "totals",
		"SELECT region, avg(amount) FROM orders WHERE weight > 100 AND region < 'r4'": "",
		"SELECT bid, count(*), avg(aid) FROM accounts WHERE aid > 20000":              "sample",
		"SELECT status, count(*), sum(amount) FROM typed_orders":                      "rollup",
		"SELECT load, count(*) FROM staged":                                           "totals",
		"SELECT status, min(amount), max(amount) FROM typed_orders":                   "",
		"SELECT status, count(*), sum(amount) FROM orders WHERE id < 0":               "",
		"SELECT bid, count(*), sum(abalance) FROM accounts WHERE abalance > 0":        "",
	} {
		query += " GROUP BY 1 ORDER BY 1"
		want, got := f.ask(f.source, "SET search_path = expected; "+query), f.ask(f.copy, query)
		require.Len(t, got, len(want), query)
		for i, truth := range want {
			assert.Equal(t, truth[0], got[i][0], query)
			for k := 1; k < len(truth); k++ {
				assert.InEpsilon(t, number(t, truth[k]), number(t, got[i][k]), 0.1, query)
			}
		}
		answer, err := f.Query(t.Context(), query)
		require.NoError(t, err)
		assert.Contains(t, string(answer.Route.Kind), route, query)
	}
}

func number(t *testing.T, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return v
}

func (f *changeFeed) checkProposal(broker string) {
	proposal, warnings, exit := testbed.Command(f.t, "init", "--brokers", broker, "--topic", "schemas.orders")
	require.Zero(f.t, exit, warnings)
	_, lines, _ := strings.Cut(testdata(f.t, "debezium/stratad.yaml"), "    # As init proposes it.\n")
	lines, _, _ = strings.Cut(lines, "    # End of the proposal.")
	for line := range strings.Lines(lines) {
		assert.Contains(f.t, proposal, line)
	}
}
