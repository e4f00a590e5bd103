package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// history is a daemon whose broker never answers, so that all its rows come from files.
type history struct{ *testbed.Process }

func newHistory(t *testing.T) history {
	t.Parallel()
	h := history{testbed.NewProcess(t, fmt.Sprintf(`
data_dir: data
storage: {min_free: 0}
router: {http: $HTTP}
kafka: {brokers: [%q]}
tables:
  - name: sales
    topic: sales
    time_column: day
    columns: {id: bigint, day: date, city: {type: string, path: to.city}, small: {type: int, expr: id}}
  - {name: orders, topic: orders, key: id, columns: {id: bigint}}
samples: [{name: by_city, table: sales, qcs: [city], fraction: 0.01}]
rollups: [{name: daily, table: sales, group_by: [day], totals: [id]}]`, testbed.FreeAddress(t)))}
	h.Start()
	return h
}

func (h history) write(name, text string) string {
	path := filepath.Join(h.Dir, name)
	require.NoError(h.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(h.T, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// says runs `stratad load`, and returns all that it prints.
func (h history) says(exit int, args ...string) string {
	h.T.Helper()
	stdout, stderr, code := h.Command(append([]string{"load"}, args...)...)
	assert.Equal(h.T, exit, code, stderr)
	return stdout + stderr
}

func (h history) holds(want, items string) {
	h.T.Helper()
	a, err := h.Query(h.T.Context(), "SELECT concat_ws(' ', "+items+") FROM sales WITH ERROR 0")
	require.NoError(h.T, err)
	assert.Equal(h.T, want, strings.Trim(string(a.Rows[0][0]), `"`))
}

func TestALoadThatIsKilledLosesAndDoublesNothing(t *testing.T) {
	h := newHistory(t)
	const rows = 600_000
	db, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer db.Close()
	path := filepath.Join(h.Dir, "old.parquet")
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(`COPY (SELECT i AS id, DATE '2001-01-01' + (i %% 9)::INT AS day,
		{city: 'c' || i %% 5} AS "to" FROM range(%d) t(i)) TO %s`, rows, ast.Text(path))))

	var had int64
	for _, victim := range []string{"command", "daemon", "command"} {
		command := exec.CommandContext(t.Context(), testbed.Binary(t), "load", "sales", path, "--addr", h.HTTP)
		require.NoError(t, command.Start())
		h.AwaitStatus("more rows", func(s api.Status) bool { return s.Tables[0].Rows > had || had == rows })
		if victim == "daemon" {
			h.Kill()
			_ = command.Wait() // it fails, unless it was quick
			h.Start()
		} else {
			_ = command.Process.Kill()
			_ = command.Wait()
		}
		had = h.AwaitStatus("any status", func(api.Status) bool { return true }).Tables[0].Rows
		t.Logf("%d rows after a kill of the %s", had, victim)
	}
	assert.Contains(t, h.says(0, "sales", path), "were loaded before")
	assert.Contains(t, h.says(0, "sales", path), "loaded 0 rows; 600,000 were loaded before")
	h.holds("600000 600000 179999700000 5", "count(*), count(DISTINCT id), sum(small), count(DISTINCT city)")
	h.AwaitStatus("the synopses", func(s api.Status) bool {
		return s.Samples[0].State == "ready" && s.Rollups[0].State == "ready"
	})
	stdout, stderr, exit := h.Command("verify")
	assert.Zero(t, exit, stdout+stderr)
}

func TestLoadTakesAFileWholeAndOnce(t *testing.T) {
	h := newHistory(t)
	good := h.write("a.csv", "id,day,city\n1,2001-01-01,Bonn\n2,2001-01-02,Rom\n")
	for text, cause := range map[string]string{
		"id,day\n3,2001-01-01\nx,2001-01-01\n":          "line 3",
		"id,day\n3,2001-01-01\n3000000000,2001-01-01\n": "row 2: small: its expr fails",
		"id,day\n3,2999-01-01\n":                        "time_bounds.future",
		"id,day\n3,01/02/2001\n":                        "--date-order",
	} {
		assert.Contains(t, h.says(1, "sales", good, h.write("bad.csv", text)), cause)
	}
	keyless := h.write("keyless.csv", "id,x\n1,1\n,2\n")
	assert.Contains(t, h.says(1, "orders", keyless), "row 2: id: it is in the table's key")
	assert.Contains(t, h.says(0, "orders", good), "loaded 2 rows")
	h.holds("0", "count(*)")

	twin := h.write("b.csv", "id,day,city\n1,2001-01-01,Bonn\n2,2001-01-02,Rom\n")
	assert.Contains(t, h.says(0, "sales", good, twin), "b.csv: loaded 0 rows; 2 were loaded before")
	h.holds("2 Bonn -1", "count(*), min(city), min(_partition)")

	h.write("a.csv", "id,day,city\n3,2001-01-01,Bonn\n")
	assert.Contains(t, h.says(1, "sales", good), "--label")
	h.says(0, "sales", good, "--label", "march")
	h.says(0, "sales", good, "--label", "march")
	assert.Contains(t, h.says(0, "sales", h.write("day=2000-01-01/c.csv", "id\n4\n"), h.write("day=2000-01-02/c.csv", "id\n4\n")),
		"it has no city")
	h.holds("5 14 2000-01-01", "count(*), sum(id), min(day)")
}
