package testbed

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// HoldsBudget streams a relation of flights into a 1% sample in six arrangements, and
// requires it to be within 2% of its budget halfway and at the end, once refills have finished.
func HoldsBudget(t *testing.T, flights string, batchRows int) {
	const bySize = "FROM %s ORDER BY count(*) OVER (PARTITION BY origin) "
	for _, a := range []struct{ name, qcs, query string }{
		{"time order", "origin", "FROM %s ORDER BY date"},
		{"stratified by day", "date::DATE", "FROM %s ORDER BY date"},
		{"smallest origins first", "origin", bySize + "ASC, origin"},
		{"largest origins first", "origin", bySize + "DESC, origin"},
		{"sorted by delay", "origin", "FROM %s ORDER BY delay"},
		{"second half one origin", "origin", "SELECT * REPLACE (if(percent_rank() OVER (ORDER BY date) < 0.5, origin, 'ORD') AS origin) FROM %s ORDER BY date"},
	} {
		t.Run(a.name, func(t *testing.T) {
			b := New(t, fmt.Sprintf("tables: [%s]\nsamples: [{name: s, table: flights, qcs: [%q], fraction: 0.01, min_rows: 0, measures: [delay]}]", Flights, a.qcs))
			b.BatchRows = batchRows
			require.NoError(t, b.Oracle.Exec(t.Context(), "CREATE TABLE arranged AS "+fmt.Sprintf(a.query, flights)))
			for _, half := range []string{"<", ">="} {
				b.Load("flights", "FROM arranged WHERE rowid "+half+" (SELECT count(*) // 2 FROM arranged) ORDER BY rowid")
				b.Settle()
				s := b.Sample("s")
				t.Logf("%d rows: kept %d", s.Rows, s.Kept)
				assert.InEpsilon(t, float64(s.Rows)/100, s.Kept, 0.02)
			}
			assert.Empty(t, b.Differences())
		})
	}
}
