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

func inUTC(e expr) expr { return fill(typeOf(timestamp), "timezone('UTC', $1)", e) }

// utcClock is what clocks in UTC show at an instant.
func (t *translator) utcClock(e expr) expr {
	if e.local != nil && t.inUTC() {
		return t.cast(*e.local, target{Type: typeOf(timestamp)})
	}
	return inUTC(e)
}

// abbreviations gives minutes east of UTC. To PostgreSQL they are fixed, where the engine takes some for regions.
var abbreviations = map[string]int{
	"UTC": 0, "GMT": 0, "UCT": 0, "UT": 0, "Z": 0, "ZULU": 0, "WET": 0, "BST": 60, "CET": 60, "MET": 60, "WAT": 60,
	"CEST": 120, "EET": 120, "IST": 120, "SAST": 120, "EEST": 180, "MSK": 180, "EAT": 180, "PKT": 300, "HKT": 480,
	"AWST": 480, "JST": 540, "KST": 540, "ACST": 570, "AEST": 600, "AEDT": 660, "NZST": 720, "NZDT": 780, "NST": -210,
	"BRT": -180, "ADT": -180, "AST": -240, "EDT": -240, "EST": -300, "CDT": -300, "CST": -360, "MDT": -360, "MST": -420,
	"PDT": -420, "PST": -480, "AKDT": -480, "AKST": -540, "HST": -600,
}

// posixZone is one such as UTC+3, whose hours count west.
var posixZone = regexp.MustCompile(`^[A-Z]*([-+]?)(\d\d?)(?::(\d\d))?$`)

// fixedOffset returns the minutes east of UTC of a zone that has no daylight saving.
func fixedOffset(name string) (minutes int, ok bool) {
	parts := posixZone.FindStringSubmatch(strings.ToUpper(name))
	if parts == nil {
		minutes, ok = abbreviations[strings.ToUpper(name)]
		return minutes, ok
	}
	hours, _ := strconv.Atoi(parts[2])
	minutes, _ = strconv.Atoi("0" + parts[3])
	if parts[1] == "-" {
		return 60*hours + minutes, true
	}
	return -60*hours - minutes, true
}

func (t *translator) atTimeZone(e, zone expr) expr {
	if e.typ.is(untyped, date) {
		e = t.cast(e, target{Type: typeOf(timestamptz)})
	}
	typ := typeOf(timestamp)
	switch {
	case e.typ.is(timestamp):
		typ = typeOf(timestamptz)
	case e.typ.is(clock):
		t.unsupported("AT TIME ZONE of a time with no date")
	}
	if minutes, ok := fixedOffset(zone.value); ok && zone.isString() {
		zone = intervalLiteral(fmt.Sprintf("%d minutes", minutes))
	}
	switch {
	case zone.typ.is(interval):
		return t.atOffset(e, zone)
	case !zone.constant:
		zone = fill(typeOf(text), `CASE WHEN NOT regexp_matches($1, '/|^UTC$')
			THEN error('stratad does not support AT TIME ZONE of a value that is not a name such as Europe/Paris')
			ELSE $1 END`, zone)
	case len(zone.value) <= len("CEST"):
		t.unsupported("the time zone abbreviation %q; give a name such as Europe/Paris", zone.value)
	}
	return call(typ, "timezone", zone, e)
}

func (t *translator) atOffset(e, east expr) expr {
	shifted := func(e expr, operator string) expr {
		if east.value == "0 minutes" {
			return e
		}
		return infix(typeOf(timestamp), sum, e, operator, east)
	}
	if !e.typ.is(timestamp) {
		return shifted(t.utcClock(e), "+")
	}
	utc := shifted(e, "-")
	instant := fill(typeOf(timestamptz), "timezone('UTC', $1)", utc)
	if t.inUTC() {
		instant.local = &utc
	}
	return instant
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
