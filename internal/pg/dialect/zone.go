package dialect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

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
