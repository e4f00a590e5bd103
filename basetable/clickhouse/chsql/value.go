package chsql

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
)

// value is a translated expression. Its SQL can stand as an operand.
type value struct {
	sql string
	typ row.Type
	// constant is nil unless the value is one.
	constant *bound.Constant
	// fields holds a struct's, by name. Its own SQL then only tells whether it is NULL.
	fields map[string]value
	// opaque marks a struct or an interval, whose SQL does not tell one from another.
	opaque bool
}

func texts(values []value) []string {
	sql := make([]string, len(values))
	for i, v := range values {
		sql[i] = v.sql
	}
	return sql
}

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

// fill puts the arguments in place of $1 and $2.
func fill(form string, args ...string) string {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), arg)
	}
	return strings.NewReplacer(pairs...).Replace(form)
}

func (t *translation) values(expressions []*bound.Expression, columns []value) (values []value) {
	for _, e := range expressions {
		values = append(values, t.value(e, columns))
	}
	return values
}

func (t *translation) value(e *bound.Expression, columns []value) value {
	v := value{sql: "NULL", typ: e.ReturnType.Row()}
	switch {
	case t.err != nil:
		return v
	case e.ReturnType.Info.Collation != "":
		t.refuse("COLLATE")
	case e.Class == "BOUND_REF":
		v = columns[e.Index]
	case e.Class == "BOUND_CONSTANT":
		v = value{sql: t.literal(e.Value), typ: e.Value.Type.Row(), constant: e.Value}
	case e.Class == "BOUND_CASE":
		v = t.choose(e, columns)
	case e.Type == "OPERATOR_TRY":
		v = t.try(e.Children[0], columns)
	default:
		v = t.apply(e, t.values(e.Children, columns))
	}
	v.opaque = e.ReturnType.ID == "STRUCT" || e.ReturnType.ID == "INTERVAL" || e.Value != nil && e.Value.Type.ID == "INTERVAL"
	t.count(len(v.sql))
	return v
}

func (t *translation) literal(c *bound.Constant) string {
	switch typ := c.Type.Row(); {
	case c.Type.ID == "NULL", c.IsNull && typ.Kind == row.Invalid:
		return "NULL"
	case c.IsNull:
		return cast("NULL", typ)
	case c.Type.ID == "INTERVAL":
		return "'an interval'" // those that take one read its constant
	case typ.Kind == row.String:
		text, _ := c.Text()
		return Text(text)
	case typ.Kind == row.Bool:
		return "toBool(" + c.Digits() + ")"
	case typ.Kind == row.Decimal:
		return fmt.Sprintf("CAST('%se-%d' AS %s)", c.Digits(), typ.Scale, Type(typ))
	case typ.Float():
		// ClickHouse's reading of digits can be off in the last place.
		f, err := strconv.ParseFloat(c.Digits(), 64)
		if err == nil {
			return fmt.Sprintf("to%s(reinterpretAsFloat64(toUInt64(%d)))", Type(typ), math.Float64bits(f))
		}
	case typ.Kind == row.HugeInt:
		return "toInt128('" + c.Digits() + "')"
	case typ.Integer():
		return "to" + Type(typ) + "(" + c.Digits() + ")"
	case typ.Kind == row.Date:
		return "addDays(toDate32('1970-01-01'), " + c.Digits() + ")" // a conversion would clamp it
	case typ.Kind == row.Timestamp, typ.Kind == row.TimestampTZ:
		return stamp("toInt64(" + c.Digits() + ")")
	}
	return t.refuse("a constant of type %s", c.Type.ID)
}

// choose translates CASE.
func (t *translation) choose(e *bound.Expression, columns []value) value {
	var parts []value
	var failures []string
	branch := func(then *bound.Expression) {
		outer := t.failures
		if outer != nil {
			t.failures = []string{}
		}
		parts = append(parts, t.value(then, columns))
		failures, t.failures = append(failures, anyOf(t.failures)), outer
	}
	for _, check := range e.Checks {
		when := t.value(check.When, columns)
		parts, failures = append(parts, when), append(failures, when.sql)
		branch(check.Then)
	}
	if branch(e.Else); t.failures != nil {
		t.failures = append(t.failures, call("multiIf", failures...))
	}
	v := value{sql: call("multiIf", texts(parts)...), typ: e.ReturnType.Row()}
	for _, field := range e.ReturnType.Info.Fields {
		chosen := texts(parts)
		for i, part := range parts {
			if i%2 == 1 || i == len(parts)-1 {
				chosen[i] = cmp.Or(part.fields[field.First].sql, "NULL")
			}
		}
		v.setField(field.First, call("multiIf", chosen...))
	}
	return v
}

func (v *value) setField(name, sql string) {
	if v.fields == nil {
		v.fields = map[string]value{}
	}
	v.fields[name] = value{sql: sql}
}

func anyOf(conditions []string) string {
	return "ifNull(" + strings.Join(append(slices.Clip(conditions), "0"), " OR ") + ", 0)"
}

func (t *translation) try(e *bound.Expression, columns []value) value {
	outer := t.failures
	t.failures = []string{}
	inner := t.value(e, columns)
	failed := anyOf(t.failures)
	t.failures = outer
	v := value{sql: call("if", failed, "NULL", inner.sql), typ: inner.typ}
	for name, field := range inner.fields {
		v.setField(name, call("if", failed, "NULL", field.sql))
	}
	return v
}

// unless returns a value, but fails as DuckDB does on the rows where a condition holds.
func (t *translation) unless(condition, message, sql string) string {
	if condition = "ifNull(" + condition + ", 0)"; t.failures == nil {
		condition = call("throwIf", condition, Text(message))
	} else {
		t.failures = append(t.failures, condition)
	}
	return call("if", condition, "NULL", sql)
}

var comparisons = map[string]string{
	"COMPARE_EQUAL": "($1 = $2)", "COMPARE_NOTEQUAL": "($1 != $2)", "COMPARE_LESSTHAN": "($1 < $2)", "COMPARE_GREATERTHAN": "($1 > $2)",
	"COMPARE_LESSTHANOREQUALTO": "($1 <= $2)", "COMPARE_GREATERTHANOREQUALTO": "($1 >= $2)",
	"COMPARE_NOT_DISTINCT_FROM": "isNotDistinctFrom($1, $2)", "COMPARE_DISTINCT_FROM": "(NOT isNotDistinctFrom($1, $2))",
}

func (t *translation) compare(how string, a, b value) string {
	switch {
	case comparisons[how] == "":
		return t.refuse("the comparison %s", how)
	case a.typ.Float() && floatComparisons[how] != "":
		return fill(floatComparisons[how], a.sql, b.sql)
	}
	return fill(comparisons[how], t.identity(a), t.identity(b))
}

func (t *translation) in(x value, list []value) string {
	if !x.typ.Float() && !x.opaque && !slices.ContainsFunc(list, func(v value) bool { return v.constant == nil || v.constant.IsNull }) {
		return "(" + x.sql + " IN (" + strings.Join(texts(list), ", ") + "))"
	}
	equals := make([]string, len(list))
	for i, v := range list {
		equals[i] = t.compare("COMPARE_EQUAL", x, v)
	}
	return "(" + strings.Join(equals, " OR ") + ")"
}

// apply translates an operator or a function.
func (t *translation) apply(e *bound.Expression, args []value) value {
	v, name := value{typ: e.ReturnType.Row()}, e.Qname.Last()
	switch {
	case t.err != nil:
		v.sql = "NULL"
	case name == "struct_pack":
		v.sql = "1"
		for i, field := range e.ReturnType.Info.Fields {
			v.setField(field.First, args[i].sql)
		}
	case name == "struct_extract":
		field, _ := args[1].constant.Text()
		if v.sql = args[0].fields[field].sql; v.sql == "" {
			t.refuse("a struct")
		}
	case e.Type == "OPERATOR_IS_NULL":
		v.sql = call("isNull", args[0].sql)
	case e.Type == "OPERATOR_IS_NOT_NULL":
		v.sql = call("isNotNull", args[0].sql)
	case e.ReturnType.ID == "NULL":
		v.sql = "NULL"
	case e.Class == "BOUND_CONJUNCTION":
		v = value{sql: "(" + strings.Join(texts(args), " "+strings.TrimPrefix(e.Type, "CONJUNCTION_")+" ") + ")", typ: row.Bool.Type()}
	case v.typ.Kind == row.Invalid:
		v.sql = t.refuse("%s, which gives a value of type %s,", cmp.Or(name, e.Type), e.ReturnType.ID)
	case slices.ContainsFunc(args, func(a value) bool { return a.fields != nil }):
		v.sql = t.refuse("a struct")
	case e.Type == "OPERATOR_NOT":
		v.sql = "(NOT " + args[0].sql + ")"
	case e.Type == "OPERATOR_COALESCE":
		v.sql = call("coalesce", texts(args)...)
	case e.Type == "COMPARE_IN":
		v.sql = t.in(args[0], args[1:])
	case e.Type == "COMPARE_NOT_IN":
		v.sql = "(NOT " + t.in(args[0], args[1:]) + ")"
	case e.Type == "COMPARE_BETWEEN":
		v.sql = "(" + t.compare("COMPARE_GREATERTHANOREQUALTO", args[0], args[1]) + " AND " + t.compare("COMPARE_LESSTHANOREQUALTO", args[0], args[2]) + ")"
	case strings.HasPrefix(e.Type, "COMPARE_"):
		v.sql = t.compare(e.Type, args[0], args[1])
	case e.Type == "OPERATOR_CAST" && e.Children[0].ReturnType.ID == "NULL":
		v.sql = cast("NULL", v.typ)
	case e.Type == "OPERATOR_CAST" && e.FunctionData.TryCast:
		outer := t.failures
		t.failures = []string{}
		v.sql, t.failures = t.convert(args[0], v.typ), outer
	case e.Type == "OPERATOR_CAST":
		v.sql = t.convert(args[0], v.typ)
	default:
		v.sql = t.function(cmp.Or(name, e.Type), args, v.typ)
	}
	return v
}

// function gives each family of functions its turn. One that does not know the call returns "".
func (t *translation) function(name string, args []value, result row.Type) string {
	for _, family := range []func(string, []value, row.Type) string{t.general, t.time, t.number, t.text} {
		if sql := family(name, args, result); sql != "" {
			return cast(sql, result)
		}
	}
	return t.refuse("the function %s", signature(name, args))
}

func signature(name string, args []value) string {
	types := make([]string, len(args))
	for i, a := range args {
		if types[i] = a.typ.String(); a.constant != nil {
			types[i] = "constant " + a.constant.Type.ID
		}
	}
	return call(name, types...)
}

func (t *translation) general(name string, args []value, result row.Type) string {
	switch name {
	case "greatest", "least":
		return extreme(name, args, result)
	case "create_sort_key": // what DuckDB makes of it
		return t.refuse("ORDER BY inside an aggregate")
	case "stratad_hll_coupon": // what our macro makes of it
		return t.refuse("hll_accumulate")
	case "siphash64":
		return call("sipHash64", texts(args)...)
	case "constant_or_null": // what DuckDB makes of a comparison whose outcome it knows
		var nulls []string
		for _, a := range args[1:] {
			nulls = append(nulls, call("isNull", a.sql))
		}
		return call("if", anyOf(nulls), "NULL", args[0].sql)
	case "error":
		if message, ok := args[0].constant.Text(); ok {
			return t.unless("materialize(1)", message, "NULL")
		}
	}
	return ""
}
