package dialect

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// readable gives strptime's form of each field that to_timestamp can read.
var readable = map[string]string{
	"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d", "DDD": "%j", "HH24": "%H", "HH12": "%I", "HH": "%I", "MI": "%M",
	"SS": "%S", "MS": "%f", "US": "%f", "FF3": "%f", "FF6": "%f", "MON": "%b", "MONTH": "%B", "DY": "%a", "DAY": "%A",
	"AM": "%p", "PM": "%p", "IYYY": "%G", "IW": "%V", "ID": "%u", "TZH": "%z", "TZM": "",
}

func toTimestamp(t *translator, args []expr) expr {
	if len(args) == 1 {
		return call(typeOf(timestamptz), "to_timestamp", t.cast(args[0], target{Type: typeOf(float8)}))
	}
	e := t.parseTime("to_timestamp", args[0], args[1])
	if e.typ.is(timestamptz) {
		return e
	}
	return instantAt(e)
}

func toDate(t *translator, args []expr) expr {
	return t.cast(t.parseTime("to_date", args[0], args[1]), target{Type: typeOf(date)})
}

// parseTime gives a timestamp, or a timestamptz if the format has an offset. A literal is read here, so that
// the planner sees the ends of a range. A column goes to strptime, which fails where the text strays from the format.
func (t *translator) parseTime(function string, e, format expr) expr {
	if e.isNull() || format.isNull() {
		return engineCast(expr{sql: "NULL"}, typeOf(timestamp))
	}
	parts := t.formatParts(function, format)
	layout, typ := "", typeOf(timestamp)
	for i, part := range parts {
		parts[i].pattern = strings.ToUpper(part.pattern)
		code, known := readable[parts[i].pattern]
		if part.pattern != "" && (!known || part.suffix != "") {
			t.unsupported("the pattern %s of %s", part.pattern+part.suffix, function)
		}
		if parts[i].pattern == "TZM" {
			layout = strings.TrimSuffix(layout, ":")
		}
		layout += code + strings.ReplaceAll(part.literal, "%", "%%")
	}
	if strings.Contains(layout, "%z") {
		typ = typeOf(timestamptz)
	}
	if e.isString() && typ.is(timestamp) && !strings.Contains(layout, "%G") {
		return t.parseLiteral(e.value, parts)
	}
	if !strings.Contains(layout, "%Y") && !strings.Contains(layout, "%y") && !strings.Contains(layout, "%G") {
		t.unsupported("%s of a column with a format that has no year", function)
	}
	// PostgreSQL ignores what follows the last field, and lets a time of day be left out.
	layouts := []expr{stringLiteral(layout)}
	if day, _, found := strings.Cut(layout, " %H"); found && typ.is(timestamp) {
		layouts = append(layouts, stringLiteral(day))
	} else if typ.is(timestamp) && strings.HasSuffix(layout, "%d") {
		e = fill(typeOf(text), `regexp_replace($1, '[ T]\d\d:.*', '')`, e)
	}
	return call(typ, "strptime", e, arrayOf(typeOf(text), layouts))
}

var (
	separators = regexp.MustCompile(`^[^\pL\d]*`)
	digitRun   = regexp.MustCompile(`^\d*`)
	letterRun  = regexp.MustCompile(`^\pL*`)
)

// parseLiteral is as lenient as PostgreSQL: any separator stands for any other, and the text may end early.
func (t *translator) parseLiteral(value string, parts []formatPart) expr {
	fields, rest := map[string]string{}, value
	for i, part := range parts {
		if part.pattern == "" {
			rest = skipLiteral(rest, part.literal)
			continue
		}
		rest = rest[len(separators.FindString(rest)):]
		if rest == "" {
			break
		}
		code, width := readable[part.pattern], timeFields[part.pattern].width
		found := digitRun.FindString(rest)
		if width == 0 {
			found = letterRun.FindString(rest)
		} else if i+1 < len(parts) && timeFields[parts[i+1].pattern].width > 0 {
			found = found[:min(width, len(found))]
		}
		if found == "" {
			t.fail(badTime, "invalid value %q for %q", rest, part.pattern)
		}
		fields[code], rest = found, rest[len(found):]
	}
	parsed, ok := assemble(fields)
	if !ok {
		t.fail(badTime, "date/time field value out of range: %q", value)
	}
	return momentLiteral(timestamp, parsed.Format("2006-01-02 15:04:05.999999"))
}

// skipLiteral passes a character of the text for each letter or digit of a format's literal.
func skipLiteral(rest, literal string) string {
	for _, r := range literal {
		if separators.FindString(string(r)) == "" && digitRun.FindString(rest) == "" {
			rest = string([]rune(rest + " ")[1:])
		}
	}
	return rest
}

// assemble makes a time of fields, which are by strptime's codes.
func assemble(fields map[string]string) (time.Time, bool) {
	number := func(code string, missing int) int {
		n, _ := strconv.Atoi(cmp.Or(fields[code], strconv.Itoa(missing)))
		return n
	}
	year, month, hour := number("%Y", number("%y", 0)), number("%m", 1), number("%H", 0)
	switch {
	case fields["%y"] != "" && year < 70:
		year += 2000
	case fields["%y"] != "" && year < 100:
		year += 1900
	}
	if name := cmp.Or(fields["%b"], fields["%B"]); name != "" {
		parsed, err := time.Parse("Jan", name[:min(3, len(name))])
		if err != nil {
			return time.Time{}, false
		}
		month = int(parsed.Month())
	}
	if fields["%I"] != "" {
		hour = number("%I", 0) % 12
	}
	if strings.EqualFold(fields["%p"], "PM") && hour < 12 {
		hour += 12
	}
	text := fmt.Sprintf("%04d-%d-%d %d:%d:%d.%s0", year, month, number("%d", 1), hour, number("%M", 0), number("%S", 0),
		fields["%f"])
	parsed, err := time.Parse("2006-1-2 15:4:5", text)
	return parsed.AddDate(0, 0, number("%j", 1)-1), err == nil && year > 0 && number("%I", 1) <= 12
}
