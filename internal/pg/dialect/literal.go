package dialect

import (
	"cmp"
	"encoding/hex"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// number types a literal as PostgreSQL does.
func number(written string) expr {
	e := expr{sql: written, constant: true, value: written}
	if written[0] == '-' {
		e.level = signed
	}
	digits := strings.ReplaceAll(written, "_", "")
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(digits), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	whole, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case hasExponent && e.isWhole():
		e.typ = Type{kind: numeric, double: true}
	case hasExponent, len(digits) > maxDigits:
		e.typ = quotient
	case err != nil:
		e.typ = Type{kind: numeric, scale: len(fraction)}
	case whole == int64(int32(whole)):
		e.typ = typeOf(int4)
	default:
		e.typ = typeOf(bigint)
	}
	return e
}

// isWhole reports whether it is a literal with no fraction.
func (e expr) isWhole() bool {
	v, err := strconv.ParseFloat(e.value, 64)
	return e.constant && err == nil && v == math.Trunc(v)
}

// isNonZero reports whether it is a literal other than zero.
func (e expr) isNonZero() bool {
	v, err := strconv.ParseFloat(e.value, 64)
	return e.constant && err == nil && v != 0
}

var (
	integerText = regexp.MustCompile(`^[-+]?\d+$`)
	numberText  = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	specialText = regexp.MustCompile(`(?i)^(nan|[-+]?inf(inity)?)$`)
	trueText    = regexp.MustCompile(`(?i)^(t(r(ue?)?)?|y(es?)?|on|1)$`)
	falseText   = regexp.MustCompile(`(?i)^(f(a(l(se?)?)?)?|no?|off?|0)$`)
)

// read gives the value that a string has in a type.
func (t *translator) read(value string, typ Type) expr {
	trimmed := strings.TrimSpace(value)
	switch {
	case typ.isInteger() && integerText.MatchString(trimmed):
		whole, _ := new(big.Int).SetString(trimmed, 10)
		return number(whole.String())
	case typ.is(numeric) && numberText.MatchString(trimmed):
		e := number(strings.TrimPrefix(trimmed, "+"))
		e.typ.kind = numeric
		return e
	case typ.is(numeric) && specialText.MatchString(trimmed):
		return engineCast(stringLiteral(trimmed), quotient)
	case typ.is(float4, float8) && (numberText.MatchString(trimmed) || specialText.MatchString(trimmed)):
		return engineCast(stringLiteral(trimmed), typeOf(typ.kind))
	case typ.is(boolean) && (trueText.MatchString(trimmed) || falseText.MatchString(trimmed)):
		truth := strconv.FormatBool(trueText.MatchString(trimmed))
		return expr{sql: truth, typ: typ, constant: true, value: truth}
	case typ.isNumber(), typ.is(boolean):
		t.fail(badText, "invalid input syntax for type %s: %q", typ, value)
	case typ.isMoment():
		return t.readMoment(trimmed, typ)
	case typ.is(clock):
		return engineCast(stringLiteral(readClock(trimmed)), typ)
	case typ.is(bytea):
		return t.readBytes(value)
	}
	return engineCast(stringLiteral(value), typ)
}

func (t *translator) readBytes(value string) expr {
	digits, isHex := strings.CutPrefix(value, `\x`)
	if !isHex && strings.Contains(value, `\`) {
		t.unsupported(`bytea's escape format; write '\x...'`)
	}
	if !isHex {
		digits = hex.EncodeToString([]byte(value))
	}
	return call(typeOf(bytea), "from_hex", stringLiteral(digits))
}

var (
	isoDate = regexp.MustCompile(`^\d{4,}-\d\d?-\d\d?($|[ T])`)
	// afterTime splits a date from the time and the zone that follow it.
	afterTime = regexp.MustCompile(`(?i)^(.*?)[ T]+(\d\d?:\d\d(?::\d\d(?:\.\d*)?)?(?: *[ap]m\b)?) *(.*)$`)
	// dateLayouts are the other forms that PostgreSQL reads when DateStyle is MDY.
	dateLayouts = []string{
		"20060102", "2006/1/2", "2006.1.2", "1/2/2006", "1-2-2006", "1/2/06", "Jan 2 2006", "January 2 2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2006-Jan-2", "Jan-2-2006",
	}
	relativeDays = map[string]string{"today": "", "tomorrow": " + 1", "yesterday": " - 1"}
)

// readMoment brings a date or a time to ISO's form. A zone counts only for a timestamptz.
func (t *translator) readMoment(value string, typ Type) expr {
	word := strings.ToLower(value)
	if offset, ok := relativeDays[word]; ok {
		return engineCast(expr{sql: "current_date" + offset}, typ)
	}
	switch word {
	case "now":
		return engineCast(expr{sql: "now()"}, typ)
	case "epoch", "infinity", "-infinity":
		return engineCast(stringLiteral(word), typ)
	}
	day, hour, zone := value, "", ""
	if parts := afterTime.FindStringSubmatch(value); parts != nil {
		day, hour, zone = parts[1], " "+readClock(parts[2]), parts[3]
	} else if isoDate.MatchString(value) {
		day, zone, _ = strings.Cut(value, " ")
	}
	if strings.Contains(strings.ToUpper(zone), "BC") {
		return engineCast(stringLiteral(strings.Replace(value, " BC", " (BC)", 1)), typ)
	}
	day = t.readDay(day, typ)
	if typ.is(date) {
		return momentLiteral(date, day)
	}
	local := momentLiteral(timestamp, day+hour)
	switch {
	case typ.is(timestamp):
		return local
	case zone == "", t.inUTC() && utcZone.MatchString(zone):
		return instantAt(local)
	case zone[0] == '+' || zone[0] == '-':
		return momentLiteral(timestamptz, day+cmp.Or(hour, " 00:00:00")+fullOffset(zone))
	}
	return t.atTimeZone(local, stringLiteral(zone))
}

var utcZone = regexp.MustCompile(`(?i)^(z|utc|gmt|[-+]0[0:]*)$`)

// fullOffset writes +5 as +05.
func fullOffset(zone string) string {
	if hours, _, _ := strings.Cut(zone[1:], ":"); len(hours) == 1 {
		return zone[:1] + "0" + zone[1:]
	}
	return zone
}

func momentLiteral(k kind, value string) expr {
	return expr{sql: spellings[k].engine + " " + ast.Text(value), typ: typeOf(k), constant: true, value: value}
}

// instantAt is the timestamptz at which the session's clocks show a time.
func instantAt(local expr) expr {
	e := engineCast(local, typeOf(timestamptz))
	e.local = &local
	return e
}

func (t *translator) readDay(day string, typ Type) string {
	if isoDate.MatchString(day) {
		return day
	}
	tidy := strings.Join(strings.Fields(strings.ReplaceAll(day, ",", " ")), " ")
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout, tidy); err == nil {
			return parsed.Format(time.DateOnly)
		}
	}
	t.fail(badTime, "cannot read %q as type %s; write it as 2001-02-03 04:05:06", day, typ)
	return ""
}

// readClock turns 1:30 PM into 13:30:00, and leaves any other form to the engine.
func readClock(value string) string {
	compact := strings.ToUpper(strings.ReplaceAll(value, " ", ""))
	for _, layout := range []string{"3:04PM", "3:04:05PM", "15:04"} {
		if parsed, err := time.Parse(layout, compact); err == nil {
			return parsed.Format("15:04:05.999999")
		}
	}
	return value
}
