package tune

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// values has how many each column of the table takes. They are independent.
var values = map[string]int64{"shop": 50, "city": 20, "kind": 5, "colour": 12, "price": 5_000_000}

const tableRows = 50_000_000

// site is a table with its workload, and what has been built for it.
type site struct {
	*Workload
	now    time.Time
	budget Budget
	built  []Built
}

func newSite(bytes int64, folding time.Duration) *site {
	var schema row.Schema
	for name := range values {
		schema = append(schema, row.Field{Name: name, Type: row.Int64.Type()})
	}
	return &site{
		Workload: NewWorkload("sales", schema), now: time.Unix(0, 0),
		budget: Budget{Bytes: bytes, Folding: map[string]time.Duration{"sales": folding}, LeastSaving: 20 * time.Millisecond},
	}
}

// scan takes in so many queries that group by one column and filter by another.
func (s *site) scan(times int, group, filtered string) {
	for i := range times {
		s.Add(Query{At: s.now, Scan: 200 * time.Millisecond, Tolerant: true, Block: &plan.Block{
			Groups: []*ast.Expr{ast.Col(group)}, Aggregates: []*ast.Expr{ast.Fn("sum", ast.Col("price"))},
			Filter: ast.Op(">", ast.Col(filtered), &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(i)}),
		}}, nil)
	}
}

// choose builds what is chosen, and returns the kind and the keys of each.
func (s *site) choose(t *testing.T) (chosen []string) {
	choices := Choose(s.Candidates(s.now, Table{
		Rows: tableRows, RowBytes: 40, MostBytes: s.budget.Bytes, Built: s.built, Unfit: func(string) bool { return false },
		Count: func(columns []string) (int64, bool) {
			count := int64(1)
			for _, name := range columns {
				count = min(count*values[name], tableRows)
			}
			return count, true
		},
	}, 2), s.budget)
	var bytes int64
	var folding time.Duration
	s.built = nil
	for _, c := range choices {
		s.built, bytes, folding = append(s.built, Built{c.Spec, c.Bytes, c.Groups}), bytes+c.Bytes, folding+c.Folding
		chosen = append(chosen, map[bool]string{true: "rollup ", false: "sample "}[c.Rollup]+strings.Join(c.Keys, " "))
	}
	require.LessOrEqual(t, bytes, s.budget.Bytes)
	require.LessOrEqual(t, folding, s.budget.Folding["sales"])
	return chosen
}

func TestWhatIsChosen(t *testing.T) {
	s := newSite(512e6, 700)
	s.scan(1, "shop", "kind")
	assert.Empty(t, s.choose(t), "one query calls for nothing")
	s.scan(2, "shop", "kind")
	assert.Equal(t, []string{"rollup kind shop"}, s.choose(t))
	s.scan(2, "city", "price")
	assert.ElementsMatch(t, []string{"rollup kind shop", "sample city"}, s.choose(t), "prices are too many for a rollup")
}

func TestOneRollupServesShapesThatEachCameOnce(t *testing.T) {
	s := newSite(512e6, 60)
	for _, pair := range [][2]string{{"shop", "kind"}, {"city", "kind"}, {"shop", "city"}, {"kind", "kind"}} {
		s.scan(1, pair[0], pair[1])
	}
	assert.Equal(t, []string{"rollup city kind shop"}, s.choose(t))
}

func TestOneUniformSampleServesSeveralKindsOfFewGroups(t *testing.T) {
	s := newSite(512e6, 100) // time to fold only one
	for _, group := range []string{"shop", "city", "kind"} {
		s.scan(2, group, "price")
	}
	assert.Equal(t, []string{"sample "}, s.choose(t))
}

func TestWhatIsBuiltGivesWayOnlyToWhatIsClearlyBetter(t *testing.T) {
	s := newSite(100e3, 700) // room for one
	s.scan(20, "shop", "city")
	require.Equal(t, []string{"rollup city shop"}, s.choose(t))
	s.scan(22, "shop", "colour")
	assert.Equal(t, []string{"rollup city shop"}, s.choose(t))
	s.now = s.now.Add(2 * halfLife)
	s.scan(20, "shop", "colour")
	assert.Equal(t, []string{"rollup colour shop"}, s.choose(t))
}

func TestASteadyWorkloadKeepsItsChoiceWithinAnyBudget(t *testing.T) {
	random, columns := rand.New(rand.NewPCG(1, 2)), []string{"shop", "city", "kind", "colour", "price"}
	for range 30 {
		s := newSite(1<<(16+random.IntN(14)), time.Duration(40+random.IntN(400)))
		var pairs [][2]string
		for range 8 {
			pairs = append(pairs, [2]string{columns[random.IntN(4)], columns[random.IntN(5)]})
		}
		var settled []string
		for round := range 8 {
			for _, pair := range pairs {
				s.scan(2, pair[0], pair[1])
			}
			if chosen := s.choose(t); round < 3 {
				settled = chosen
			} else {
				require.ElementsMatch(t, settled, chosen, "%v under %v", pairs, s.budget)
			}
			s.now = s.now.Add(time.Minute)
		}
	}
}

func TestACensusOfAFiftiethIsWithinAFactorOfTwo(t *testing.T) {
	const rows, share = 2_000_000, 0.02
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func() uint32{
		"few":        func() uint32 { return random.Uint32N(300) },
		"many":       func() uint32 { return random.Uint32N(200_000) },
		"skewed":     func() uint32 { return uint32(100_000 * math.Pow(random.Float64(), 3)) },
		"heavy tail": func() uint32 { return uint32(1000 / random.Float64()) },
		"unique":     random.Uint32,
	} {
		all, sampled := map[uint32]bool{}, []uint32(nil)
		for range rows {
			value := draw()
			if all[value] = true; random.Float64() < share {
				sampled = append(sampled, value)
			}
		}
		count := Census([][]uint32{sampled, sampled}, share)
		assert.InDelta(t, 0, math.Log2(float64(count)/float64(len(all))), 1, name)
	}
}
