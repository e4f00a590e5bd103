package dialect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// numberFormat matches the formats that are served: text, digits with separators, a fraction, and more text.
var numberFormat = regexp.MustCompile(
	`^(?i:(FM)?)([^\pL\d.,"]*)(?i:(FM)?)([Ss]?)([09](?:[09,Gg]*[09])?)(?:([.Dd])(0*)([09]*))?(MI|mi|)([^\pL\d.,"]*)$`)

// formatNumber is to_char of a number.
func (t *translator) formatNumber(e, format expr) expr {
	parts := numberFormat.FindStringSubmatch(format.value)
	if parts == nil || !format.isString() || len(format.value) > maxDigits {
		t.unsupported("this format in to_char of a number; use a literal of FM, S, MI, 9, 0, G, D, commas and a point")
	}
	trimmed := parts[1]+parts[3] != ""
	before, whole, point, fraction, after := parts[2], parts[5], parts[6], parts[7]+parts[8], parts[10]
	signed := "(CASE WHEN $1 < 0 THEN '-' ELSE '' END || $2)"
	switch {
	case parts[4] != "":
		signed = "(CASE WHEN $1 < 0 THEN '-' ELSE '+' END || $2)"
	case parts[9] != "" && trimmed:
		signed = "($2 || CASE WHEN $1 < 0 THEN '-' ELSE '' END)"
	case parts[9] != "":
		signed = "($2 || CASE WHEN $1 < 0 THEN '-' ELSE ' ' END)"
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r != '0' && r != '9' })
	digits := strings.Join(groups, "")

	typ := typeOf(text)
	if e.typ.is(numeric) && e.typ.double {
		e = snapped(e, len(fraction))
	}
	rounded := engineCast(e, Type{kind: numeric, scale: len(fraction)})
	unsigned := fill(typ, "CAST(abs($1) AS VARCHAR)", rounded)
	if e.typ.is(float4, float8) {
		// A float is rounded as C does, by its binary value.
		unsigned = fill(typ, fmt.Sprintf("printf('%%.%df', abs($1))", len(fraction)), e)
	}

	// The whole part has no zeros before the first 0 of the format. With no fraction, it has at least a digit.
	least := len(strings.TrimLeft(digits, "9"))
	if fraction == "" {
		least = max(least, 1)
	}
	body := fill(typ, fmt.Sprintf(`regexp_replace(lpad(split_part($1, '.', 1), %d, '0'), '^0{0,%d}', '')`,
		len(digits), len(digits)-least), unsigned)
	body = grouped(body, groups)
	if point != "" {
		body = t.concatenate(body, fractionText(unsigned, fraction, trimmed))
		body = fill(typ, `regexp_replace($1, '^\.$', '0.')`, body)
	}
	hashes := strings.NewReplacer("9", "#", "0", "#", "G", ",", "g", ",").Replace(whole + pointOf(point) + fraction)
	fitting := fmt.Sprintf("CASE WHEN length(split_part($1, '.', 1)) > %d THEN '%s' ELSE $2 END", len(digits), hashes)
	body = fill(typ, fitting, unsigned, body)
	body = fill(typ, signed, rounded, body)
	if !trimmed {
		body = fill(typ, fmt.Sprintf("lpad($1, %d, ' ')", len(hashes)+1), body)
	}
	return expr{sql: "(" + ast.Text(before) + " || " + body.sql + " || " + ast.Text(after) + ")", typ: typ}
}

func pointOf(pattern string) string {
	if pattern == "" {
		return ""
	}
	return "."
}

// grouped puts commas between the groups of digits.
func grouped(digits expr, groups []string) expr {
	if len(groups) == 1 {
		return digits
	}
	var pattern string
	var replacement []string
	for i, group := range groups {
		pattern += fmt.Sprintf("(.{%d})", len(group))
		replacement = append(replacement, fmt.Sprintf(`\%d`, i+1))
	}
	form := fmt.Sprintf("ltrim(regexp_replace(lpad($1, %d, ' '), '%s', '%s'), ' ,')",
		len(strings.Join(groups, "")), pattern, strings.Join(replacement, ","))
	return fill(digits.typ, form, digits)
}

// fractionText gives the point and what follows. FM drops the zeros at the end that the format has as 9.
func fractionText(unsigned expr, fraction string, trimmed bool) expr {
	form := "('.' || split_part($1, '.', 2))"
	if trimmed {
		optional := len(fraction) - len(strings.TrimRight(fraction, "9"))
		form = fmt.Sprintf("regexp_replace(%s, '0{0,%d}$', '')", form, optional)
	}
	return fill(typeOf(text), form, unsigned)
}
