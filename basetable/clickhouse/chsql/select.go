package chsql

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
)

// query is one SELECT in the making. Filters and projections are folded into it, and not nested,
// because a Distributed table hands its shards only the SELECT that names it.
type query struct {
	from    string
	where   []string
	groupBy string
	columns []value
	// order outlives its own SELECT, since DuckDB keeps a subquery's order and ClickHouse does not.
	order []sortKey
	limit string
}

type sortKey struct{ sql, direction string }

func orderBy(keys []sortKey) string {
	if keys == nil {
		return ""
	}
	items := make([]string, len(keys))
	for i, k := range keys {
		items[i] = k.sql + " " + k.direction
	}
	return " ORDER BY " + strings.Join(items, ", ")
}

func (q *query) render(items []string, ordered bool) string {
	sql := "SELECT " + cmp.Or(strings.Join(items, ", "), "1") + " FROM " + q.from
	if q.where != nil {
		sql += " WHERE " + strings.Join(q.where, " AND ")
	}
	if sql += q.groupBy; ordered || q.limit != "" {
		sql += orderBy(q.order)
	}
	return sql + q.limit
}

// nest returns a query of q's result.
func (t *translation) nest(q *query) *query {
	outer := &query{columns: slices.Clone(q.columns), order: slices.Clone(q.order)}
	var items []string
	name := func(sql *string) {
		alias := t.alias()
		items, *sql = append(items, *sql+" AS "+alias), alias
	}
	for i := range outer.columns {
		name(&outer.columns[i].sql)
		outer.columns[i].fields = nil
	}
	for i := range outer.order {
		name(&outer.order[i].sql)
	}
	outer.from = "(" + q.render(items, false) + ") AS " + t.alias()
	t.count(len(outer.from) / 4) // inputs are long, and are written again at each level
	return outer
}

// input returns an operator's first child, in a form that can take another clause.
func (t *translation) input(op *bound.Operator) *query {
	q := t.operator(op.Children[0])
	if q.limit != "" {
		return t.nest(q)
	}
	return q
}

var unknownOperators = map[string]string{
	"LOGICAL_DELIM_JOIN": "a correlated subquery", "LOGICAL_DEPENDENT_JOIN": "a correlated subquery", "LOGICAL_RECURSIVE_CTE": "WITH RECURSIVE",
	"LOGICAL_SAMPLE": "USING SAMPLE", "LOGICAL_EXPRESSION_GET": "VALUES",
}

func (t *translation) operator(op *bound.Operator) *query {
	if t.err != nil {
		return &query{}
	}
	switch op.Type {
	case "LOGICAL_GET":
		return t.get(op)
	case "LOGICAL_DUMMY_SCAN":
		return oneRow()
	case "LOGICAL_EMPTY_RESULT":
		q := &query{from: "system.one", where: []string{"0"}}
		for _, typ := range op.ReturnTypes {
			q.columns = append(q.columns, value{sql: t.literal(&bound.Constant{Type: typ, IsNull: true}), typ: typ.Row()})
		}
		return t.nest(q)
	case "LOGICAL_PROJECTION":
		q := t.operator(op.Children[0])
		q.columns = t.values(op.Expressions, q.columns)
		return q
	case "LOGICAL_FILTER":
		q := t.input(op)
		q.where = append(q.where, texts(t.values(op.Expressions, q.columns))...)
		return q
	case "LOGICAL_ORDER_BY":
		q := t.input(op)
		q.order = t.sortKeys(op.Orders, q.columns)
		return q
	case "LOGICAL_LIMIT":
		q := t.input(op)
		q.limit = fmt.Sprintf(" LIMIT %d OFFSET %d", t.rowCount(op.Limit, math.MaxInt64), t.rowCount(op.Offset, 0))
		return q
	case "LOGICAL_AGGREGATE_AND_GROUP_BY":
		return t.group(op)
	case "LOGICAL_DISTINCT":
		return t.distinct(op)
	case "LOGICAL_WINDOW":
		q := t.input(op)
		for _, e := range op.Expressions {
			q.columns = append(q.columns, t.window(e, q))
		}
		return t.nest(q)
	case "LOGICAL_COMPARISON_JOIN", "LOGICAL_ANY_JOIN", "LOGICAL_CROSS_PRODUCT":
		return t.join(op)
	case "LOGICAL_UNION", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT":
		return t.combine(op)
	case "LOGICAL_MATERIALIZED_CTE":
		t.ctes[op.TableIndex] = op.Children[0]
		return t.operator(op.Children[1])
	case "LOGICAL_CTE_REF":
		return t.operator(t.ctes[op.CTEIndex])
	}
	t.refuse("%s", cmp.Or(unknownOperators[op.Type], strings.ReplaceAll(strings.TrimPrefix(op.Type, "LOGICAL_"), "_", " ")))
	return &query{}
}

func oneRow() *query { return &query{from: "system.one", columns: []value{{sql: "0"}}} }

func (t *translation) get(op *bound.Operator) *query {
	table, known := t.tables[op.FunctionData.Table]
	if !known {
		t.refuse("the table function %s", op.Qname.Last())
	}
	q := &query{from: table.From + " AS " + t.alias()}
	if table.Where != "" {
		q.where = []string{table.Where}
	}
	for _, c := range op.ColumnIndexes {
		column := value{sql: "0", typ: row.Int64.Type()} // what count(*) asks for
		if c.Index < uint64(len(op.Names)) {
			column = value{sql: Ident(op.Names[c.Index]), typ: op.ReturnedTypes[c.Index].Row()}
		}
		q.columns = append(q.columns, column)
	}
	return q
}

func (t *translation) rowCount(b bound.Limit, unset uint64) uint64 {
	switch b.Type {
	case "CONSTANT_VALUE":
		return b.Value
	case "UNSET", "":
	default:
		t.refuse("a LIMIT or OFFSET that is not a plain number")
	}
	return unset
}

func (t *translation) sortKeys(orders []bound.Ordering, columns []value) (keys []sortKey) {
	for _, o := range orders {
		direction := "ASC "
		if o.Type == "DESCENDING" {
			direction = "DESC "
		}
		v := t.value(o.Expression, columns)
		if v.typ.Float() {
			keys = append(keys, sortKey{call("isNaN", v.sql), direction + o.NullOrder})
		}
		keys = append(keys, sortKey{t.key(v).sql, direction + o.NullOrder})
	}
	return keys
}

func (t *translation) keys(values []value) (keys []value) {
	for _, v := range values {
		keys = append(keys, t.key(v))
	}
	return keys
}

func (t *translation) group(op *bound.Operator) *query {
	q := t.input(op)
	if len(op.GroupingSets) > 1 || len(op.GroupingFunctions) > 0 {
		t.refuse("ROLLUP, CUBE, GROUPING SETS or grouping()")
	}
	columns := t.keys(t.values(op.Groups, q.columns))
	if columns != nil {
		q.groupBy = " GROUP BY " + strings.Join(texts(columns), ", ")
	} else if len(op.Expressions) == 0 { // HAVING alone makes one group
		return oneRow()
	}
	for _, e := range op.Expressions {
		columns = append(columns, t.aggregate(e, q, ""))
	}
	q.columns, q.order = columns, nil
	return t.nest(q)
}

func (t *translation) distinct(op *bound.Operator) *query {
	q := t.input(op)
	if op.DistinctType != "DISTINCT" {
		t.refuse("DISTINCT ON")
	} else if len(op.DistinctTargets) < len(q.columns) {
		t.refuse("DISTINCT with an ORDER BY of what it does not select")
	}
	q.columns = t.keys(q.columns)
	// Unlike DISTINCT, GROUP BY can spill.
	q.groupBy, q.order = " GROUP BY "+strings.Join(texts(q.columns), ", "), nil
	return t.nest(q)
}

func (t *translation) combine(op *bound.Operator) *query {
	word := strings.TrimPrefix(op.Type, "LOGICAL_")
	if op.All && word != "UNION" {
		t.refuse("%s ALL", word)
	}
	q := &query{}
	var selects []string
	for _, child := range op.Children {
		side := t.operator(child)
		var items []string
		q.columns = nil
		for i, c := range side.columns {
			if !op.All {
				c = t.key(c)
			}
			name := fmt.Sprintf("`#%d.%d`", op.TableIndex, i)
			items, q.columns = append(items, c.sql+" AS "+name), append(q.columns, value{sql: name, typ: c.typ})
		}
		selects = append(selects, "("+side.render(items, false)+")")
	}
	if op.All {
		word += " ALL"
	} else {
		word += " DISTINCT"
	}
	q.from = "(" + strings.Join(selects, " "+word+" ") + ") AS " + t.alias()
	t.count(len(q.from) / 4)
	return q
}
