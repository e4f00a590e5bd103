package chsql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
)

// In these, $1 is the argument and $2 any OVER clause. A Nullable argument makes them NULL over no values.
var plainAggregates = map[string]string{
	"count": "count($1)$2", "min": "min($1)$2", "max": "max($1)$2", "bool_and": "min($1)$2", "bool_or": "max($1)$2", "any_value": "any($1)$2",
	"count_if": "sum(toUInt8($1))$2", "countif": "sum(toUInt8($1))$2",
	"var_pop": "varPopStable($1)$2", "stddev_pop": "stddevPopStable($1)$2",
	"var_samp": "if(count($1)$2 < 2, NULL, varSampStable($1)$2)", "stddev_samp": "if(count($1)$2 < 2, NULL, stddevSampStable($1)$2)",
}

// In these, $3 is the second argument.
var pairAggregates = map[string]string{
	"corr":      "if(count($1 + $3)$2 = 0, NULL, if(count($1 + $3)$2 = 1, nan, corrStable($1, $3)$2))",
	"covar_pop": "covarPopStable($1, $3)$2", "covar_samp": "if(count($1 + $3)$2 < 2, NULL, covarSampStable($1, $3)$2)",
}

var aggregateSynonyms = map[string]string{
	"mean": "avg", "variance": "var_samp", "stddev": "stddev_samp", "quantile": "quantile_disc", "arbitrary": "first",
	"approx_quantile": "quantile_disc",
}

// aggregate translates a call over the rows of q. A filter turns the argument to NULL, which all of them pass over.
func (t *translation) aggregate(e *bound.Expression, q *query, over string) value {
	name, result, distinct := e.Qname.Last(), e.ReturnType.Row(), e.AggregateType == "DISTINCT" || e.Distinct
	name = cmp.Or(aggregateSynonyms[name], name)
	if name == "count" && distinct && e.Filter == nil && e.Children[0].Qname.Last() == "hash" {
		// Counting hashes is a way to count rows of values, NULLs included.
		return value{sql: cast(call("uniqExact", call("tuple", texts(t.keys(t.values(e.Children[0].Children, q.columns)))...))+over, result), typ: result}
	}
	args := t.values(e.Children, q.columns)
	x := value{sql: "1", typ: row.Uint8.Type()}
	if args != nil {
		x = args[0]
	}
	if x.typ.Kind == row.Invalid {
		x.typ = row.Int32.Type() // a bare NULL
	}
	if e.Filter != nil {
		x.sql = call("if", t.value(e.Filter, q.columns).sql, x.sql, "NULL")
	}
	x.sql = cast(x.sql, x.typ)
	sql := ""
	switch {
	case e.OrderBys != nil || len(e.ArgOrders) > 0:
		t.refuse("ORDER BY inside %s", name)
	case x.opaque, result.Kind == row.Invalid:
	case name == "count_star", name == "count" && args == nil:
		sql = "count(" + x.sql + ")" + over
	case distinct && name == "count", name == "approx_count_distinct":
		sql = "uniqExact(" + t.key(x).sql + ")" + over
	case distinct && name != "min" && name != "max":
		t.refuse("%s(DISTINCT ...)", name)
	case name == "first" && e.Filter == nil && q.order == nil:
		sql = "any_respect_nulls(" + x.sql + ")" + over
	case name == "sum" || name == "avg":
		sql = total(name, x, over)
	case name == "median" || name == "quantile_cont" || name == "quantile_disc":
		sql = t.quantile(name, e, x, over)
	case len(args) == 1 && x.typ.Float() && floatAggregates[name] != "":
		sql = fill(floatAggregates[name], x.sql, over)
	case len(args) == 2 && pairAggregates[name] != "":
		sql = fill(pairAggregates[name], x.sql, over, cast(args[1].sql, args[1].typ))
	case len(args) == 1:
		sql = fill(plainAggregates[name], x.sql, over)
	}
	if sql == "" {
		t.refuse("the aggregate %s", signature(name, args))
	}
	return value{sql: cast(sql, result), typ: result}
}

func total(name string, x value, over string) string {
	wide := x.sql
	switch {
	case x.typ.Kind == row.Bool:
		wide = cast(x.sql, row.Uint8.Type())
	case x.typ.Integer() && x.typ.Width() >= 4: // 2^32 rows would overflow ClickHouse's sum
		wide = cast(x.sql, wideInteger)
	case !x.typ.Numeric():
		return ""
	}
	if name == "sum" {
		return "sum(" + wide + ")" + over
	}
	return fill("(toFloat64(sum($1)$3) / count($2)$3)", wide, x.sql, over)
}

// quantile picks from the sorted values by DuckDB's rules, which are not those of any of ClickHouse's quantiles.
func (t *translation) quantile(name string, e *bound.Expression, x value, over string) string {
	shares, result := e.FunctionData.Quantiles, e.ReturnType.Row()
	if len(shares) != 1 {
		return ""
	}
	share, sort := value{sql: t.literal(&shares[0]), typ: shares[0].Type.Row()}, "arraySort($1)"
	if e.FunctionData.Desc {
		sort = "arrayReverse(arraySort($1))" // arrayReverseSort would leave NaNs last
	}
	at := func(index string) string { return "arrayElementOrNull(`#a`, toInt64(" + index + "))" }
	var picked string
	if name == "quantile_disc" || (!x.typ.Numeric() && !isTime(x.typ)) {
		if share.typ.Kind == row.Decimal {
			share.sql = cast(share.sql, wideDecimal(share.typ.Scale))
		}
		picked = at(fill("greatest(1, toInt64($1) - toInt64(floor($1 - $1 * $2)))", "length(`#a`)", share.sql))
	} else {
		rank := "((toFloat64(length(`#a`)) - 1) * toFloat64(" + share.sql + "))"
		picked = t.between(value{sql: at("floor" + rank + " + 1"), typ: x.typ}, value{sql: at("ceil" + rank + " + 1"), typ: x.typ}, "("+rank+" - floor"+rank+")", result)
	}
	// The lambda names the array, so that it is sorted once.
	return fmt.Sprintf("arrayMap(`#a` -> %s, [%s])[1]", picked, fill(sort, call("groupArray", x.sql)+over))
}

// between interpolates as DuckDB does for the type.
func (t *translation) between(low, high value, part string, result row.Type) string {
	switch {
	case isTime(low.typ):
		if low.typ.Kind == row.Date {
			low.sql, high.sql = t.wall(low), t.wall(high)
		}
		return stamp(fill("toInt64(round($1 * (1 - $3) + $2 * $3))", micros(low.sql), micros(high.sql), part))
	case result.Kind == row.Decimal:
		digits := func(v value) string {
			return fmt.Sprintf("toFloat64(%s * toInt128('1%s'))", cast(v.sql, wideDecimal(v.typ.Scale)), strings.Repeat("0", int(v.typ.Scale)))
		}
		return fromDigits(fill("trunc($1 + ($2 - $1) * $3)", digits(low), digits(high), part), result)
	}
	return fill("if($1 = $2, toFloat64($1), toFloat64($1) * (1 - $3) + toFloat64($2) * $3)", low.sql, high.sql, part)
}

var frameEnds = map[string]string{
	"UNBOUNDED_PRECEDING": "UNBOUNDED PRECEDING", "UNBOUNDED_FOLLOWING": "UNBOUNDED FOLLOWING", "CURRENT_ROW_RANGE": "CURRENT ROW", "CURRENT_ROW_ROWS": "CURRENT ROW",
	"EXPR_PRECEDING_ROWS": "$1 PRECEDING", "EXPR_FOLLOWING_ROWS": "$1 FOLLOWING",
}

func (t *translation) frame(e *bound.Expression) string {
	end := func(kind string, distance *bound.Expression) string {
		rows, known := int64(0), true
		if distance != nil {
			rows, known = distance.Value.Integer()
		}
		if frameEnds[kind] == "" || !known || e.Exclude != "NO_OTHER" {
			return t.refuse("a window frame other than of whole ROWS, or up to the current row")
		}
		return fill(frameEnds[kind], fmt.Sprint(rows))
	}
	unit := " RANGE"
	if strings.HasSuffix(e.Start, "_ROWS") || strings.HasSuffix(e.End, "_ROWS") {
		unit = " ROWS"
	}
	return unit + " BETWEEN " + end(e.Start, e.StartExpr) + " AND " + end(e.End, e.EndExpr)
}

var rankings = map[string]string{"WINDOW_ROW_NUMBER": "row_number", "WINDOW_RANK": "rank", "WINDOW_RANK_DENSE": "dense_rank", "WINDOW_LAG": "lag", "WINDOW_LEAD": "lead"}

func (t *translation) window(e *bound.Expression, q *query) value {
	over, order := " OVER (", t.sortKeys(e.Orders, q.columns)
	if partitions := t.keys(t.values(e.Partitions, q.columns)); partitions != nil {
		over += "PARTITION BY " + strings.Join(texts(partitions), ", ")
	}
	if e.Type == "WINDOW_AGGREGATE" {
		frame := t.frame(e)
		if order == nil && strings.HasPrefix(frame, " ROWS") {
			order = q.order
		}
		return t.aggregate(e, q, over+orderBy(order)+frame+")")
	}
	name, result := rankings[e.Type], e.ReturnType.Row()
	if name == "" || e.IgnoreNulls || len(e.ArgOrders) > 0 || result.Kind == row.Invalid {
		return value{sql: t.refuse("the window function %s, as it is used here,", strings.ToLower(strings.TrimPrefix(e.Type, "WINDOW_")))}
	}
	if order == nil && !slices.Contains([]string{"rank", "dense_rank"}, name) {
		order = q.order
	}
	var args []string
	for i, a := range t.values(e.Children, q.columns) {
		if distance, known := a.constant.Integer(); i != 1 {
			a.sql = cast(a.sql, result)
		} else if !known || distance < 0 {
			t.refuse("%s by other than a constant number of rows from 0 up", name)
		}
		args = append(args, a.sql)
	}
	return value{sql: cast(call(name, args...)+over+orderBy(order)+")", result), typ: result}
}
