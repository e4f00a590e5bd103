package chsql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
)

var joinKinds = map[string]string{"INNER": "ALL INNER", "LEFT": "ALL LEFT", "RIGHT": "ALL RIGHT", "FULL": "ALL FULL", "SEMI": "SEMI LEFT", "ANTI": "ANTI LEFT"}

// join leaves the left side unnested where it can, so that each shard joins its own rows.
func (t *translation) join(op *bound.Operator) *query {
	q, right := t.input(op), t.nest(t.operator(op.Children[1]))
	if op.JoinType == "RIGHT" || op.JoinType == "FULL" {
		q = t.nest(q)
	}
	if op.JoinType == "MARK" {
		return t.mark(op, q, right)
	}
	both := slices.Concat(q.columns, right.columns)
	var on []string
	for _, c := range op.Conditions {
		if c.Right == nil {
			on = append(on, t.value(c.Left, both).sql)
		} else {
			on = append(on, t.compare(c.Comparison, t.value(c.Left, q.columns), t.value(c.Right, right.columns)))
		}
	}
	if op.Condition != nil {
		on = append(on, t.value(op.Condition, both).sql)
	}
	switch kind, known := joinKinds[op.JoinType]; {
	case op.Type == "LOGICAL_CROSS_PRODUCT":
		q.from += " GLOBAL CROSS JOIN " + right.from
	case known:
		q.from += fmt.Sprintf(" GLOBAL %s JOIN %s ON %s", kind, right.from, cmp.Or(strings.Join(on, " AND "), "1"))
	case op.JoinType == "SINGLE":
		t.refuse("a correlated subquery")
	default:
		t.refuse("a join of kind %s", op.JoinType)
	}
	if op.JoinType != "SEMI" && op.JoinType != "ANTI" {
		q.columns, q.order = both, nil
	}
	return q
}

// mark adds a column for x IN (SELECT ...).
func (t *translation) mark(op *bound.Operator, q, right *query) *query {
	if len(op.Conditions) != 1 || op.Conditions[0].Comparison != "COMPARE_EQUAL" {
		t.refuse("a correlated subquery, ANY, ALL, or IN over several columns")
		return q
	}
	x, y := t.identity(t.value(op.Conditions[0].Left, q.columns)), t.identity(t.value(op.Conditions[0].Right, right.columns))
	// What the subquery holds: nothing (0), only values (1), or a NULL (2).
	holds := fmt.Sprintf("(SELECT ifNull(max(1 + isNull(%s)), 0) FROM %s)", y, right.from)
	q.columns = append(q.columns, value{typ: row.Bool.Type(), sql: cast(fmt.Sprintf(
		"multiIf(%[1]s = 0, 0, isNull(%[2]s), NULL, %[2]s GLOBAL IN (SELECT %[3]s FROM %[4]s), 1, %[1]s = 2, NULL, 0)", holds, x, y, right.from), row.Bool.Type())})
	return q
}
