package estimate

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
)

// list has every value that the keys which the QCS does not settle can take together, and maybe more.
//
// It is made by finding parts of the keys that have few values, such as a column of small integers, the days
// between a time's ends or a condition, and evaluating the keys on every combination of those.
type list struct {
	keys *row.Batch // distinct
	// variables are those parts. combinations has their values in each combination that the filter
	// lets through, and outcomes the keys of it.
	variables              []*variable
	combinations, outcomes *row.Batch
}

// mostCombinations keeps a list quick to make.
const mostCombinations = 1 << 14

// Lists reports whether the groups are known, so that any that the sample lacks can be looked up.
func (q *Query) Lists(ctx context.Context) bool { return q.wholeCells || q.list(ctx, true) != nil }

// list returns nil where the keys have too many values or unknown ones. It is for the rows of the cells that may match,
// and can leave out those that the sample keeps whole.
func (q *Query) list(ctx context.Context, withWhole bool) *list {
	l, known := q.lists[withWhole]
	if !known {
		l = (&lister{Query: q, ctx: ctx, withWhole: withWhole, keys: q.keys}).make()
		q.lists[withWhole] = l
	}
	return l
}

type lister struct {
	*Query
	ctx       context.Context
	withWhole bool
	// byJoined takes the values of a joined column from its table, and not from those of its keys.
	byJoined  bool
	keys      []*ast.Expr
	variables []*variable
}

func (l *lister) make() *list {
	made := l.try()
	if made == nil && ast.Fn("", l.keys...).HasJoined() {
		l.variables, l.byJoined = nil, true
		return l.try()
	}
	return made
}

func (l *lister) try() *list {
	if slices.ContainsFunc(l.keys, func(key *ast.Expr) bool { return !l.cover(key) }) {
		return nil
	}
	combinations := l.combine()
	if combinations == nil && len(l.keys) > 1 {
		combinations = l.combineKeys()
	}
	if combinations == nil {
		return nil
	}
	var items []*ast.Expr
	for _, key := range l.keys {
		item, _ := l.overVariables(key)
		items = append(items, item)
	}
	for _, f := range combinations.Schema {
		items = append(items, ast.Col(f.Name))
	}
	// A value that no row has may fail an expression, and then there is no list.
	evaluated, err := l.evaluator.Select(eval.Of(combinations), l.filter(), items)
	if err != nil {
		return nil
	}
	made := &list{variables: l.variables, outcomes: evaluated.Head(len(l.keys))}
	made.combinations = &row.Batch{Schema: combinations.Schema, Columns: evaluated.Columns[len(l.keys):]}
	index := row.NewKeyIndex(row.Types(made.outcomes.Columns), math.MaxInt32)
	index.Assign(made.outcomes.Columns, nil, make([]int32, evaluated.Len()))
	made.keys = &row.Batch{Schema: made.outcomes.Schema, Columns: index.Keys()}
	return made
}

// combineKeys makes each key a variable. That has far fewer combinations, but forgets which values go together.
func (l *lister) combineKeys() *row.Batch {
	l.variables = nil
	for i, key := range l.keys {
		alone := (&lister{Query: l.Query, ctx: l.ctx, withWhole: l.withWhole, keys: l.keys[i : i+1]}).make()
		if alone == nil {
			return nil
		}
		l.variables = append(l.variables, &variable{expr: key, values: withBothSigns(alone.keys.Columns[0])})
	}
	return l.combine()
}

// cover finds variables for all the columns in an expression, as deep in it as it can.
func (l *lister) cover(e *ast.Expr) bool {
	if _, covered := l.overVariables(e); covered {
		return true
	}
	// Its parts would multiply, where the CASE itself has a value for each branch.
	if v := l.branches(e); v != nil {
		l.variables = append(l.variables, v)
		return true
	}
	before := len(l.variables)
	if e.Kind != ast.Column && (e.Kind != ast.Joined || !l.byJoined) && !slices.ContainsFunc(e.Args, func(arg *ast.Expr) bool { return !l.cover(arg) }) {
		return true
	}
	l.variables = l.variables[:before]
	v := l.variableFor(e)
	if v != nil {
		l.variables = append(l.variables, v)
	}
	return v != nil
}

func variableColumn(i int) string { return "#variable" + strconv.Itoa(i) }

// overVariables writes an expression in terms of the variables, and reports whether that leaves no column.
func (l *lister) overVariables(e *ast.Expr) (*ast.Expr, bool) {
	covered := true
	out := e.Replace(func(part *ast.Expr) *ast.Expr {
		for i, v := range l.variables {
			if v.expr.Equal(part) && (v.step == 0 || l.steady(e, v)) {
				return ast.Col(variableColumn(i))
			}
		}
		covered = covered && part.Kind != ast.Column
		return nil
	})
	return out, covered
}

// steady reports whether an expression has one value within each of a time's steps.
func (l *lister) steady(e *ast.Expr, v *variable) bool {
	if l.inKey(e) {
		return true // the step was chosen for the keys
	}
	step, ok := l.QCS.Step(e, v.expr.Name)
	return ok && step%v.step == 0
}

func (l *lister) inKey(e *ast.Expr) bool {
	return ast.Fn("", l.keys...).Find(func(part *ast.Expr) bool { return part == e }) != nil
}

// combine returns a row for each combination of the variables' values, or nil if they are too many.
// A time has a second column, after the others, with the end of its step.
func (l *lister) combine() *row.Batch {
	count := 1
	for _, v := range l.variables {
		count *= v.values.Len()
		if count > mostCombinations {
			return nil
		}
	}
	combinations, ends := &row.Batch{}, &row.Batch{}
	run := 1
	for i, v := range l.variables {
		picks := make([]int32, count)
		for k := range picks {
			picks[k] = int32(k / run % v.values.Len())
		}
		run *= v.values.Len()
		combinations.Add(variableColumn(i), v.values.Take(picks))
		if v.step > 0 {
			ends.Add(endColumn(i), v.ends.Take(picks))
		}
	}
	for i, f := range ends.Schema {
		combinations.Add(f.Name, ends.Columns[i])
	}
	return combinations
}

func endColumn(i int) string { return "#end" + strconv.Itoa(i) }

// filter returns what the block's filter asks of the combinations.
func (l *lister) filter() (filter *ast.Expr) {
	for _, part := range l.block.Filter.Conjuncts() {
		if over, covered := l.overVariables(part); covered {
			filter = ast.And(filter, over)
			continue
		}
		if !part.Is(ast.Infix, "<", "<=", ">", ">=") || part.Args[1].Columns() != nil {
			continue
		}
		// Some time in a step passes a limit if the nearer end of the step does.
		i := slices.IndexFunc(l.variables, func(v *variable) bool { return v.step > 0 && v.expr.Equal(part.Args[0]) })
		end := variableColumn(i)
		if part.Is(ast.Infix, ">", ">=") {
			end = endColumn(i)
		}
		if i >= 0 && !l.Zoned {
			filter = ast.And(filter, ast.Op(part.Name, ast.Col(end), part.Args[1]))
		}
	}
	return filter
}
