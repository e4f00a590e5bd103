//go:build interop

package clickhouse_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"text/template"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// server is one of Debian's ClickHouse 18. Its exported fields fill in testdata/server.xml.
type server struct {
	Dir, HTTP, TCP, Interserver, ZooKeeper string
	Shard, Replica                         int
	// Cluster has two shards of two replicas, in order.
	Cluster []*server
	process *testbed.Server
}

func freePort(t *testing.T) string {
	_, port, err := net.SplitHostPort(testbed.FreeAddress(t))
	require.NoError(t, err)
	return port
}

func launch(t *testing.T, port string, command *exec.Cmd, logs ...string) *testbed.Server {
	process := testbed.StartServer(t, command, logs...)
	testbed.Await(t, command.Path, func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
	return process
}

func (s *server) start(t *testing.T) {
	program := testbed.Tool(t, "clickhouse/usr/sbin/clickhouse-server")
	command := exec.CommandContext(t.Context(), program, "--config-file", filepath.Join(s.Dir, "server.xml"))
	s.process = launch(t, s.TCP, command, filepath.Join(s.Dir, "log"))
}

func startCluster(t *testing.T) []*server {
	dir, zooKeeper := t.TempDir(), freePort(t)
	settings := fmt.Sprintf("dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%s\nadmin.enableServer=false\nforceSync=no\n", dir, zooKeeper)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "zoo.cfg"), []byte(settings), 0o600))
	launch(t, zooKeeper, exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/zookeeper.jar",
		"org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(dir, "zoo.cfg")))
	cluster := make([]*server, 4)
	for i := range cluster {
		cluster[i] = &server{Dir: t.TempDir(), HTTP: freePort(t), TCP: freePort(t), Interserver: freePort(t), ZooKeeper: zooKeeper, Shard: i / 2, Replica: i % 2, Cluster: cluster}
	}
	for _, s := range cluster {
		var text strings.Builder
		require.NoError(t, template.Must(template.ParseFiles("testdata/server.xml")).Execute(&text, s))
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "server.xml"), []byte(text.String()), 0o600))
		s.start(t)
		// The first server takes the statements, and crashes on one that comes before it has made its queue.
		testbed.Await(t, "the queue of statements", func() bool {
			reply := httptest.NewRecorder()
			s.own(t, "").forward(reply, request{body: []byte("SELECT name FROM system.zookeeper WHERE path = '/clickhouse'")})
			return reply.Body.String() == "ddl\n"
		})
	}
	return cluster
}

// own reaches one server directly.
func (s *server) own(t *testing.T, database string) *front {
	return &front{t: t, backend: "http://127.0.0.1:" + s.HTTP, database: database}
}

var (
	oldParameters = []string{"query", "default_format", "wait_end_of_query", "readonly", "insert_distributed_sync", "insert_quorum",
		"skip_unavailable_shards", "max_memory_usage", "max_bytes_before_external_group_by", "max_bytes_before_external_sort", "distributed_aggregation_memory_efficient"}
	oldWords = strings.NewReplacer("DateTime64(6, 'UTC')", "Int64", "Nullable(Bool)", "Nullable(UInt8)", "toBool(true)", "1", "toBool(false)", "0", "COLUMN IF NOT EXISTS", "COLUMN",
		", 'stale', toInt32(369))", ")")
	tableSettings = regexp.MustCompile(` SETTINGS allow_nullable_key.*`)
)

// front leaves out what version 18 lacks: newer settings, Bool, DateTime64 and IF NOT EXISTS on a column.
func (s *server) front(t *testing.T) *front {
	f := newFront(t, "http://127.0.0.1:"+s.HTTP)
	f.adapt = func(r *request) {
		kept := url.Values{"insert_quorum_timeout": {"2000"}}
		for name, value := range r.parameters {
			if slices.Contains(oldParameters, name) {
				kept[name] = value
			}
		}
		if r.parameters = kept; !kept.Has("query") {
			r.body = []byte(oldWords.Replace(tableSettings.ReplaceAllString(string(r.body), "")))
		}
	}
	return f
}

// holds asks one server about its own part of a table.
func (s *server) holds(t *testing.T, f *front, items string) string {
	return s.own(t, f.database).ask("SELECT " + items + " FROM $db.t_stratad_shard")
}

func TestOnACluster(t *testing.T) {
	t.Parallel()
	cluster, whole := startCluster(t), t
	const table = "tables: [{name: t, topic: t, base: clickhouse, %s columns: {id: int, shop: string}}]"
	const rows = "SELECT range AS id, nullif('s' || range % 20, 's0') AS shop FROM range(1000)"
	agrees := func(t *testing.T, bed *testbed.Bed) {
		const sql = "SELECT shop, count(*), min(id), max(id) FROM t GROUP BY shop"
		require.NoError(t, testbed.Same(bed.Ask(sql), bed.Truth(t.Context(), sql), false))
	}

	t.Run("its version is refused", func(t *testing.T) {
		refusesToStart(t, fmt.Sprintf("%s\nclickhouse: {url: 'http://127.0.0.1:%s'}", ids, cluster[0].HTTP), "is version 18.16")
	})

	t.Run("shards", func(t *testing.T) {
		f := cluster[0].front(t)
		yaml := fmt.Sprintf(table, "partition_by: [shop],") + f.section("cluster: shards")
		bed := testbed.New(t, yaml)
		bed.Load("t", rows)
		agrees(t, bed)
		first, second := strings.Fields(cluster[0].holds(t, f, "DISTINCT shop")), strings.Fields(cluster[2].holds(t, f, "DISTINCT shop"))
		assert.Len(t, slices.Concat(first, second), 20, "a shop is on one shard")
		assert.NotZero(t, len(first)*len(second))

		assert.EqualValues(t, 500, bed.Delete("t", "id < 500"))
		bed.Run("compact")
		assert.Equal(t, "500", f.ask("SELECT count() FROM $db.t"))
		bed.Restart(strings.Replace(yaml, "shop: string", "shop: string, added: int", 1))
		assert.Equal(t, []string{"0"}, testbed.Lines(bed.Ask("SELECT count(added) FROM t")))
		agrees(t, bed)
	})

	for _, c := range []struct {
		name, keys string
		fails      *server
	}{{"shards", "", cluster[2]}, {"replicas", "redundancy: 1,", cluster[3]}} {
		t.Run("a server of "+c.name+" goes down", func(t *testing.T) {
			f := cluster[0].front(t)
			bed := testbed.New(t, fmt.Sprintf(table, c.keys)+f.section("cluster: "+c.name))
			bed.Load("t", rows)
			if c.name == "replicas" {
				assert.Equal(t, cluster[2].holds(t, f, "count(), sum(id)"), cluster[3].holds(t, f, "count(), sum(id)"))
			}
			c.fails.process.Stop(syscall.SIGKILL)
			require.Error(t, bed.TryFeed("t", bed.Rows("t")))
			if _, err := bed.Router().Session().Execute(t.Context(), "SELECT max(id) FROM t"); c.name == "shards" {
				require.ErrorContains(t, err, "cannot reach ClickHouse", "a part of the rows is no answer")
			} else {
				agrees(t, bed)
			}
			c.fails.start(whole)
			// The oracle gets the rows a second time, and the table once it takes them.
			again := bed.Rows("t")
			require.NoError(t, bed.Oracle.Exec(t.Context(), "INSERT INTO t FROM t"))
			testbed.Await(t, "the cluster to take rows", func() bool { return bed.TryFeed("t", again) == nil })
			agrees(t, bed)
			assert.Equal(t, "1", f.ask("SELECT length(extractAll(record, '\"Last\"')) FROM $db.t_stratad_ledger ORDER BY number DESC LIMIT 1"), "all tries take one note")
			t.Log("stored, with what landed of the failed insert:", f.ask("SELECT count() FROM $db.t"))
		})
	}
}
