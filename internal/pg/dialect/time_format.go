package dialect

import (
	"regexp"
	"strings"
)

// timeField is a pattern of to_char. A number has its padded and its plain form. A form that
// starts with % is strftime's, and any other is an expression of the time, $1.
type timeField struct {
	padded, plain string
	// width is the most digits that to_timestamp reads where another number follows at once.
	width int
}

func counted(sql string) timeField {
	return timeField{padded: "CAST(" + sql + " AS VARCHAR)", plain: "CAST(" + sql + " AS VARCHAR)"}
}

func twoDigits(sql string) timeField {
	return timeField{padded: "lpad(" + counted(sql).plain + ", 2, '0')", plain: counted(sql).plain}
}

func spelt(sql string) timeField { return timeField{padded: sql, plain: sql} }

// nameOf pads the name of a month or a day to the length of the longest.
func nameOf(sql string) timeField { return timeField{padded: "rpad(" + sql + ", 9, ' ')", plain: sql} }

const zoneOffset = "strftime(CAST($1 AS TIMESTAMPTZ), '%z')"

// timeFields is by the pattern in capitals, unless its case decides that of the text.
var timeFields = map[string]timeField{
	"YYYY": {"%Y", "%Y", 4}, "YY": {"%y", "%-y", 2}, "MM": {"%m", "%-m", 2}, "DD": {"%d", "%-d", 2},
	"DDD": {"%j", "%-j", 3}, "HH24": {"%H", "%-H", 2}, "HH12": {"%I", "%-I", 2}, "HH": {"%I", "%-I", 2},
	"MI": {"%M", "%-M", 2}, "SS": {"%S", "%-S", 2}, "MS": {"%g", "%g", 3}, "US": {"%f", "%f", 6},
	"FF3": {"%g", "%g", 3}, "FF6": {"%f", "%f", 6}, "FF1": spelt("left(strftime($1, '%f'), 1)"),
	"FF2": spelt("left(strftime($1, '%f'), 2)"), "FF4": spelt("left(strftime($1, '%f'), 4)"),
	"FF5": spelt("left(strftime($1, '%f'), 5)"), "IYYY": {"%G", "%G", 4}, "ID": {"%u", "%u", 1},
	"IW": {"%V", counted("week($1)").plain, 2}, "IY": twoDigits("isoyear($1) % 100"), "Y": counted("year($1) % 10"),
	"YYY": spelt("right(strftime($1, '%Y'), 3)"), "Q": counted("quarter($1)"), "D": counted("dayofweek($1) + 1"),
	"WW": twoDigits("(dayofyear($1) + 6) // 7"), "W": counted("(day($1) + 6) // 7"), "CC": twoDigits("century($1)"),
	"J":    counted("CAST($1 AS DATE) - DATE '2000-01-01' + 2451545"),
	"SSSS": counted("3600 * hour($1) + 60 * minute($1) + second($1)"),
	"Mon":  spelt("%b"), "MON": spelt("upper(strftime($1, '%b'))"), "mon": spelt("lower(strftime($1, '%b'))"),
	"Dy": spelt("%a"), "DY": spelt("upper(strftime($1, '%a'))"), "dy": spelt("lower(strftime($1, '%a'))"),
	"Month": nameOf("monthname($1)"), "MONTH": nameOf("upper(monthname($1))"), "month": nameOf("lower(monthname($1))"),
	"Day": nameOf("dayname($1)"), "DAY": nameOf("upper(dayname($1))"), "day": nameOf("lower(dayname($1))"),
	"AM": spelt("%p"), "PM": spelt("%p"), "am": spelt("lower(strftime($1, '%p'))"),
	"pm": spelt("lower(strftime($1, '%p'))"), "OF": spelt(zoneOffset), "TZH": spelt("left(" + zoneOffset + ", 3)"),
	"TZM": spelt("rpad(substr(" + zoneOffset + ", 5), 2, '0')"),
}

// timePattern finds the next part of a format: a field with its prefix and suffix, quoted text, or a character.
var timePattern = regexp.MustCompile(`(?s)^(?:(?i:(FM|TM|FX))?(MONTH|Month|month|MON|Mon|mon|DAY|Day|day|DY|Dy|dy|` +
	eitherCase(`Y,YYY|YYYY|YYY|YY|Y|IYYY|IYY|IY|IW|IDDD|ID|I|HH24|HH12|HH|MI|MM|MS|US|FF[1-6]|SSSSS|SSSS|SS|DDD|DD|D|`+
		`WW|W|Q|CC|J|RM|[AP]\.M\.|AM|PM|A\.D\.|B\.C\.|AD|BC|TZH|TZM|TZ|OF`) +
	`)(TH|th)?|"((?:\\.|[^"\\])*)"?|\\(")|(.))`)

func eitherCase(patterns string) string { return patterns + "|" + strings.ToLower(patterns) }

// formatPart is a field, or else literal text.
type formatPart struct {
	pattern, literal string
	plain            bool
	// suffix is TH or th, which asks for an ordinal.
	suffix string
}

var escapedCharacter = regexp.MustCompile(`(?s)\\(.)`)

func (t *translator) formatParts(function string, format expr) (parts []formatPart) {
	if !format.isString() {
		t.unsupported("%s with a format that is not a literal", function)
	}
	const maxFormatBytes = 1000
	if len(format.value) > maxFormatBytes {
		t.unsupported("%s with a format of over %d bytes", function, maxFormatBytes)
	}
	for rest := format.value; rest != ""; {
		found := timePattern.FindStringSubmatch(rest)
		rest = rest[len(found[0]):]
		part := formatPart{pattern: found[2], suffix: found[3]}
		part.plain = found[1] != "" && !strings.EqualFold(found[1], "FX")
		part.literal = escapedCharacter.ReplaceAllString(found[4], "$1") + found[5] + found[6]
		if _, exact := timeFields[part.pattern]; !exact {
			part.pattern = strings.ToUpper(part.pattern)
		}
		parts = append(parts, part)
	}
	return parts
}

const ordinalSuffix = `CASE WHEN CAST($1 AS INTEGER) % 100 IN (11, 12, 13) THEN 'th'
	ELSE coalesce(['st', 'nd', 'rd'][CAST($1 AS INTEGER) % 10], 'th') END`

// formatTime is to_char of a time. Fields that strftime has go into one call, which the planner knows.
func (t *translator) formatTime(e, format expr) expr {
	// Outside UTC a literal stays an instant, since it may name a time that the clocks skip.
	if e.local != nil && (t.inUTC() || !e.local.constant) && !strings.Contains(strings.ToUpper(format.value), "TZ") {
		e = *e.local
	}
	var pieces []expr
	pending := ""
	flush := func() {
		if pending != "" {
			pieces = append(pieces, call(typeOf(text), "strftime", e, stringLiteral(pending)))
		}
		pending = ""
	}
	for _, part := range t.formatParts("to_char", format) {
		form := t.timeForm(part, e.typ)
		if part.suffix == "" && (part.pattern == "" || form[0] == '%') {
			pending += form
			continue
		}
		flush()
		if form[0] == '%' {
			form = "strftime($1, '" + form + "')"
		}
		piece := fill(typeOf(text), form, e)
		pieces = append(pieces, piece)
		switch part.suffix {
		case "th":
			pieces = append(pieces, fill(typeOf(text), ordinalSuffix, piece))
		case "TH":
			pieces = append(pieces, fill(typeOf(text), "upper("+ordinalSuffix+")", piece))
		}
		t.boundedSize(len(pieces) * len(e.sql))
	}
	flush()
	return t.joinTexts(pieces)
}

func (t *translator) timeForm(part formatPart, typ Type) string {
	field, known := timeFields[part.pattern]
	switch {
	case part.pattern == "":
		return strings.ReplaceAll(part.literal, "%", "%%")
	case part.pattern == "TZ" && typ.is(timestamp):
		return "''"
	case part.pattern == "TZ" && t.inUTC():
		return "'UTC'"
	case !known:
		t.unsupported("the pattern %s of to_char", part.pattern)
	case part.plain:
		return field.plain
	}
	return field.padded
}

// intervalFields gives what to_char shows of an interval, whose hours may pass 24.
var intervalParts = map[string]string{"DD": "day", "HH24": "hour", "MI": "minute", "SS": "second", "MM": "month"}

func (t *translator) formatInterval(e, format expr) expr {
	var pieces []expr
	for _, part := range t.formatParts("to_char", format) {
		form := "printf('%02d', date_part('" + intervalParts[part.pattern] + "', $1))"
		switch {
		case part.pattern == "":
			pieces = append(pieces, textLiteral(part.literal))
			continue
		case intervalParts[part.pattern] == "" || part.suffix != "":
			t.unsupported("the pattern %s of to_char for an interval", part.pattern+part.suffix)
		case part.plain:
			form = strings.Replace(form, "%02d", "%d", 1)
		case part.pattern != "DD":
			form = `regexp_replace(` + form + `, '^-(\d)$', '-0\1')`
		}
		pieces = append(pieces, fill(typeOf(text), form, e))
		t.boundedSize(len(pieces) * len(e.sql))
	}
	return t.joinTexts(pieces)
}

// joinTexts is NULL if any is, or if there are none.
func (t *translator) joinTexts(pieces []expr) expr {
	if pieces == nil {
		return engineCast(expr{sql: "NULL"}, typeOf(text))
	}
	all := pieces[0]
	for _, piece := range pieces[1:] {
		all = t.bounded(t.concatenate(all, piece))
	}
	return all
}

func toChar(t *translator, args []expr) expr {
	switch e := args[0]; {
	case e.isNull() || args[1].isNull():
		return t.joinTexts(nil)
	case e.typ.isNumber():
		return t.formatNumber(e, args[1])
	case e.typ.is(interval):
		return t.formatInterval(e, args[1])
	case e.typ.is(clock):
		return t.formatTime(fill(typeOf(timestamp), "(DATE '2000-01-01' + $1)", e), args[1])
	case !e.typ.isMoment():
		t.unsupported("to_char of %s; cast it to a time or a number", e.typ)
	}
	return t.formatTime(args[0], args[1])
}
