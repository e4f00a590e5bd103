package dialect

import (
	"strings"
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
			typ := common(args[0].typ, args[2].typ)
			if typ.isNumber() && typ != args[0].typ {
				args[0] = engineCast(args[0], typ) // the engine would round the default to its type
			}
			return expr{sql: c.sql(), typ: typ}, true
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

func nullIf(t *translator, args []expr) expr {
	left, right := t.coerce(args[0], args[1].typ), t.coerce(args[1], args[0].typ)
	typ := left.typ
	if left.typ.isNumber() && right.typ.isNumber() && right.typ.kind > max(left.typ.kind, bigint) {
		// As in nullif(count(*), 0.0), whose result is not an integer.
		typ.kind = right.typ.kind
	}
	e := call(typ, "nullif", left, right)
	e.avoidsZero = right.constant && right.typ.isNumber() && !right.isNonZero()
	return e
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
		return setOfElements(fill(typ, `list_transform(
			generate_series(0, CAST(floor(round(($2 - $1) // CAST($3 AS DOUBLE), 9)) AS BIGINT)),
			lambda "#step": $1 + $3 * "#step")`, args...))
	}
	for i := 0; typ.isInteger() && i < len(args); i++ {
		args[i] = t.passed(args[i], "int")
	}
	list := call(typ, "generate_series", args...)
	e := setOfElements(list)
	e.rows = list.sql
	return e
}
