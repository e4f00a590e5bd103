package config_test

import (
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesNeedNoKafkaAndStartAtTheFolder(t *testing.T) {
	c, err := config.Parse("/etc/a[1]/s.yaml", []byte(`tables: [{name: t, files: [trips/*.parquet, "s3a://bucket/k"], columns: {x: int}}]`))
	require.NoError(t, err)
	assert.Equal(t, []string{`/etc/a\[1\]/trips/*.parquet`, "s3://bucket/k"}, c.Tables[0].Files.Patterns)
}

func TestMistakesInATableOfFiles(t *testing.T) {
	for keys, want := range map[string]string{
		`files: [trips/], columns: {x: int}`:                                            "this is a folder",
		`files: [a.csv], topic: t, columns: {x: int}`:                                   "remove one of the two",
		`files: ["gs://bucket/a.csv"], columns: {x: int}`:                               "gs:// is not known",
		`files: ["s3://key:hunter2@bucket/a"], columns: {x: int}`:                       "give any credentials under s3",
		`files: ["s3://bucket/a"], s3: {access_key_id: k}, columns: {x: int}`:           "give access_key_id with",
		`files: ["s3://bucket/a"], s3: {secret_access_key: hunter2}, columns: {x: int}`: "secrets stay out",
		`files: [a.csv], columns: {x: int, y: {expr: _offset + 1}}`:                     "declared columns alone",
	} {
		_, err := config.Parse("s.yaml", []byte("tables: [{name: t, "+keys+"}]"))
		if assert.ErrorContains(t, err, want, keys) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestAQCSThatGrowsWithTimeDrawsAWarning(t *testing.T) {
	const forEver, kept = "topic: t", "topic: t, time_column: ts, retention: 90d"
	for _, c := range []struct {
		table, qcs string
		warns      bool
	}{
		{forEver, "ts", true}, {forEver, "date_trunc('hour', ts)", true}, {forEver, `ts::date", "x`, true},
		{forEver, "date_trunc('day', ts)", false}, {forEver, "year(ts)", false}, {forEver, "strftime(ts, '%Y-%m')", false},
		{forEver, `date_trunc('month', ts)", "x`, false}, {forEver, `year(ts)", "month(ts)", "x`, false},
		{forEver, "hour(ts)", false}, {forEver, "dayofweek(ts)", false}, {forEver, "ts > '2020-01-01'", false}, {forEver, "x", false},
		{kept, "date_trunc('day', ts)", false}, {"files: [a.csv]", "year(ts)", false},
	} {
		parsed, err := config.Parse("s.yaml", []byte(`kafka: {brokers: ["127.0.0.1:9092"]}
tables: [{name: t, columns: {ts: timestamp, x: int}, `+c.table+`}]
samples: [{name: s, table: t, fraction: 0.1, qcs: ["`+c.qcs+`"]}]`))
		require.NoError(t, err)
		assert.Equal(t, c.warns, len(parsed.Warnings) == 1, "%v: %v", c, parsed.Warnings)
	}
}
