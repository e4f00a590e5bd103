package propose_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/cmd/stratad/internal/propose"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// load does what `init`, `produce` and `serve` do, and returns the configuration.
func load(r *kafkatest.Rig, options propose.Options, path string) string {
	p, err := propose.FromFile(r.T.Context(), path, options)
	require.NoError(r.T, err)
	file, err := produce.ReadFile(r.T.Context(), path, options.File)
	require.NoError(r.T, err)
	producer, err := produce.Open(options.Kafka, r.Topic)
	require.NoError(r.T, err)
	require.NoError(r.T, producer.SendFile(r.T.Context(), file, func(int) {}))
	require.NoError(r.T, producer.Close())
	serve(r, p)
	r.Expect(file.Rows, 0)
	return p.YAML
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestParquetsTypesAreKept(t *testing.T) {
	r, options := newRig(t)
	db, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer db.Close()
	path := filepath.Join(r.Dir, "a.parquet")
	require.NoError(t, db.Exec(t.Context(), `COPY (SELECT v, {v: v} AS s, map {'v': v} AS m, '2026-01-05' AS day,
		CASE v WHEN '1.1' THEN 1.5 ELSE 'NaN'::DOUBLE END AS x, 2::DOUBLE AS whole, 3::DECIMAL(9,3) AS d, 4::SMALLINT AS i,
		1767607200::BIGINT AS created_at, NULL::DATE AS never, TIMESTAMP_NS '2026-01-05' AS ts, 5::UBIGINT AS u, [v] AS l
		FROM unnest(['1.1', '1.10', '1.2', '1.20']) t(v)) TO `+ast.Text(path)))
	yaml := load(r, options, path)
	for _, line := range []string{
		"v: string", "s_v: {type: string, path: s.v}", "m_v: {type: string, path: m.v}", "day: string", "x: double",
		"whole: double", "d: decimal(9,3)", "i: int", "created_at: bigint", "never: date", "ts: timestamp",
		"u: decimal(38,0)", "l: string",
	} {
		assert.Contains(t, yaml, " "+line+"\n")
	}
	assert.Equal(t, "4|4|1|1.5", r.Values("SELECT count(DISTINCT v), count(DISTINCT s_v), count(x), sum(x) FROM "+r.Topic))
}

func TestJSONsStringsAreKept(t *testing.T) {
	r, options := newRig(t)
	text := `{"v":"1.1","n":1.1,"zip":"12345","day":"2026-01-05"}` + "\n" + `{"v":"1.10","n":"2"}`
	yaml := load(r, options, write(t, "a.jsonl", text))
	for _, line := range []string{"v: string", "n: double", "zip: string", "day: date"} {
		assert.Contains(t, strings.ReplaceAll(yaml, `"`, ""), " "+line+"\n")
	}
	assert.Equal(t, "2", r.Values("SELECT count(DISTINCT v) FROM "+r.Topic))
}

func TestACSVFileIsReadOrTheRefusalNamesItsLine(t *testing.T) {
	r, options := newRig(t)
	for text, want := range map[string]string{
		"city,status\na,b\nc,d\ne,f\n" + strings.Repeat("g,h,i\n", 40): "a.csv: line 5 has 3 fields",
		"item;quantity\na;1.200": `line 2: quantity: "1.200" can be 1.200 or 1200; give --decimal-mark`,
		"item,day\na,01/02/2026": `"01/02/2026" can be 2026-02-01 or 2026-01-02; give --date-order`,
	} {
		_, err := propose.FromFile(t.Context(), write(t, "a.csv", text), options)
		require.ErrorContains(t, err, want)
	}
	options.File.DateOrder = datafile.DayFirst
	load(r, options, write(t, "a.csv", "item;amount;quantity;day\n24\" monitor;1.250,50;1.200;01/02/2026\n"))
	assert.Equal(t, `24" monitor|1250.5|1200|2026-02-01`, r.Values("FROM "+r.Topic))
}

func TestSerialDatesAreNamed(t *testing.T) {
	path := write(t, "a.csv", "due_date,salary\n46053,46053\n46054,46054\n")
	p, err := propose.FromFile(t.Context(), path, propose.Options{})
	require.NoError(t, err)
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "due_date is a number, though 46053 looks like a spreadsheet's serial date")
}
