package dialect

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
)

// unitNames gives the plain name of a unit for PostgreSQL's other names.
var unitNames = map[string]string{
	"y": "year", "yr": "year", "qtr": "quarter", "mon": "month", "w": "week", "d": "day", "h": "hour", "hr": "hour",
	"m": "minute", "min": "minute", "": "second", "sec": "second", "msec": "millisecond", "usec": "microsecond",
	"u": "microsecond", "centurie": "century", "millennia": "millennium",
}

// unit returns the singular name of a unit that is a literal, or "".
func unit(e expr) string {
	name := strings.ToLower(e.value)
	if name == "ms" {
		return "millisecond"
	}
	name = strings.TrimSuffix(name, "s")
	if plain, ok := unitNames[name]; ok && e.constant {
		return plain
	}
	return name
}

// extract gives a numeric. The engine's seconds and milliseconds have no fraction.
func (t *translator) extract(field, e expr) expr {
	if e.typ.is(untyped) {
		e = t.coerce(e, typeOf(timestamp))
	}
	name := unit(field)
	switch name {
	case "":
		t.unsupported("date_part of a field that is not a literal")
	case "second":
		return fill(Type{kind: numeric, scale: 6}, "(date_part('microsecond', $1) * 0.000001)", e)
	case "millisecond":
		return fill(Type{kind: numeric, scale: 3}, "(date_part('microsecond', $1) * 0.001)", e)
	case "epoch", "julian":
		typ := Type{kind: numeric, scale: 6, double: true}
		if e.typ.is(date) {
			typ.scale = 0
		}
		return call(typ, "date_part", stringLiteral(name), e)
	}
	if e.local != nil && !strings.HasPrefix(name, "timezone") {
		e = *e.local
	}
	return call(typeOf(numeric), "date_part", stringLiteral(name), e)
}

func datePart(t *translator, args []expr) expr {
	if args[0].typ.array {
		return t.foreign("date_part", args)
	}
	e := t.extract(args[0], args[1])
	e.typ = Type{kind: float8, double: e.typ.double}
	if !e.typ.double && strings.HasPrefix(e.sql, "(") {
		return engineCast(e, typeOf(float8))
	}
	return e
}

func dateTrunc(t *translator, args []expr) expr {
	field, e := args[0], t.coerce(args[1], typeOf(timestamp))
	switch {
	case len(args) == 3:
		e = t.cast(e, target{Type: typeOf(timestamptz)})
		return t.atTimeZone(dateTrunc(t, []expr{field, t.atTimeZone(e, args[2])}), args[2])
	case e.local != nil:
		return instantAt(truncated(field, *e.local))
	case e.typ.is(date):
		// PostgreSQL has no date_trunc of a date, and prefers timestamptz.
		return instantAt(truncated(field, e))
	}
	return truncated(field, e)
}

func truncated(field, e expr) expr {
	typ := e.typ
	if typ.is(date) {
		typ = typeOf(timestamp)
	}
	if field.constant {
		field = stringLiteral(unit(field))
	}
	if (field.value == "century" || field.value == "millennium") && e.typ.isMoment() {
		// They start in a year that ends in 1.
		return fill(typ, "(date_trunc($1, $2 - INTERVAL '1 year') + INTERVAL '1 year')", field, e)
	}
	return call(typ, "date_trunc", field, e)
}

// shortStride matches one that may divide a day.
var shortStride = regexp.MustCompile(`(?i)^(\d{1,5}) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)$`)

var strideUnits = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour,
}

var midnight = regexp.MustCompile(`^[\d-]+( 00:00:00)?$`)

func dateBin(t *translator, args []expr) expr {
	stride, times := t.coerce(args[0], typeOf(interval)), args[1:]
	typ := common(times[0].typ, times[1].typ)
	if !typ.is(timestamp) {
		typ = typeOf(timestamptz)
	}
	e, origin := t.cast(times[0], target{Type: typ}), t.cast(times[1], target{Type: typ})
	if typ.is(timestamptz) {
		// The engine would count days by the session's calendar.
		binned := dateBin(t, []expr{stride, t.utcClock(e), t.utcClock(origin)})
		return t.atTimeZone(binned, stringLiteral("UTC"))
	}
	if parts := shortStride.FindStringSubmatch(stride.value); parts != nil {
		count, _ := strconv.Atoi(parts[1])
		length := time.Duration(count) * strideUnits[unit(stringLiteral(parts[2]))]
		if length > 0 && 24*time.Hour%length == 0 && midnight.MatchString(origin.value) {
			return call(typ, "time_bucket", stride, e)
		}
	}
	if lower := strings.ToLower(stride.value); strings.Contains(lower, "mon") || strings.Contains(lower, "year") {
		t.fail(answer.CannotAnswer, "timestamps cannot be binned into intervals containing months or years")
	}
	return call(typ, "time_bucket", stride, e, origin)
}

// roundedTime rounds the seconds to so many digits.
func (t *translator) roundedTime(e expr, digits int) expr {
	if digits >= 6 {
		return e
	}
	step := int(math.Pow10(6 - digits))
	form := fmt.Sprintf("($1 + to_microseconds(%d - (date_part('microsecond', $1) + %[1]d) %% %d))", step/2, step)
	return fill(e.typ, form, e)
}
