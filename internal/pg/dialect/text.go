package dialect

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
)

// upper leaves ß as it is, where the engine has a capital for it.
func (t *translator) upper(args []expr) expr {
	plain := call(typeOf(text), "upper", args[0])
	if t.isDeclared(plain) {
		return plain
	}
	return fill(plain.typ, "replace($1, 'ẞ', 'ß')", plain)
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
	return fill(typ, `substring($1, greatest($2, 1),
		CASE WHEN $3 < 0 THEN error('negative substring length not allowed')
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
