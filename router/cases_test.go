package router_test

import (
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBatchSizeChangesNoAnswerAfterAResample(t *testing.T) {
	t.Parallel()
	answers := func(batchRows int) (lines []string) {
		bed := testbed.New(t, "tables:\n  - "+querygen.Table("orders")+"\nsamples: [{name: s, table: orders, qcs: [shop], fraction: 0.1, min_rows: 0}]")
		bed.BatchRows = batchRows
		bed.Load("orders", querygen.Rows(5000))
		bed.Run("resample")
		return append(testbed.Lines(bed.Ask("FROM stored.s ORDER BY ALL")), testbed.Lines(bed.Ask(
			"SELECT channel, sum(price) AS total, lower_bound(total), median(delta), avg(weight) FROM s GROUP BY ALL ORDER BY channel"))...)
	}
	whole := answers(5000)
	assert.Greater(t, len(whole), 500)
	assert.Equal(t, whole, answers(313))
}

func TestAFractionOutOfRangeIsRefused(t *testing.T) {
	for _, fraction := range []string{"1.3", "0", "-1", ".nan"} {
		_, err := config.Parse("stratad.yaml", []byte(`kafka: {brokers: [127.0.0.1:9092]}
tables: [{name: t, topic: t, columns: {x: int}}]
samples: [{name: s, table: t, qcs: [], fraction: `+fraction+`}]`))
		assert.ErrorContains(t, err, "up to 1", fraction)
	}
}

func TestStatusWarnsOfKeys(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `tables: [{name: t, topic: t, columns: {key: int}, sample_key: ["key % 3"]}]
samples: [{name: s, table: t, qcs: [key], fraction: 0.1, min_rows: 0, max_strata: 10}]`)
	bed.Load("t", "SELECT i AS key FROM range(1000) t(i)")
	bed.Settle()
	status := bed.Status()
	require.Len(t, status.Samples[0].Warnings, 1)
	assert.Contains(t, status.Samples[0].Warnings[0], "max_strata")
	require.Len(t, status.Tables[0].Warnings, 1)
	assert.Regexp(t, `ten buckets hold (\d+\.\d%, ){9}\d+\.\d%`, status.Tables[0].Warnings[0])
}
