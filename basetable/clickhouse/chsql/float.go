package chsql

import (
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// To DuckDB a NaN equals itself and is the greatest number, and -0 is 0. ClickHouse compares
// as IEEE 754 does, and groups by bits. A division by zero is enough to meet the difference.

// key returns a value as it must be grouped, joined or partitioned.
func (t *translation) key(v value) value {
	if v.opaque {
		t.refuse("comparing, grouping or sorting a struct or an interval")
	}
	if v.typ.Float() {
		v.sql = cast(fill("if(isNaN($1), nan, $1 + 0)", v.sql), v.typ)
	}
	return v
}

// identity returns SQL that is equal for the values that are equal to DuckDB.
func (t *translation) identity(v value) string {
	if v = t.key(v); v.typ.Float() {
		return "reinterpretAsUInt64(toFloat64(" + v.sql + "))"
	}
	return v.sql
}

var floatComparisons = map[string]string{
	"COMPARE_LESSTHAN": "($1 < $2 OR isNaN($1) < isNaN($2))", "COMPARE_LESSTHANOREQUALTO": "($1 <= $2 OR isNaN($2) AND isNotNull($1))",
	"COMPARE_GREATERTHAN": "($1 > $2 OR isNaN($1) > isNaN($2))", "COMPARE_GREATERTHANOREQUALTO": "($1 >= $2 OR isNaN($1) AND isNotNull($2))",
}

var floatAggregates = map[string]string{
	"min": "coalesce(min(if(isNaN($1), NULL, $1))$2, min($1)$2)", "max": "if(max(isNaN($1))$2, nan, max($1)$2)",
}

// extreme translates greatest and least.
func extreme(name string, args []value, result row.Type) string {
	plain := call(name, texts(args)...)
	if !result.Float() {
		return plain
	}
	var nans, numbers []string
	for _, a := range args {
		nans, numbers = append(nans, call("isNaN", a.sql)), append(numbers, fill("if(isNaN($1), NULL, $1)", a.sql))
	}
	if name == "least" {
		return call("coalesce", call(name, numbers...), plain)
	}
	return call("if", strings.Join(nans, " OR "), "nan", plain)
}
