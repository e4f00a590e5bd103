package decode

import (
	"errors"
	"time"

	"github.com/stratad/stratad/internal/row"
)

const (
	microsPerDay = 86400 * 1_000_000
	// The first and last microsecond of the years 1 to 9999.
	earliest, latest = -62135596800_000000, 253402300799_999999
)

// unitDigits gives the decimal places from each epoch unit to microseconds.
var unitDigits = map[string]int{"s": 6, "ms": 3, "us": 0, "ns": -3}

// parseTimestamp returns microseconds since 1970, which is all that a timestamp keeps.
func parseTimestamp(text []byte, unit string) (int64, error) {
	if micros, ok := parseISO(text); ok {
		return micros, nil
	}
	v, err := parseScaled(text, unitDigits[unit], 19)
	micros := int64(v.Lo)
	switch {
	case errors.Is(err, errNotNumber):
		return 0, errors.New("is not a timestamp such as 2026-01-05T10:00:00Z or 2026-01-05 10:00:00")
	case unit == "":
		return 0, errors.New("is a number; declare what it counts, as in {type: timestamp, unit: ms}")
	case errors.Is(err, errTooLarge) || v != row.Wide(micros) || micros < earliest || micros > latest:
		return 0, errors.New("is outside the years 1 to 9999 in " + unit + "; check the column's unit")
	}
	return micros, nil
}

func parseDate(text []byte) (int32, error) {
	micros, ok := parseISO(text)
	if !ok || micros%microsPerDay != 0 {
		return 0, errors.New("is not a date such as 2026-01-05")
	}
	return int32(micros / microsPerDay), nil
}

// parseISO reads a date, then perhaps a time, then perhaps an offset; without one it is UTC.
// time.Parse would need a try for each spelling, and each try costs more than this.
func parseISO(text []byte) (micros int64, ok bool) {
	r := isoReader{rest: text, ok: true}
	year, month, day := r.number("", 4, 9999), r.number("-", 2, 12), r.number("-", 2, 31)
	var seconds int
	if len(r.rest) > 0 {
		seconds = 3600*r.number("Tt ", 2, 23) + 60*r.number(":", 2, 59)
		if hasPrefix(r.rest, ":") {
			seconds += r.number(":", 2, 59)
			micros = r.fraction()
		}
		seconds -= r.offset()
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.UnixMicro() + int64(seconds)*1e6 + micros, r.ok && len(r.rest) == 0 && year > 0 && month > 0 && date.Day() == day
}

type isoReader struct {
	rest []byte
	ok   bool
}

// number reads one of the separators, if any are given, and then so many digits.
func (r *isoReader) number(separators string, digits, most int) (n int) {
	if separators != "" && !r.take(separators) || len(r.rest) < digits {
		r.ok = false
		return 0
	}
	for _, c := range r.rest[:digits] {
		n, r.ok = 10*n+int(c-'0'), r.ok && c-'0' <= 9
	}
	r.rest, r.ok = r.rest[digits:], r.ok && n <= most
	return n
}

func (r *isoReader) take(oneOf string) bool {
	found := hasPrefix(r.rest, oneOf)
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

func (r *isoReader) fraction() (micros int64) {
	if !r.take(".") {
		return 0
	}
	var digits []byte
	digits, r.rest = cutDigits(r.rest)
	r.ok = r.ok && len(digits) > 0
	for i := range 6 {
		if micros *= 10; i < len(digits) {
			micros += int64(digits[i] - '0')
		}
	}
	return micros
}

func (r *isoReader) offset() (seconds int) {
	if r.take(" "); len(r.rest) == 0 || r.take("Zz") {
		return 0
	}
	if string(r.rest) == "UTC" {
		r.rest = nil
		return 0
	}
	west := hasPrefix(r.rest, "-")
	seconds = 3600 * r.number("+-", 2, 23)
	if r.take(":") || len(r.rest) > 0 {
		seconds += 60 * r.number("", 2, 59)
	}
	if west {
		return -seconds
	}
	return seconds
}
