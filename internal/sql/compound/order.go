package compound

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// estimatedOrder is an ORDER BY that has estimates. It may put near values the wrong way round. That is no harm at
// the top of a statement, but nothing may depend on it.
type estimatedOrder struct {
	keys  string
	parts partSet
	// first is nil unless the first key, and no other, is an estimate.
	first      *interval
	descending bool
}

func (w *writer) refuseOrder(r *relation) {
	if r.sorted != nil {
		w.refused, r.sorted = w.refused|r.sorted.parts, nil
	}
}

// sortKeys returns what follows ORDER BY, or "" if nothing would. write gives the SQL of a key.
func (w *writer) sortKeys(orders []bound.Ordering, columns []bound.Value, write func(*ast.Expr) *ast.Expr) string {
	var keys []string
	for _, o := range orders {
		key := w.value(o.Expression, columns).Expr
		if key.Kind == ast.Number || key.Kind == ast.String || key.Kind == ast.Keyword {
			continue // a constant sorts nothing, and a whole one would be read as an ordinal
		}
		direction := " ASC "
		if o.Type == "DESCENDING" {
			direction = " DESC "
		}
		keys = append(keys, write(key).SQL()+direction+o.NullOrder)
	}
	return strings.Join(keys, ", ")
}

// orderBy returns the clause for keys that must be exact.
func (w *writer) orderBy(orders []bound.Ordering, columns []bound.Value) string {
	if keys := w.sortKeys(orders, columns, w.exact); keys != "" {
		return " ORDER BY " + keys
	}
	return ""
}

func (w *writer) order(op *bound.Operator, r *relation) *relation {
	var intervals []*interval
	keys := w.sortKeys(op.Orders, r.columns, func(key *ast.Expr) *ast.Expr {
		key, in := w.carry(r, key)
		intervals = append(intervals, in)
		return key
	})
	if keys == "" {
		return r
	}
	r.endOrder()
	r.tail = " ORDER BY " + keys
	if parts := partsOf(intervals...); parts != 0 {
		r.sorted = &estimatedOrder{keys: keys, parts: parts, descending: op.Orders[0].Type == "DESCENDING"}
		if len(intervals) == len(op.Orders) && partsOf(intervals[1:]...) == 0 {
			r.sorted.first = intervals[0]
		}
	}
	return r
}

func (w *writer) limit(op *bound.Operator, r *relation) *relation {
	plain := []string{"CONSTANT_VALUE", "UNSET"}
	if !slices.Contains(plain, op.Limit.Type) || !slices.Contains(plain, op.Offset.Type) {
		w.fail("a LIMIT or OFFSET that is not a plain number")
	}
	if r.sorted != nil && r.sorted.first != nil && op.Offset.Type == "UNSET" {
		return w.cutEstimates(r, op.Limit.Value)
	}
	w.refuseOrder(r)
	if op.Limit.Type != "UNSET" {
		r.tail += fmt.Sprint(" LIMIT ", op.Limit.Value)
	}
	if op.Offset.Type != "UNSET" {
		r.tail += fmt.Sprint(" OFFSET ", op.Offset.Value)
	}
	r.item()
	return r
}

// cutEstimates keeps the first rows, and fails unless each of them is surely ahead of all the others.
func (w *writer) cutEstimates(r *relation, limit uint64) *relation {
	order, place := r.sorted, w.name()
	r.add(fmt.Sprintf("row_number() OVER (ORDER BY %s) AS %s", order.keys, place))
	kept, left := fmt.Sprint(place, " <= ", limit), fmt.Sprint(place, " > ", limit)
	greater, lesser := kept, left
	if !order.descending {
		greater, lesser = left, kept
	}
	overlap := fmt.Sprintf("min(%s) FILTER (%s) OVER () < max(%s) FILTER (%s) OVER ()",
		order.first.sure.low, greater, order.first.sure.high, lesser)
	r.from = fmt.Sprintf("(SELECT * FROM %s QUALIFY %s)", r.from, unless(overlap, kept))
	r.tail = " ORDER BY " + place
	w.deciding |= order.parts
	return r
}
