package audit

import (
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWholeAnswerIsJudgedByItsGroups(t *testing.T) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	groups := &row.Batch{}
	groups.Add(plan.AggregateColumn(0), row.Of(row.Int64.Type(), []int64{1000, 500, 480, 300}))
	groups.Add(numberColumn, row.Of(row.Int32.Type(), row.Sequence(4)))
	in := engine.InputOf(groups)
	defer in.Release()
	count, number := ast.Col(plan.AggregateColumn(0)), func(n string) *ast.Expr { return &ast.Expr{Kind: ast.Number, Name: n} }
	topTwo := plan.Step{OrderBy: []ast.Order{{Expr: count, Descending: true}}, Limit: number("2")}
	having := plan.Step{Filter: ast.Op(">", count, number("490"))}
	for name, c := range map[string]struct {
		step   plan.Step
		shown  []int32
		broken bool
	}{
		"all groups":                 {plan.Step{}, []int32{3, 2, 1, 0}, false},
		"one is missing":             {plan.Step{}, []int32{0, 1, 2}, true},
		"one does not exist":         {plan.Step{}, []int32{0, 1, 2, row.NoKey}, true},
		"HAVING":                     {having, []int32{0, 1}, false},
		"HAVING lets the wrong in":   {having, []int32{0, 2}, true},
		"a near one takes the place": {topTwo, []int32{0, 2}, false},
		"a far one takes the place":  {topTwo, []int32{0, 3}, true},
	} {
		answered := &claim{whole: true, aggregation: &plan.Aggregation{Steps: []plan.Step{c.step}}, question: answer.Question{Contract: contract.Contract{Error: 0.1}}}
		v, err := (&truth{claim: answered, ctx: t.Context(), db: db, groups: in}).judge(c.shown)
		require.NoError(t, err, name)
		assert.Equal(t, c.broken, v.broken, name)
	}
}
