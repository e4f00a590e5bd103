package chsql

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// halfAway rounds a double as DuckDB's round does. The constant is the double just under a half.
const halfAway = "trunc($1 + sign($1) * 0.49999999999999994)"

var wideInteger = row.HugeInt.Type()

func wideDecimal(scale uint8) row.Type {
	return row.Type{Kind: row.Decimal, Precision: 38, Scale: scale}
}

// narrow casts a whole number to an integer type, and fails where it does not fit.
func (t *translation) narrow(sql string, to row.Type) string {
	if t.failures == nil {
		return call("accurateCast", sql, Text(Nullable(to)))
	}
	fitted := call("accurateCastOrNull", sql, Text(Type(to)))
	t.failures = append(t.failures, fill("(isNotNull($1) AND isNull($2))", sql, fitted))
	return fitted
}

// fromDigits makes a decimal of its unscaled digits.
func fromDigits(sql string, to row.Type) string {
	return cast(fmt.Sprintf("concat(toString(toInt128(%s)), 'e-%d')", sql, to.Scale), to)
}

// convert translates CAST. Text is never read, since the engines take different spellings.
func (t *translation) convert(v value, to row.Type) string {
	from := v.typ
	switch {
	case from == to, v.sql == "NULL":
		return cast(v.sql, to)
	case to.Kind == row.String:
		if sql := t.toText(v); sql != "" {
			return cast(sql, to)
		}
	case isTime(from) && isTime(to):
		return t.fromWall(t.wall(v), to)
	case !from.Numeric() && from.Kind != row.Bool:
	case to.Kind == row.Bool:
		return "(" + v.sql + " != 0)"
	case to.Kind == row.Float32 && from.Kind == row.Float64:
		return t.unless(fill("(isFinite($1) AND isInfinite(toFloat32($1)))", v.sql), "the value does not fit FLOAT", cast(v.sql, to))
	case to.Float(), from.Kind == row.Bool && to.Numeric():
		return cast(v.sql, to)
	case to.Integer() && from.Kind == row.Decimal:
		return t.narrow("toInt128(round("+v.sql+"))", to)
	case to.Integer() && from.Float():
		return t.narrow("round("+v.sql+")", to)
	case to.Integer() && from.Kind < to.Kind && to.Kind <= row.HugeInt:
		return cast(v.sql, to)
	case to.Integer():
		return t.narrow(v.sql, to)
	case to.Kind == row.Decimal:
		return t.toDecimal(v, to)
	}
	return t.refuse("a cast from %s to %s", from, to)
}

func (t *translation) toDecimal(v value, to row.Type) string {
	from, whole := v.typ, int(to.Precision-to.Scale)
	tooLarge := func(magnitude string, digits int, sql string) string {
		return t.unless(fmt.Sprintf("NOT (abs(toFloat64(%s)) < 1e%d)", magnitude, digits), "the value does not fit "+to.String(), sql)
	}
	switch {
	case from.Float():
		digits := fill(halfAway, fmt.Sprintf("(%s * 1e%d)", v.sql, to.Scale))
		return tooLarge(digits, int(to.Precision), fromDigits(digits, to))
	case from.Kind == row.HugeInt:
		return tooLarge(v.sql, whole, cast("toString("+v.sql+")", to))
	case from.Kind != row.Decimal && float64(whole) > 8*float64(from.Width())*math.Log10(2),
		from.Kind == row.Decimal && from.Scale <= to.Scale && int(from.Precision-from.Scale) <= whole:
		return cast(v.sql, to)
	}
	rounded := fmt.Sprintf("round(%s, %d)", v.sql, to.Scale)
	return tooLarge(rounded, whole, cast(rounded, to))
}

// onDoubles are the functions that mean the same in both engines, by ClickHouse's name.
var onDoubles = map[string]string{
	"sqrt": "sqrt", "cbrt": "cbrt", "exp": "exp", "ln": "log", "log2": "log2", "log10": "log10", "sin": "sin", "cos": "cos", "tan": "tan",
	"pow": "pow", "power": "pow", "**": "pow", "^": "pow", "isfinite": "isFinite", "isinf": "isInfinite", "isnan": "isNaN",
}

func (t *translation) number(name string, args []value, result row.Type) string {
	for _, a := range args {
		if !a.typ.Numeric() {
			return ""
		}
	}
	sql := texts(args)
	switch {
	case args == nil:
		return ""
	case onDoubles[name] != "":
		return call(onDoubles[name], sql...)
	case name == "log" && len(args) == 1:
		return call("log10", sql...)
	case name == "sign" && args[0].typ.Float():
		return fill("if(isNaN($1), 0, sign($1))", sql...)
	case name == "sign", name == "floor", name == "ceil", name == "ceiling", name == "trunc" && len(args) == 1:
		return call(name, sql...)
	case name == "round":
		return t.round(args)
	case name == "+" && len(args) == 1:
		return sql[0]
	case name == "abs", name == "-" && len(args) == 1:
		return t.arithmetic(strings.Replace(name, "-", "negate", 1)+"($1)", args, result)
	case name == "+", name == "-", name == "*", name == "/" && result.Float():
		return t.arithmetic("($1 "+name+" $2)", args, result)
	case name == "//" && result.Float():
		return t.unless(fill("isNotNull($1) AND $2 = 0", sql...), "division by zero", t.arithmetic("($1 / $2)", args, result))
	case name == "%" && result.Float():
		return remainder(args[0], args[1])
	case (name == "%" || name == "//") && result.Integer():
		return t.divide(name, args)
	}
	return ""
}

// arithmetic works in a wider type, since ClickHouse wraps around where DuckDB fails.
func (t *translation) arithmetic(form string, args []value, result row.Type) string {
	sql := texts(args)
	for i, a := range args {
		switch {
		case result.Kind == row.Decimal && a.typ.Kind == row.HugeInt:
			sql[i] = t.toDecimal(a, wideDecimal(0))
		case result.Kind == row.Decimal:
			sql[i] = cast(a.sql, wideDecimal(a.typ.Scale))
		case result.Integer() && result.Width() <= 2, result.Kind == row.Int32:
			sql[i] = cast(a.sql, row.Int64.Type())
		case result.Integer():
			sql[i] = cast(a.sql, wideInteger)
		}
	}
	if result.Integer() && result != wideInteger {
		return t.narrow(fill(form, sql...), result)
	}
	if result != wideInteger {
		return fill(form, sql...)
	}
	// No integer is wider, so a double tells the size.
	doubles := make([]string, len(sql))
	for i := range sql {
		doubles[i] = call("toFloat64", sql[i])
	}
	return t.unless("(abs("+fill(form, doubles...)+") >= pow(2, 127))", "the value does not fit HUGEINT", fill(form, sql...))
}

// remainder translates % on doubles. ClickHouse's is a - trunc(a / b) * b, which is exact only while a double holds whole numbers.
func remainder(a, b value) string {
	if b.constant == nil {
		return ""
	}
	if divisor, err := strconv.ParseFloat(b.constant.Digits(), 64); err != nil || math.Mod(divisor, 1) != 0 {
		return ""
	}
	return fill("if(throwIf(ifNull(isFinite($1) AND abs($1) > pow(2, 53), 0), 'the remainder of a double past 2^53 would not be exact'), NULL, $1 % $2)", a.sql, b.sql)
}

func (t *translation) divide(operator string, args []value) string {
	name := map[string]string{"%": "modulo", "//": "intDiv"}[operator]
	if divisor, ok := args[1].constant.Integer(); ok && divisor != 0 || t.failures == nil {
		return call(name, args[0].sql, args[1].sql)
	}
	t.failures = append(t.failures, fill("(isNotNull($1) AND $2 = 0)", args[0].sql, args[1].sql))
	return call(name, args[0].sql, "nullIf("+args[1].sql+", 0)")
}

func (t *translation) round(args []value) string {
	places, known := int64(0), true
	if len(args) == 2 {
		places, known = args[1].constant.Integer()
	}
	switch x := args[0]; {
	case !known || places < -18 || places > 18:
		return ""
	case x.typ.Integer() && x.typ != wideInteger:
		return t.narrow(fmt.Sprintf("round(%s, %d)", cast(x.sql, wideInteger), places), x.typ)
	case !x.typ.Float():
		return fmt.Sprintf("round(%s, %d)", x.sql, places)
	case places < 0:
		return fmt.Sprintf("(%s * 1e%d)", fill(halfAway, fmt.Sprintf("(%s / 1e%d)", x.sql, -places)), -places)
	case places == 0:
		return fill(halfAway, x.sql)
	default:
		return fmt.Sprintf("if(abs(%[1]s) < 1e290, %[2]s / 1e%[3]d, %[1]s)", x.sql, fill(halfAway, fmt.Sprintf("(%s * 1e%d)", x.sql, places)), places)
	}
}
