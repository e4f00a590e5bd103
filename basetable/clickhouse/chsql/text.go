package chsql

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// DuckDB changes the case of each letter alone, and into one letter.
const (
	lower = "lowerUTF8(replaceAll(replaceAll($1, 'İ', 'i'), 'Σ', 'σ'))"
	upper = "upperUTF8(replaceAll($1, 'ß', 'ẞ'))"
)

// onText are the functions of text alone, by their name and their number of arguments.
var onText = map[string]string{
	"lower/1": lower, "lcase/1": lower, "upper/1": upper, "ucase/1": upper,
	"length/1": "lengthUTF8($1)", "len/1": "lengthUTF8($1)", "strlen/1": "length($1)", "md5/1": "lower(hex(MD5($1)))",
	"trim/1": `replaceRegexpAll($1, '^\\p{Zs}+|\\p{Zs}+\\z', '')`, "ltrim/1": `replaceRegexpOne($1, '^\\p{Zs}+', '')`, "rtrim/1": `replaceRegexpOne($1, '\\p{Zs}+\\z', '')`,
	"||/2": "concat($1, $2)", "prefix/2": "startsWith($1, $2)", "starts_with/2": "startsWith($1, $2)", "suffix/2": "endsWith($1, $2)", "ends_with/2": "endsWith($1, $2)",
	"contains/2": "(position($1, $2) > 0)", "instr/2": "positionUTF8($1, $2)", "strpos/2": "positionUTF8($1, $2)", "position/2": "positionUTF8($1, $2)",
	"replace/3": "replaceAll($1, $2, $3)",
	// A backslash in a pattern is a plain character to DuckDB.
	"~~/2": `like($1, replaceAll($2, '\\', '\\\\'))`, "!~~/2": `notLike($1, replaceAll($2, '\\', '\\\\'))`,
	// Both use RE2, but ClickHouse's dot also matches a line's end.
	"regexp_matches/2": "match($1, concat('(?-s)', $2))", "regexp_full_match/2": `match($1, concat('(?-s)^(?:', $2, ')\\z'))`,
}

// withConstant are those that PostgreSQL's dialect calls with a constant for their last argument.
var withConstant = map[string]struct{ constant, sql string }{
	"trim": {" ", "trimBoth($1)"}, "ltrim": {" ", "trimLeft($1)"}, "rtrim": {" ", "trimRight($1)"},
	"like_escape": {`\`, "like($1, $2)"}, "not_like_escape": {`\`, "notLike($1, $2)"},
}

func (t *translation) text(name string, args []value, _ row.Type) string {
	if name == "concat" {
		parts := []string{"''"}
		for _, a := range args {
			parts = append(parts, "ifNull("+t.convert(a, row.String.Type())+", '')")
		}
		return call("concat", parts...)
	}
	if args == nil || args[0].typ.Kind != row.String {
		return ""
	}
	if like, folds := strings.CutSuffix(name, "~*"); folds && len(args) == 2 { // ILIKE
		return fill(onText[like+"~/2"], fill(lower, args[0].sql), fill(lower, args[1].sql))
	}
	if form := onText[fmt.Sprint(name, "/", len(args))]; form != "" {
		return fill(form, texts(args)...)
	}
	if form := withConstant[name]; form.sql != "" {
		if last, _ := args[len(args)-1].constant.Text(); last == form.constant {
			return fill(form.sql, texts(args)...)
		}
	}
	// The engines differ on positions that are not positive.
	positive := func(i int) bool {
		n, ok := args[i].constant.Integer()
		return ok && n > 0
	}
	switch last := len(args) - 1; {
	case (name == "substring" || name == "substr") && positive(1) && positive(last):
		return call("substringUTF8", texts(args)...)
	case (name == "left" || name == "right") && positive(1):
		return call(name+"UTF8", texts(args)...)
	}
	return ""
}

// toText returns "" for a type that the engines write differently.
func (t *translation) toText(v value) string {
	switch kind := v.typ.Kind; {
	case kind == row.Bool:
		return fill("multiIf($1, 'true', NOT $1, 'false', NULL)", v.sql)
	case v.typ.Integer(), kind == row.Date:
		return call("toString", v.sql)
	case kind == row.Decimal && v.typ.Precision > v.typ.Scale:
		return fmt.Sprintf("toDecimalString(%s, %d)", v.sql, v.typ.Scale)
	case kind == row.Timestamp:
		return `replaceRegexpOne(toString(` + v.sql + `), '\\.?0*\\z', '')`
	}
	return ""
}

// timeFields gives ClickHouse's letter for each of strftime's that it has.
var timeFields = map[byte]string{
	'Y': "%Y", 'y': "%y", 'm': "%m", 'd': "%d", 'j': "%j", 'H': "%H", 'I': "%I", 'p': "%p", 'M': "%i", 'S': "%S", 'f': "%f",
	'a': "%a", 'A': "%W", 'b': "%b", 'B': "%M", '%': "%%",
}

func (t *translation) strftime(wall, format string) string {
	var out strings.Builder
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			out.WriteByte(format[i])
		} else if i++; i < len(format) && timeFields[format[i]] != "" {
			out.WriteString(timeFields[format[i]])
		} else {
			return t.refuse("the strftime format %q", format)
		}
	}
	return call("formatDateTime", wall, Text(out.String()))
}
