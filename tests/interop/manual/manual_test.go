//go:build interop

// Package manual runs the examples of README.md and docs/, each page from top to bottom in a folder,
// a network and a process table of its own. So the default ports are free, and nothing outlives the page.
//
// A page that does not run `stratad broker` itself finds testdata/stratad.yaml, a broker, and a daemon
// that holds made-up flights. Every page finds those rows in flights.parquet, .csv and .jsonl.
//
//	sh, console   run by bash; of console, the lines after "$ "
//	sql           run in one psql session
//	yaml          laid over the configuration, and checked
//
// Words may follow the language:
//
//	apply         the daemon restarts with this YAML
//	file=NAME     the block is written to a file
//	fails         the example must fail
//	norun         it needs what a test cannot have, such as the reader's own cluster
package manual

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

const flights = `SELECT TIMESTAMP '2001-01-01' + to_minutes(i * 260640 // 30000) AS date,
	(exp(hash(i, 1) % 1000 / 220) - 15)::INT AS delay, (100 + hash(i, 2) % 2400)::INT AS distance,
	airports[(1 + 12 * pow(hash(i, 3) % 1000 / 1000, 3) // 1)::INT] AS origin, airports[1 + (hash(i, 4) % 12)::INT] AS destination
	FROM range(30000) AS t(i), (SELECT ['ORD', 'DFW', 'ATL', 'LAX', 'PHX', 'DEN', 'SFO', 'JFK', 'SEA', 'BOS', 'MIA', 'HNL', 'ACY'] AS airports)`

func pages(t *testing.T) []string {
	paths, err := filepath.Glob(root + "/docs/*.md")
	require.NoError(t, err)
	top, err := filepath.Glob(root + "/*.md")
	require.NoError(t, err)
	return append(top, paths...)
}

// writeData returns a folder with the flights in each format.
func writeData(t *testing.T) string {
	dir := t.TempDir()
	db, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer db.Close()
	for _, name := range []string{"flights.parquet", "flights.csv", "flights.jsonl"} {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY (%s) TO %s", flights, ast.Text(filepath.Join(dir, name)))))
	}
	return dir
}

func run(t *testing.T, data, path string) (output string, err error) {
	dir, bin := testbed.Dir(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(data)))
	require.NoError(t, os.Symlink(testbed.Binary(t), filepath.Join(bin, "stratad")))
	// The limit is only to end a hung page.
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
		"bash", writeScript(t, dir, readPage(t, path).examples))
	command.Dir = dir
	command.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH")+":/usr/sbin", "HOME="+dir, "TMPDIR="+dir)
	text, err := command.CombinedOutput()
	return string(text), err
}

func TestExamples(t *testing.T) {
	data := writeData(t)
	for _, path := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if output, err := run(t, data, path); err != nil {
				t.Errorf("%v; the output ends:\n%s", err, output[max(0, len(output)-2500):])
			} else if testing.Verbose() {
				t.Log(output)
			}
		})
	}
}

func TestAWrongExampleIsCaught(t *testing.T) {
	data := writeData(t)
	for text, want := range map[string]string{
		"```sql\nSELECT 1; SELECT avg(dealy) FROM flights;\n```": "dealy",
		"```yaml\nrouter: {eror: 0.1}\n```":                      "unknown key",
		"```sh\nstratad statsu | cat\ntrue\n```":                 "statsu",
		"```yaml fails\nrouter: {error: 0.1}\n```":               "should have failed",
	} {
		path := filepath.Join(t.TempDir(), "page.md")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		output, err := run(t, data, path)
		require.Error(t, err, text)
		assert.Contains(t, output, want)
	}
}

func TestLinks(t *testing.T) {
	for _, path := range pages(t) {
		for _, link := range readPage(t, path).links {
			target, err := url.Parse(link)
			require.NoError(t, err)
			if target.Scheme != "" {
				continue
			}
			file := filepath.Join(filepath.Dir(path), cmp.Or(target.Path, filepath.Base(path)))
			_, err = os.Stat(file)
			if assert.NoError(t, err, "a link in %s", path) && target.Fragment != "" {
				assert.Contains(t, readPage(t, file).anchors, target.Fragment, "the link to %s in %s", link, path)
			}
		}
	}
}
