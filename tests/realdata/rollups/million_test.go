//go:build realdata

package rollups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// Each column has its own million values, and so gives one count.
func TestAMillionDistinctValues(t *testing.T) {
	const columns, million = 24, 1_000_000
	each := func(format string) string {
		parts := make([]string, columns)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, ", ")
	}
	bed := testbed.New(t, fmt.Sprintf(`tables: [{name: ids, topic: ids, columns: {t: timestamp, %s}}]
rollups: [{name: daily, table: ids, group_by: ["t::DATE AS day"], distinct: [%s]}]`, each("c%d: int"), each("c%d")))
	bed.BatchRows = 100_000
	// A tenth of the values come again on a later day.
	bed.Load("ids", "SELECT TIMESTAMP '2024-01-01' + to_seconds(i * 2) AS t, "+each("%[1]d * 1000000 + i %% 1000000 AS c%[1]d")+" FROM range(1100000) r(i)")
	got := bed.Ask("SELECT " + each("count(DISTINCT c%[1]d) AS c%[1]d") + " FROM ids")
	require.Equal(t, answer.Rollup, got.Route.Kind)
	values, err := testbed.Pair(got, bed.Truth(t.Context(), "SELECT "+each(fmt.Sprint(million, "::BIGINT AS c%d"))), 0)
	require.NoError(t, err)
	require.Len(t, values, columns)
	checkDistinct(t, values, million)
}
