package estimate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var terms = contract.Contract{Error: 0.1, Confidence: 0.95, Behavior: contract.PartialRunOnBaseTable}

func orders(t *testing.T, seed int) *testbed.Bed {
	bed := testbed.New(t, fmt.Sprintf(`tables: [{name: t, topic: t, seed: %d, columns: {shop: int, at_time: timestamp, day: date, n: int, x: double, tag: string}}]
samples: [{name: s, table: t, qcs: [shop], fraction: 0.1, min_rows: 0, measures: []}]`, seed))
	// Each kind of key has a value that only one or two rows take.
	bed.Load("t", `SELECT i % 3 AS shop, if(i = 7, TIMESTAMP '2026-04-02 03:30', TIMESTAMP '2026-01-01 08:00' + to_days(i % 50) + to_minutes(i % 480)) AS at_time,
		at_time::DATE AS day, CASE WHEN i = 8 THEN 2600 WHEN i <> 9 THEN i % 900 END AS n, if(i % 4000 = 1, 400, 1 + i % 10) AS x,
		if(i = 10, 'rare', 't' || i % 2) AS tag FROM range(20000) r(i)`)
	bed.Run("resample")
	return bed
}

// read gives a query's partial from a share of the sample's rows.
func read(t *testing.T, bed *testbed.Bed, sql string, share float64) (*contract.Partial, *answer.Event) {
	planned, err := bed.Router().Rehearse(t.Context(), answer.Question{SQL: sql, Contract: terms})
	require.NoError(t, err)
	view := bed.Sample("s")
	q, err := estimate.Prepare(t.Context(), view, &planned.Aggregation.Block, estimate.Options{Engine: bed.Oracle, QCS: view.QCS(), Contract: terms})
	require.NoError(t, err)
	t.Cleanup(q.Release)
	p, err := q.Read(t.Context(), slices.Repeat([]float64{share}, len(q.Families())))
	require.NoError(t, err)
	return p, planned
}

func TestEveryTrueGroupIsSeenOrAGap(t *testing.T) {
	t.Parallel()
	bed := orders(t, 1)
	// Each has the most gaps that a list of its keys should leave.
	for keys, most := range map[string]int{
		"hour(at_time)": 16, "month(at_time)": 2, "year(day), month(day)": 2, "at_time::DATE": 42, "dayname(at_time)": 0,
		"date_trunc('week', day)": 6, "n // 500": 5, "shop, n > 1000": 6, "floor(x / 100) * 100": 4, "n % 7": 1, "tag = 'rare'": 1,
		"CASE WHEN tag = 'rare' THEN 'r' WHEN x > 5 THEN 'big' ELSE 'small' END": 1, "hour(at_time), n // 500": 24 * 7,
	} {
		p, _ := read(t, bed, "SELECT "+keys+", count(*) FROM t WHERE x > 0 GROUP BY ALL", 1)
		truth := bed.Truth(t.Context(), "SELECT DISTINCT "+keys+" FROM t").Rows
		index, numbers := row.NewKeyIndex(row.Types(truth.Columns), p.Len()), make([]int32, truth.Len())
		index.Assign(p.Groups.Columns[:p.Keys], nil, make([]int32, p.Len()))
		index.Assign(truth.Columns, nil, numbers)
		assert.NotContains(t, numbers, row.NoKey, keys)
		assert.LessOrEqual(t, p.Len()-len(p.Seen()), most, keys)
	}
	p, _ := read(t, bed, "SELECT tag, count(*) FROM t GROUP BY ALL", 1)
	assert.Equal(t, contract.Unlisted, p.Standing(p.Len()-1).Presence)
}

// Five rows hold a sixtieth of the sum each, and most samples lack them.
func TestEachRungHoldsTheTruthAsOftenAsItClaims(t *testing.T) {
	t.Parallel()
	const rung = 3 // each side may miss one time in 400
	var values, missed int
	for seed := range 6 {
		bed := orders(t, seed+1)
		for _, value := range []string{"sum(x + 1)", "avg(x * n)", "stddev(x)", "count(n)", "median(n)", "sum(x) / count(n)"} {
			sql := "SELECT shop, " + value + " FROM t WHERE hour(at_time) < 14 GROUP BY shop ORDER BY shop"
			truth := bed.Truth(t.Context(), sql).Rows
			for _, share := range []float64{0.25, 1} {
				p, planned := read(t, bed, sql, share)
				estimates, ok := p.Estimates(planned.Aggregation.Outputs[1])
				require.True(t, ok)
				for g, e := range estimates {
					off, reach := truth.Columns[1].Float(int(p.Groups.Columns[0].Int64(g)))-e.Value, e.At(rung)
					if e.Certainty == contract.Bounded {
						values++
					}
					if off < -reach.Below || off > reach.Above {
						missed++
					}
				}
			}
		}
	}
	assert.Greater(t, values, 180)
	assert.LessOrEqual(t, missed, 4, "of %d, where one is expected", values)
}
