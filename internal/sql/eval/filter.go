package eval

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// sieve returns those of a chunk's rows that pass a condition, in their place. It reports false to leave them to the node's run.
type sieve func(*chunk) ([]int32, bool)

// Filter returns each batch's rows that pass, unless it declines.
func (v *Evaluator) Filter(from Rows, filter *ast.Expr) (passed [][]int32, ok bool) {
	passed = from.all()
	return passed, v.Narrow(from, passed, filter)
}

// Narrow keeps, of the given rows of each batch, those that pass. If it declines, they are left in disorder.
// A later conjunct sees only the rows that the earlier ones left.
func (v *Evaluator) Narrow(from Rows, rows [][]int32, filter *ast.Expr) (ok bool) {
	if filter.HasJoined() {
		return v.narrowJoined(from, rows, filter)
	}
	conditions := (&compiler{Evaluator: v, schema: from.Schema}).compileAll(filter.Conjuncts())
	if conditions == nil || !allOf(conditions, row.Bool) {
		return false
	}
	for k := 0; k < len(rows) && len(conditions) > 0; k++ {
		c, kept := &chunk{batch: from.Batches[k], scratch: v.Scratch}, rows[k][:0]
		for c.rows = range slices.Chunk(rows[k], chunkRows) {
			for _, condition := range conditions {
				c.rows = condition.narrow(c)
			}
			if kept = append(kept, c.rows...); c.declined || v.ctx.Err() != nil {
				return false
			}
		}
		rows[k] = kept
	}
	return true
}

// narrow, like the sieves, has no branch on the outcome, since no predictor could learn it.
func (n *node) narrow(c *chunk) []int32 {
	if n.sieve != nil {
		if rows, ok := n.sieve(c); ok {
			return rows
		}
	}
	rows, kept := c.rows, 0
	for i, truth := range n.run(c).ints[:len(rows)] {
		rows[kept] = rows[i]
		kept += int(truth)
	}
	return rows[:kept]
}

// rangeSieve compares a column of integers or times with a constant, where the column lies. It is nil for other operands.
func rangeSieve(operator string, left, right *node) sieve {
	stored, fixed := left, right
	if left.fixed {
		stored, fixed = right, left
	}
	if !fixed.fixed || stored.column == nil || stored.typ.Kind == row.Float64 || stored.typ.Kind == row.String {
		return nil
	}
	value, _ := once(fixed)
	if value.null(0) {
		return nil
	}
	// The rows inside the range pass, or else those outside it.
	low, high, outside := value.ints[0], value.ints[0], truth(operator == "<>" || operator == "<")
	switch {
	case operator == "=" || operator == "<>":
	case (operator == "<=") == (stored == left):
		low = math.MinInt64
	default:
		high = math.MaxInt64
	}
	return func(c *chunk) ([]int32, bool) {
		switch column := stored.column(c); {
		case column.Nulls != nil:
		case column.Type.Width() == 4:
			return sift(c.rows, row.Values[int32](column), low, uint64(high-low), outside), true
		case column.Type.Width() == 8:
			return sift(c.rows, row.Values[int64](column), low, uint64(high-low), outside), true
		}
		return nil, false
	}
}

func sift[T int32 | int64](rows []int32, values []T, low int64, span uint64, outside int64) []int32 {
	kept := 0
	for _, at := range rows {
		rows[kept] = at
		kept += int(truth(uint64(int64(values[at])-low) <= span) ^ outside)
	}
	return rows[:kept]
}
