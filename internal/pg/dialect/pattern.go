package dialect

import (
	"regexp"
	"strings"
)

// like translates LIKE, ILIKE and SIMILAR TO, whose escape is a backslash unless another is named.
func (t *translator) like(e expr, word string, negative bool, pattern expr, escape *expr) expr {
	e, pattern = t.coerce(t.shown(e), typeOf(text)), t.coerce(pattern, typeOf(text))
	if word == "similar" {
		matches := call(typeOf(boolean), "regexp_full_match", e, t.flagged("s", t.similarPattern(pattern, escape)))
		if negative {
			return not(matches)
		}
		return matches
	}
	sql := e.within(atom) + negation(negative) + " " + strings.ToUpper(word) + " " + pattern.within(atom)
	switch {
	case escape != nil:
		sql += " ESCAPE " + escape.within(atom)
	case word != "glob" && (!pattern.constant || strings.Contains(pattern.value, `\`)):
		sql += ` ESCAPE '\'`
	}
	return expr{sql: sql, typ: typeOf(boolean), level: compared}
}

// similarPattern turns the pattern of SIMILAR TO into a regular expression.
func (t *translator) similarPattern(pattern expr, escape *expr) expr {
	if escape == nil {
		escape = new(stringLiteral(`\`))
	}
	if pattern.isNull() || escape.isNull() {
		return engineCast(expr{sql: "NULL"}, typeOf(text))
	}
	if !pattern.constant || !escape.constant {
		t.unsupported("SIMILAR TO with a pattern that is not a literal")
	}
	var regex strings.Builder
	escaped, inClass := false, false
	for _, r := range pattern.value {
		switch {
		case escaped:
			regex.WriteString(`\` + string(r))
			escaped = false
		case string(r) == escape.value:
			escaped = true
		case inClass, r == '[':
			regex.WriteRune(r)
			inClass = r != ']' || strings.HasSuffix(regex.String(), ":]")
		case r == '%':
			regex.WriteString(".*")
		case r == '_':
			regex.WriteString(".")
		case strings.ContainsRune(`\.^$`, r):
			regex.WriteString(`\` + string(r))
		default:
			regex.WriteRune(r)
		}
	}
	return t.regex(stringLiteral(regex.String()))
}

// regexPart finds a bracket expression, or else an escape.
var regexPart = regexp.MustCompile(`(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\.`)

// escapes gives RE2's form of those that differ. PostgreSQL's \b is a backspace.
var escapes = map[string]string{
	`\y`: `\b`, `\Y`: `\B`, `\b`: `\x08`, `\B`: `\\`, `\Z`: `\z`, `\w`: `[\pL\pN_]`, `\W`: `[^\pL\pN_]`,
	`\m`: `\b`, `\M`: `\b`, `[[:<:]]`: `\b`, `[[:>:]]`: `\b`,
}

// classes makes those within brackets cover more than ASCII.
var classes = strings.NewReplacer(
	`\\`, `\\`, `\w`, `\pL\pN_`, "[:alpha:]", `\pL`, "[:alnum:]", `\pL\pN`,
	"[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`)

// regex turns a literal pattern into RE2's syntax. The engine refuses what that lacks, such as a lookahead.
func (t *translator) regex(pattern expr) expr {
	if !pattern.isString() {
		return t.coerce(pattern, typeOf(text))
	}
	return textLiteral(regexPart.ReplaceAllStringFunc(pattern.value, func(part string) string {
		if escapes[part] != "" {
			return escapes[part]
		}
		return classes.Replace(part)
	}))
}

// regexOptions gives the engine's for PostgreSQL's flags. By default a dot matches a newline.
func (t *translator) regexOptions(flags []expr) expr {
	options := "s"
	for _, given := range flags {
		if !given.isString() || strings.Trim(given.value, "gic") != "" {
			t.unsupported("flags of a regular expression other than a literal of g, i and c")
		}
		options += given.value
	}
	return stringLiteral(options)
}

// flagged puts options into a pattern, which any base table can then take as it is.
func (t *translator) flagged(options string, pattern expr) expr {
	if pattern.isString() {
		return textLiteral("(?" + options + ")" + pattern.value)
	}
	return t.concatenate(textLiteral("(?"+options+")"), pattern)
}

func (t *translator) regexMatch(e expr, operator string, pattern expr) expr {
	options := "s"
	if strings.HasSuffix(operator, "*") {
		options = "si"
	}
	matches := call(typeOf(boolean), "regexp_matches", t.asText(e), t.flagged(options, t.regex(pattern)))
	if operator[0] == '!' {
		return not(matches)
	}
	return matches
}

// groups counts those of a pattern, which must be a literal.
func (t *translator) groups(pattern expr) int {
	if !pattern.isString() {
		t.unsupported("extracting by a pattern that is not a literal")
	}
	compiled, err := regexp.Compile(pattern.value)
	if err != nil {
		t.unsupported("this regular expression: %v", err)
	}
	return compiled.NumSubexp()
}

// regexSubstring gives the first group of the first match, or all of that if there is no group.
func (t *translator) regexSubstring(e, pattern expr) expr {
	pattern = t.regex(pattern)
	group := "0"
	if t.groups(pattern) > 0 {
		group = "1"
	}
	return fill(typeOf(text), "regexp_extract_all($1, $2, "+group+", 's')[1]", e, pattern)
}

// regexMatches gives, for each match, an array of its groups.
func (t *translator) regexMatches(args []expr) expr {
	pattern := t.regex(args[1])
	options := stringLiteral(strings.ReplaceAll(t.regexOptions(args[2:]).value, "g", ""))
	var lists, groups []string
	count := t.groups(pattern)
	for i := min(count, 1); i <= count; i++ {
		lists = append(lists, call(Type{}, "regexp_extract_all", args[0], pattern, integer(i), options).sql)
		groups = append(groups, `"#match"[`+integer(len(lists)).sql+"]")
		t.boundedSize(len(lists) * len(lists[0]))
	}
	zipped := "list_zip(" + strings.Join(lists, ", ") + ")"
	return expr{sql: "list_transform(" + zipped + `, lambda "#match": [` + strings.Join(groups, ", ") + "])"}
}

var replacementPart = regexp.MustCompile(`(?s)\\.?`)

func regexpReplace(t *translator, args []expr) expr {
	if len(args) > 3 && args[3].typ.isInteger() {
		t.unsupported("regexp_replace with a start")
	}
	replacement := args[2]
	if replacement.isString() {
		replacement = stringLiteral(replacementPart.ReplaceAllStringFunc(replacement.value, func(part string) string {
			switch {
			case part == `\&`:
				return `\0`
			case len(part) == 2 && strings.ContainsAny(part[1:], `123456789\`):
				return part
			}
			return `\` + part
		}))
	}
	return call(typeOf(text), "regexp_replace", args[0], t.regex(args[1]), replacement, t.regexOptions(args[3:]))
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
