package eval

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Finish returns the result of the query that plan.FinishSQL describes. It returns nil if it declines, or if groups is nil.
func (v *Evaluator) Finish(groups *row.Batch, steps []plan.Step, outputs []*ast.Expr) *row.Batch {
	for _, step := range steps {
		if groups != nil {
			groups = v.step(groups, step)
		}
	}
	if groups == nil {
		return nil
	}
	return v.Project(Of(groups), nil, outputs)
}

func (v *Evaluator) step(groups *row.Batch, step plan.Step) *row.Batch {
	if step.Filter != nil {
		passed, ok := v.Filter(Of(groups), step.Filter)
		if !ok {
			return nil
		}
		groups = groups.Take(passed[0])
	}
	if len(step.OrderBy) == 0 && !step.Cuts() {
		return groups
	}
	offset, plainOffset := count(step.Offset, 0)
	limit, plainLimit := count(step.Limit, math.MaxInt32)
	order, ok := v.sort(groups, step.OrderBy, offset+limit)
	if !ok || !plainOffset || !plainLimit {
		return nil
	}
	order = order[min(offset, len(order)):]
	return groups.Take(order[:min(limit, len(order))])
}

func count(e *ast.Expr, absent int) (int, bool) {
	if e == nil {
		return absent, true
	}
	n, err := strconv.ParseUint(e.Name, 10, 31)
	return int(n), err == nil && e.Kind == ast.Number
}

// sort returns the groups in order, and may leave out all but the first so many.
func (v *Evaluator) sort(groups *row.Batch, orders []ast.Order, first int) ([]int32, bool) {
	compares := make([]func(a, b int32) int, len(orders))
	for i, order := range orders {
		keys := v.Project(Of(groups), nil, []*ast.Expr{order.Expr})
		if keys == nil {
			return nil, false
		}
		compares[i] = ordering(&keys.Columns[0], order)
	}
	inOrder := func(a, b int32) int {
		for _, compare := range compares {
			if order := compare(a, b); order != 0 {
				return order
			}
		}
		return cmp.Compare(a, b)
	}
	// Once some are sorted, most of the rest fail a single comparison with the last that can count.
	var rows []int32
	last := row.NoKey
	for i := range int32(groups.Len()) {
		if last == row.NoKey || inOrder(i, last) < 0 {
			rows = append(rows, i)
		}
		if first > 0 && len(rows) >= 2*first {
			slices.SortFunc(rows, inOrder)
			rows, last = rows[:first], rows[first-1]
		}
	}
	slices.SortFunc(rows, inOrder)
	return rows, true
}

// ordering puts NULLs last unless it is told otherwise, whichever way it sorts.
func ordering(column *row.Column, order ast.Order) func(a, b int32) int {
	compare, nullsFirst := comparer(column), order.Nulls == "NULLS FIRST"
	return func(a, b int32) int {
		switch x, y := column.IsNull(int(a)), column.IsNull(int(b)); {
		case x || y:
			return int(truth(x != nullsFirst) - truth(y != nullsFirst))
		case order.Descending:
			return compare(b, a)
		}
		return compare(a, b)
	}
}

// comparer orders two values of a column, neither NULL.
func comparer(column *row.Column) func(a, b int32) int {
	switch {
	case column.Type.Width() == 0:
		return func(a, b int32) int { return bytes.Compare(column.Bytes(int(a)), column.Bytes(int(b))) }
	case column.Type.Float():
		// Go has NaN least, and SQL greatest.
		floats := column.Floats()
		return func(a, b int32) int { return cmp.Compare(-floats[b], -floats[a]) }
	}
	return func(a, b int32) int { return column.Compare(int(a), int(b)) }
}
