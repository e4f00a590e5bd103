package plan

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

const tooCorrelated = "it has a subquery that is not tied to its row by equal keys alone"

// For most correlated subqueries, the binder puts the outer rows in one CTE, and the distinct values that
// the subquery reads of them in another. It joins the subquery to the second, and that to the first.
// We undo this: the second becomes a relation of no input, whose columns are those of the outer rows.
const correlationPrefix, distinctCorrelationPrefix = "__duckdb_delim_", "__duckdb_delim_dedup_"

func (b *builder) correlate(op *bound.Operator) *relation {
	defined := op.Children[0]
	if !strings.HasPrefix(op.CTEName, distinctCorrelationPrefix) {
		r := b.operator(defined)
		if r.grouped() {
			r = b.subquery(r)
		}
		b.correlations[op.TableIndex] = r
		return b.operator(op.Children[1])
	}
	if len(defined.Children) != 1 || b.correlations[defined.Children[0].CTEIndex] == nil {
		b.fail(tooCorrelated)
		return &relation{}
	}
	rows := b.correlations[defined.Children[0].CTEIndex]
	b.correlations[op.TableIndex] = &relation{columns: b.values(defined.Groups, rows)}
	return b.operator(op.Children[1])
}

// correlated returns one of those CTEs. Each can be read once, as its inputs are not copied.
func (b *builder) correlated(cte uint64) *relation {
	r := b.correlations[cte]
	if r == nil {
		b.fail(tooCorrelated)
		return &relation{}
	}
	delete(b.correlations, cte)
	return r
}

// aggregateCorrelated is aggregate for a relation whose filter reads the outer row. It groups by what that
// filter equates with the row, and leaves the equalities to the relation above, which can be joined by them.
func (b *builder) aggregateCorrelated(op *bound.Operator, r *relation) {
	keys, rest := conditions{r.Filter, r.equalities}.keys(r.inputs)
	columns := b.values(op.Groups, r)
	var grouped []bound.Value
	var places []int
	for i, column := range columns {
		if these, _ := reads(column.Expr, r.inputs...); these {
			grouped, places = append(grouped, column), append(places, i)
		}
	}
	for _, key := range keys {
		grouped = append(grouped, bound.Value{Expr: key.Own})
	}
	r.Filter = rest
	r.columns = b.aggregates(op, r, r.groupBy(grouped))
	*r = *b.subquery(r)
	for i, place := range places {
		columns[place] = r.columns[i]
	}
	for i, key := range keys {
		own, operator := r.columns[len(places)+i].Expr, "="
		if key.NullsMatch {
			operator = "IS NOT DISTINCT FROM"
		}
		written := ast.Op(operator, own, key.Outer)
		r.Filter = ast.And(r.Filter, written)
		r.equalities = append(r.equalities, equality{own, key.Outer, key.NullsMatch, written})
	}
	r.columns = append(columns, r.columns[len(grouped):]...)
}
