package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const valid = `kafka:
  brokers: [127.0.0.1:9092]
tables:
  - name: flights
    topic: flights
    columns:
      date: timestamp
      delay: int
      origin: string
samples:
  - name: by_origin
    table: flights
    qcs: [origin]
    fraction: 0.01
`

func TestDefaults(t *testing.T) {
	c, err := config.Parse("/etc/stratad/stratad.yaml", []byte(valid))
	require.NoError(t, err)
	assert.Equal(t, "/etc/stratad/data/.s.PGSQL.5433", c.Router.Socket)
	assert.Equal(t, "127.0.0.1:8460", c.Router.HTTP)
	assert.EqualValues(t, "partial_run_on_base_table", c.Router.Contract.Behavior)
	assert.Equal(t, [2]float64{0.1, 0.95}, [2]float64{c.Router.Contract.Error, c.Router.Contract.Confidence})
	s := c.Samples[0]
	assert.Equal(t, [4]int64{50, 10_000, 10_000_000, 100_000}, [4]int64{s.Policy.MinRowsPerStratum, s.Policy.MinRows, s.Policy.MaxRows, int64(s.MaxStrata)})
	assert.True(t, s.AutoMeasures)
}

func TestAMistakeNamesItsPlaceAndItsRemedy(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"[origin]", "[orgin]", `f.yaml:13: qcs: in "orgin": no column "orgin"; did you mean "origin"?`},
		{"[origin]", "[random()]", "f.yaml:13: qcs: "},
		{"[origin]", "[sum(delay)]", "f.yaml:13: qcs: "},
		{"[origin]", `["(SELECT 1)"]`, "f.yaml:13: qcs: "},
		{"[origin]", `["origin; DROP TABLE flights"]`, "f.yaml:13: qcs: "},
		{"[origin]", "[origin, ORIGIN]", "is listed twice; remove one"},
		{"topic: flights", "topic: flights\n    base: clickhouse", "clickhouse: "},
		{"topic: flights", "topic: flights\n    redundancy: 1", "f.yaml:6: redundancy: this is for a table in ClickHouse"},
		{"tables:", "clickhouse: {url: 'clickhouse://ada:secret@host:9000'}\ntables:", "f.yaml:3: url: write a scheme, a host and the HTTP port alone"},
		{"0.01", "1.3", "f.yaml:14: fraction: 1.3 is out of range; give a number above 0 and up to 1"},
		{"0.01", "0", "give a number above 0 and up to 1"},
		{"0.01", "-1", "give a number above 0 and up to 1"},
		{"0.01", ".nan", "give a number above 0 and up to 1"},
		{"0.01", "0,01", "such as 0.01 for 1%"},
		{"fraction", "fracton", `f.yaml:14: fracton: unknown key; did you mean "fraction"?`},
		{"table: flights", "table: flight", `f.yaml:12: table: no table "flight"; did you mean "flights"?`},
		{"name: by_origin", "name: Flights", "f.yaml:11: name: "},
		{"delay: int", "delay: number", `f.yaml:8: delay: "number" is not a type; choose from`},
		{"delay: int", "_batch: int", "f.yaml:8: _batch: this name is reserved"},
		{"delay: int", "Origin: int", "another letter case"},
		{"0.01", "0.01\n    measures: [origin]", "f.yaml:15: measures: origin is not a number"},
		{"  brokers", "\tbrokers", "indent with spaces"},
		{"topic: ", "topic:\u00a0", "line 5 has a no-break space"},
		{"kafka:", "```yaml\nkafka:", "f.yaml: found character"},
		{"kafka:", "schedule: {resample: '0 0 30 2 *'}\nkafka:", "f.yaml:1: resample: "},
		{"kafka:", "schedule: {resample: 'TZ=UTC'}\nkafka:", "f.yaml:1: resample: "},
		{"kafka:", "router: {http: '0.0.0.0:8460'}\nkafka:", "f.yaml:1: http: "},
		{valid, "", "give at least one table"},
	} {
		_, err := config.Parse("f.yaml", []byte(strings.Replace(valid, c.old, c.new, 1)))
		assert.ErrorContains(t, err, c.want, c.new)
	}
}

func TestNoValueOfAnotherShapePanics(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(valid), "\n")
	for i, line := range lines {
		key, _, _ := strings.Cut(line, ":")
		for _, value := range []string{"[[]]", "{a: {b: c}}"} {
			changed := strings.Join(lines[:i], "\n") + "\n" + key + ": " + value + "\n" + strings.Join(lines[i+1:], "\n")
			_, err := config.Parse("f.yaml", []byte(changed))
			require.ErrorContains(t, err, "f.yaml:", changed)
		}
	}
}

func TestSpellingsThatMeanTheSame(t *testing.T) {
	for _, qcs := range []string{`["date_trunc('day', date)", origin]`, `[date_trunc('day', date), ORIGIN]`, `['DATE_TRUNC(''day'',"Date")', origin]`} {
		text := "\ufeff" + strings.ReplaceAll(strings.Replace(valid, "[origin]", qcs, 1), "\n", "\r\n")
		c, err := config.Parse("f.yaml", []byte(text))
		require.NoError(t, err, qcs)
		assert.Equal(t, "(date_trunc('day', date), origin)", c.Samples[0].QCS.String())
	}
}

func TestIncludedFilesAddSamples(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "more.yml"), []byte("samples: [{name: uniform, table: flights, qcs: [], fraction: 0.5}]"), 0o600))
	c, err := config.Parse(filepath.Join(dir, "f.yaml"), []byte(valid+"data_dir: /data\ninclude: ['*.yml']"))
	require.NoError(t, err)
	assert.Equal(t, "uniform", c.Samples[1].Name)
}
