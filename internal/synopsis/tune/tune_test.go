package tune

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
	s.scanFrom(123_456, times, group, filtered)
}

func (s *site) scanFrom(limit, times int, group, filtered string) {
	for i := limit; i < limit+times; i++ {
		s.Add(Query{At: s.now, Scan: 200 * time.Millisecond, Tolerant: true, Block: &plan.Block{
			Groups: []*ast.Expr{ast.Col(group)}, Aggregates: []*ast.Expr{ast.Fn("sum", ast.Col("price"))},
			Filter: ast.Op(">", ast.Col(filtered), &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(i)}),
		}}, nil)
	}
}

func (s *site) table() Table {
	return Table{
		Rows: tableRows, RowBytes: 40, MostBytes: s.budget.Bytes, Built: s.built, Unfit: func(string) bool { return false },
		Count: func(columns []string) (int64, bool) {
			count := int64(1)
			for _, name := range columns {
				const bands = 1000
				count = min(count*cmp.Or(values[name], bands), tableRows)
			}
			return count, true
		},
	}
}

// choose builds what is chosen, and returns the kind and the keys of each.
func (s *site) choose(t *testing.T) (chosen []string) {
	choices := Choose(s.Candidates(s.now, s.table(), 2), s.budget)
	var bytes int64
	var folding time.Duration
	s.built = nil
	for _, c := range choices {
		s.built, bytes, folding = append(s.built, Built{c.Spec, c.Bytes, c.Groups, c.Rollup}), bytes+c.Bytes, folding+c.Folding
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

func TestRoundLimitsOnManyValuesGetBands(t *testing.T) {
	s := newSite(512e6, 700)
	s.scanFrom(20, 1, "city", "price")
	s.scanFrom(750, 2, "city", "price")
	s.scanFrom(20, 2, "shop", "kind")
	s.choose(t)
	require.Len(t, s.built, 2)
	banded := slices.IndexFunc(s.built, func(b Built) bool { return b.Bands != nil })
	assert.Equal(t, []Bands{{Column: "price", Top: 3, Reach: 1000, Whole: true}}, s.built[banded].Bands)
	assert.Equal(t, []string{"kind", "shop"}, s.built[1-banded].Keys, "a column of few values is a key as it is")
}

func TestNoRollupHasTwoKindsOfBandsOfOneColumn(t *testing.T) {
	s := newSite(2e9, 700)
	s.scanFrom(1001, 4, "kind", "price")
	s.scanFrom(5e7, 1, "kind", "price")
	s.scanFrom(6e7, 1, "kind", "price")
	for _, c := range s.Candidates(s.now, s.table(), 2) {
		assert.LessOrEqual(t, len(c.Bands), 1, c.Keys)
	}
	assert.Len(t, s.bandings, 2)
}

func TestTheBandsOfALimit(t *testing.T) {
	for limit, want := range map[string][2]int{
		"0": {1, 0}, "15": {2, 0}, "-15.5": {2, -1}, "1000": {4, 3},
		"0.025": {-1, -3}, "99.99": {2, -2}, "123.45": {}, "1e300": {},
	} {
		b, ok := bandsFor("price", false, &ast.Expr{Kind: ast.Number, Name: limit})
		assert.Equal(t, want, [2]int{b.Top, b.Step}, limit)
		assert.Equal(t, want != [2]int{}, ok, limit)
	}
}

func TestManyNewQueriesForetellOtherMixesOfTheirColumns(t *testing.T) {
	s := newSite(512e6, 700)
	columns := []string{"shop", "city", "kind", "colour"}
	for i := range 2 * leastNovel {
		group := columns[i%4]
		s.Add(Query{At: s.now, Scan: 200 * time.Millisecond, Block: &plan.Block{
			Groups:     []*ast.Expr{ast.Col(group)},
			Filter:     ast.Op("=", ast.Col(group), &ast.Expr{Kind: ast.Number, Name: "1"}),
			Aggregates: []*ast.Expr{ast.Fn("sum", ast.Op("+", ast.Col("price"), &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(i)}))},
		}}, nil)
	}
	assert.Empty(t, foreseen(s.sorted()[:leastNovel-1], s.now, nil))
	mixes := map[string]bool{}
	for _, d := range foreseen(s.sorted(), s.now, nil) {
		mixes[strings.Join(d.lifted.groupBy(), " ")] = true
	}
	assert.Len(t, mixes, 4+6)
}

func TestOneRollupServesShapesThatEachCameOnce(t *testing.T) {
	s := newSite(512e6, 60)
	for _, pair := range [][2]string{{"shop", "kind"}, {"city", "kind"}, {"shop", "city"}, {"kind", "kind"}} {
		s.scan(1, pair[0], pair[1])
	}
	assert.Equal(t, []string{"rollup city kind shop"}, s.choose(t))
}

func TestASmallSavingIsWorthARollupThatTakesNoScan(t *testing.T) {
	s := newSite(512e6, 700)
	s.scanFrom(7, 3, "shop", "price")
	require.Len(t, s.choose(t), 1)
	s.built[0].Groups *= 10 // as if the estimate had been low
	s.scan(2, "shop", "shop")
	assert.Contains(t, s.choose(t), "rollup shop")
}

func TestOneUniformSampleServesSeveralKindsOfFewGroups(t *testing.T) {
	s := newSite(512e6, 150) // time to fold only one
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
