package dialect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
)

// rule translates a function that a line of functions.txt cannot describe.
type rule struct {
	least, most int
	translate   func(*translator, []expr) expr
}

const many = 1 << 20

// ruleFor returns the zero rule for any other function.
func ruleFor(name string) rule {
	switch name {
	case "to_char":
		return rule{2, 2, toChar}
	case "to_timestamp":
		return rule{1, 2, toTimestamp}
	case "to_date":
		return rule{2, 2, toDate}
	case "date_bin":
		return rule{3, 3, dateBin}
	case "date_trunc":
		return rule{2, 3, dateTrunc}
	case "date_part":
		return rule{2, 2, datePart}
	case "timezone":
		return rule{2, 2, func(t *translator, args []expr) expr { return t.atTimeZone(args[1], args[0]) }}
	case "make_interval":
		return rule{0, 7, makeInterval}
	case "generate_series":
		return rule{2, 3, generateSeries}
	case "nullif":
		return rule{2, 2, nullIf}
	case "mod":
		return rule{2, 2, func(t *translator, args []expr) expr { return t.arithmetic(args[0], "%", args[1]) }}
	case "substring", "substr":
		return rule{2, 3, substring}
	case "format":
		return rule{1, many, format}
	case "regexp_replace":
		return rule{3, 6, regexpReplace}
	case "array_to_string":
		return rule{2, 3, arrayToString}
	case "current_setting":
		return rule{1, 2, currentSetting}
	case "pg_typeof":
		return rule{1, 1, func(_ *translator, args []expr) expr { return textLiteral(args[0].typ.String()) }}
	}
	return rule{}
}

func (t *translator) special(c invocation) (expr, bool) {
	args := c.args
	if r := ruleFor(c.name); r.translate != nil && r.least <= len(args) && len(args) <= r.most {
		return r.translate(t, args), true
	}
	if k, isType := kinds[c.name]; isType && len(args) == 1 && c.name != "json" {
		return t.cast(args[0], target{Type: typeOf(k)}), true
	}
	switch c.name {
	case "coalesce", "greatest", "least":
		return call(t.unify(args), c.name, args...), true
	case "lag", "lead":
		if len(args) == 3 {
			args[2] = t.coerce(args[2], args[0].typ)
			return expr{sql: c.sql(), typ: common(args[0].typ, args[2].typ)}, true
		}
	case "concat", "concat_ws":
		for i := range args {
			args[i] = t.printed(args[i])
		}
		return call(typeOf(text), c.name, args...), true
	case "row":
		e := call(typeOf(record), c.name, args...)
		e.items = args
		return e, true
	case "grouping":
		return call(typeOf(int4), c.name, args...), true
	case "num_nulls", "num_nonnulls":
		return countNulls(c), true
	case "current_user", "session_user", "current_role", "user":
		user, _ := t.env.Setting("session_authorization")
		return textLiteral(user), true
	case "json_build_object", "jsonb_build_object":
		for i := 0; i < len(args); i += 2 {
			args[i] = t.asText(args[i])
		}
		return call(typeOf(json), "json_object", args...), true
	case "json_build_array", "jsonb_build_array":
		return call(typeOf(json), "json_array", args...), true
	}
	if len(args) == 0 {
		return expr{}, false
	}
	switch c.name {
	case "json_extract_path", "jsonb_extract_path":
		return t.jsonPath(args[0], "#>", args[1:]), true
	case "json_extract_path_text", "jsonb_extract_path_text":
		return t.jsonPath(args[0], "#>>", args[1:]), true
	case "upper":
		return t.upper(args), len(args) == 1
	case "round", "trunc", "floor", "ceil", "ceiling":
		return t.rounding(c.name, args)
	case "sqrt", "exp", "ln", "log", "log10", "asin", "acos", "power", "pow":
		return t.partial(c)
	}
	return t.regexFunction(c)
}

// upper leaves ß as it is, where the engine has a capital for it.
func (t *translator) upper(args []expr) expr {
	plain := call(typeOf(text), "upper", args[0])
	if t.isDeclared(plain) {
		return plain
	}
	return fill(plain.typ, "replace($1, 'ẞ', 'ß')", plain)
}

func countNulls(c invocation) expr {
	test := "CAST($1 IS NULL AS INTEGER)"
	if c.name == "num_nonnulls" {
		test = "CAST($1 IS NOT NULL AS INTEGER)"
	}
	terms := make([]string, len(c.args))
	for i, arg := range c.args {
		terms[i] = fill(Type{}, test, arg).sql
	}
	return expr{sql: strings.Join(terms, " + "), typ: typeOf(int4), level: sum}
}

func (t *translator) regexFunction(c invocation) (expr, bool) {
	args := c.args
	if !strings.HasPrefix(c.name, "regexp_") || len(args) < 2 || len(args) > 3 {
		return expr{}, false
	}
	texts := typeOf(text).arrayOf()
	switch c.name {
	case "regexp_match":
		return fill(texts, "$1[1]", t.regexMatches(args)), true
	case "regexp_matches":
		all := t.regexMatches(args)
		if len(args) == 2 || !strings.Contains(args[2].value, "g") {
			all.sql += "[:1]"
		}
		all.typ = texts
		return setOfElements(all), true
	case "regexp_substr":
		return fill(typeOf(text), "regexp_extract_all($1, $2, 0, 's')[1]", args[0], t.regex(args[1])), len(args) == 2
	case "regexp_count":
		return fill(typeOf(int4), "len(regexp_extract_all($1, $2, 0, 's'))", args[0], t.regex(args[1])), len(args) == 2
	case "regexp_like":
		return call(typeOf(boolean), "regexp_matches", args[0], t.regex(args[1]), t.regexOptions(args[2:])), true
	case "regexp_split_to_array":
		return call(texts, c.name, args[0], t.regex(args[1]), t.regexOptions(args[2:])), true
	case "regexp_split_to_table":
		parts := call(typeOf(text), "regexp_split_to_array", args[0], t.regex(args[1]), t.regexOptions(args[2:]))
		return setOfElements(parts), true
	}
	return expr{}, false
}

func nullIf(t *translator, args []expr) expr {
	left, right := t.coerce(args[0], args[1].typ), t.coerce(args[1], args[0].typ)
	typ := left.typ
	if left.typ.isNumber() && right.typ.isNumber() && right.typ.kind > max(left.typ.kind, int8) {
		// As in nullif(count(*), 0.0), whose result is not an integer.
		typ.kind = right.typ.kind
	}
	e := call(typ, "nullif", left, right)
	e.avoidsZero = right.constant && right.typ.isNumber() && !right.isNonZero()
	return e
}

// substring counts positions before the start, where the engine counts back from the end.
func substring(t *translator, args []expr) expr {
	typ := typeOf(text)
	if args[1].typ.is(text) || (args[1].isString() && !integerText.MatchString(args[1].value)) {
		if len(args) == 3 {
			t.unsupported("substring with a SIMILAR pattern")
		}
		return t.regexSubstring(args[0], args[1])
	}
	plain := true
	for i := 1; i < len(args); i++ {
		args[i] = t.passed(args[i], "int")
		plain = plain && args[i].constant && !strings.HasPrefix(args[i].value, "-")
	}
	switch {
	case plain:
		return call(typ, "substring", args...)
	case len(args) == 2:
		return fill(typ, "substring($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END)", args...)
	}
	return fill(typ, `substring($1, greatest($2, 1), CASE WHEN $3 < 0 THEN error('negative substring length not allowed')
		WHEN $2 >= 1 THEN $3 WHEN $2 + $3 > 0 THEN $2 + $3 - 1 WHEN $2 + $3 <= 0 THEN 0 END)`, args...)
}

var specifier = regexp.MustCompile(`(?s)%(?:(\d+)\$)?(-?)(\d{0,4})(.?)|[^%]+`)

func format(t *translator, args []expr) expr {
	if args[0].isNull() {
		return t.joinTexts(nil)
	}
	if !args[0].isString() {
		t.unsupported("format with a first argument that is not a literal")
	}
	pieces, position, size := []expr{textLiteral("")}, 0, 0
	for _, found := range specifier.FindAllStringSubmatch(args[0].value, -1) {
		if found[0][0] != '%' || found[0] == "%%" {
			pieces = append(pieces, textLiteral(strings.Replace(found[0], "%%", "%", 1)))
			continue
		}
		position++
		if found[1] != "" {
			position, _ = strconv.Atoi(found[1])
		}
		if position < 1 || position >= len(args) {
			t.fail(answer.OutOfRange, "too few arguments for format()")
		}
		piece := t.printed(args[position])
		switch found[4] {
		case "s":
		case "I":
			piece = t.builtIn("quote_ident", piece)
		case "L":
			piece = t.builtIn("quote_nullable", piece)
		default:
			t.unsupported("the specifier %s of format", found[0])
		}
		if found[3] != "" {
			piece = fill(piece.typ, "printf('%"+found[2]+found[3]+"s', coalesce($1, ''))", piece)
		}
		size += len(piece.sql)
		t.boundedSize(size)
		pieces = append(pieces, piece)
	}
	return call(typeOf(text), "concat", pieces...)
}

func arrayToString(t *translator, args []expr) expr {
	items := t.coerce(args[0], typeOf(text).arrayOf())
	if items.typ.array {
		items = t.printedElements(items)
	}
	if len(args) == 3 {
		items = fill(items.typ, `list_transform($1, lambda "#text": coalesce("#text", $2))`, items, args[2])
	}
	const form = `array_to_string(list_filter($1, lambda "#text": "#text" IS NOT NULL), $2)`
	return fill(typeOf(text), form, items, args[1])
}

func currentSetting(t *translator, args []expr) expr {
	if !args[0].isString() {
		return t.foreign("current_setting", args) // which the allow-list refuses
	}
	value, ok := t.env.Setting(strings.ToLower(args[0].value))
	switch {
	case ok:
		return textLiteral(value)
	case len(args) == 1 || args[1].value != "true":
		t.fail(unknownSetting, "no setting %q; SHOW ALL lists them", args[0].value)
	}
	return t.joinTexts(nil)
}

var intervalArguments = []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}

func makeInterval(t *translator, args []expr) expr {
	total := intervalLiteral("0 days")
	for i, arg := range args {
		if arg.label != "" {
			i, arg = slices.Index(intervalArguments, arg.label), arg.items[0]
		}
		if i < 0 {
			t.fail(answer.InvalidQuery, "make_interval takes %s", strings.Join(intervalArguments, ", "))
		}
		if isoUnits[i] != "seconds" {
			arg = engineCast(arg, typeOf(int4))
		}
		total = infix(total.typ, sum, total, "+", call(total.typ, "to_"+isoUnits[i], arg))
	}
	return total
}

func generateSeries(t *translator, args []expr) expr {
	typ := common(args[0].typ, args[1].typ)
	if len(args) == 3 && (typ.isMoment() || args[2].typ.is(interval, untyped) && !typ.isNumber()) {
		if !typ.is(timestamp) {
			typ = typeOf(timestamptz)
		}
		args[0], args[1] = t.cast(args[0], target{Type: typ}), t.cast(args[1], target{Type: typ})
		args[2] = t.coerce(args[2], typeOf(interval))
	} else {
		typ = t.unify(args)
	}
	if typ.is(numeric) {
		args = append(args, integer(1))
		return setOfElements(fill(typ, `list_transform(generate_series(0, CAST(floor(round(($2 - $1) // CAST($3 AS DOUBLE), 9))
			AS BIGINT)), lambda "#step": $1 + $3 * "#step")`, args...))
	}
	for i := 0; typ.isInteger() && i < len(args); i++ {
		args[i] = t.passed(args[i], "int")
	}
	list := call(typ, "generate_series", args...)
	e := setOfElements(list)
	e.rows = list.sql
	return e
}
