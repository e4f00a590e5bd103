package trials

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// What the promise's suite asks for.
const (
	queriesOfEach  = 340
	mostBroken     = 0.05
	leastEstimated = 0.15
)

// promiseScore counts one data set's answers.
type promiseScore struct {
	// estimated is of all answers, and broken of the estimated ones: those with a value outside the error.
	estimated, broken share
	mixed, selective  int
	worst             float64
}

// Promise asks a generated grid of plain queries of each real data set, under the default contract and with so many
// seeds from the first on. The first seed also draws the grid. It logs the table of docs/accuracy.md.
func Promise(t *testing.T, open Open, first, seeds int) {
	var table strings.Builder
	var estimated share
	for _, set := range gridSets {
		t.Run(set.table, func(t *testing.T) {
			s := set.run(t, open, first, seeds)
			estimated.merge(s.estimated)
			fmt.Fprintf(&table, "| %s | %d | %d | %d | %d | %d | %.3f |\n",
				set.table, s.estimated.of, s.estimated.held, s.mixed, s.selective, s.broken.held, s.worst)
			assert.LessOrEqual(t, s.broken.ratio(), mostBroken, "estimated answers with a value outside the error")
		})
	}
	t.Logf("\n| Data | Answers | Estimated | Of those, mixed | With HAVING or LIMIT | With a value over 10%% off | Worst error |\n%s"+
		"%.3f of the answers are estimated.", table.String(), estimated.ratio())
	assert.GreaterOrEqual(t, estimated.ratio(), leastEstimated, "estimated answers")
}

type gridQuestion struct {
	sql string
	testbed.Expected
}

var columnName = regexp.MustCompile(`(\w+):`)

func (s gridSet) run(t *testing.T, open Open, first, seeds int) (score promiseScore) {
	var questions []gridQuestion
	var rows *row.Batch // only the first draw needs an oracle
	for seed := first; seed < first+seeds; seed++ {
		tables := fmt.Sprintf("tables: [{name: %[1]s, topic: %[1]s, seed: %d, columns: {%s}}]", s.table, seed, s.columns)
		bed := open(t, fmt.Sprintf("%s\nsamples: [{name: drawn, table: %s, %s}]", tables, s.table, s.sample))
		bed.BatchRows = 1 << 20
		if rows == nil {
			var names []string
			for _, match := range columnName.FindAllStringSubmatch(s.columns, -1) {
				names = append(names, match[1])
			}
			bed.Load(s.table, fmt.Sprintf("SELECT %s FROM read_parquet(%s)", ast.Idents(names), ast.Text(testbed.DataFile(t, s.table+".parquet"))))
			rows, questions = bed.Rows(s.table), s.questions(bed, first)
		} else {
			bed.Feed(s.table, rows)
		}
		bed.Settle()
		for _, q := range questions {
			score.add(t, q, bed.Ask(q.sql))
		}
		bed.Stop()
	}
	return score
}

func (s *promiseScore) add(t *testing.T, q gridQuestion, got *answer.Answer) {
	worst, err := q.Check(got, contractError)
	if err != nil {
		t.Errorf("%s\nfrom %+v: %v", q.sql, got.Route, err)
	}
	if testing.Verbose() {
		t.Logf("%s exact=%t worst=%.3f %s: %s", got.Route.Kind, got.Exact, worst, q.sql, got.Route.Reason)
	}
	s.estimated.add(!got.Exact)
	if got.Exact {
		assert.Less(t, worst, 1e-6, "%s\nclaims to be exact, from %+v", q.sql, got.Route)
		return
	}
	s.broken.add(worst > contractError)
	s.worst = max(s.worst, worst)
	if got.Route.Kind == answer.Mixed {
		s.mixed++
	}
	if q.Kept != nil {
		s.selective++
	}
}

// questions draws distinct queries, and puts them to the oracle.
func (s gridSet) questions(bed *testbed.Bed, seed int) (questions []gridQuestion) {
	random, ctx := rand.New(rand.NewPCG(uint64(seed), 0)), bed.T.Context()
	for len(questions) < queriesOfEach {
		q := s.draw(random)
		expected := testbed.Expected{All: bed.Truth(ctx, q.allGroups()), Keys: len(q.keys), Top: q.limit > 0, Ascending: q.ascending}
		sql := q.sql(barAt(bed, &expected.All.Rows.Columns[len(q.keys)], q.having))
		if slices.ContainsFunc(questions, func(asked gridQuestion) bool { return asked.sql == sql }) {
			continue
		}
		if sql != q.allGroups() {
			expected.Kept = bed.Truth(ctx, sql)
		}
		questions = append(questions, gridQuestion{sql, expected})
	}
	return questions
}

// barAt returns a round number that about a share of the values are below, as a person would choose one.
// It is nudged off the values themselves, where the order of a sum of doubles would decide.
func barAt(bed *testbed.Bed, values *row.Column, share float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(values.Floats()), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if len(sorted) == 0 {
		return 0
	}
	slices.Sort(sorted)
	bar, err := strconv.ParseFloat(strconv.FormatFloat(sorted[int(share*float64(len(sorted)))], 'g', 1, 64), 64)
	require.NoError(bed.T, err)
	return bar*(1+1e-6) + 1e-6
}
