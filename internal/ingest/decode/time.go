package decode

import (
	"errors"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

const (
	microsPerDay = 86400 * 1_000_000
	// The first and last microsecond of the years 1 to 9999.
	earliest, latest = -62135596800_000000, 253402300799_999999
)

var (
	errNotTime   = errors.New("is not a time such as 2026-01-05T10:00:00Z, 2026-01-05 10:00:00 or 2026-01-05; for another spelling, declare its layout")
	errNotLayout = errors.New("is not a time in the column's layout")
	errNoUnit    = errors.New("is a number; declare what it counts, as in {type: timestamp, unit: ms}")
	errNoYear    = errors.New("is outside the years 1 to 9999; if it is a number, check the column's unit")
)

// parseTimestamp returns microseconds since 1970, which is all that a timestamp keeps.
func parseTimestamp(text []byte, def *config.Column) (micros int64, err error) {
	micros, ok := 0, false
	if def.Layout != "" {
		t, err := time.Parse(def.Layout, view(text))
		micros, ok = t.UnixMicro(), err == nil
	}
	switch {
	case ok:
	case def.Layout != "":
		// ISO text is read beside the layout, unless that puts the day after the year and so gives it another meaning.
		if micros, ok = parseISO(text); !ok || strings.HasPrefix(def.Layout, "2006-2") {
			return 0, errNotLayout
		}
	default:
		if micros, ok = parseISO(text); !ok {
			micros, err = parseEpoch(text, def.Unit)
		}
	}
	if err == nil && (micros < earliest || micros > latest) {
		err = errNoYear
	}
	return micros, err
}

func parseEpoch(text []byte, unit string) (int64, error) {
	// The decimal places from the unit to microseconds.
	var places int
	switch unit {
	case "s":
		places = 6
	case "ms":
		places = 3
	case "ns":
		places = -3
	}
	if n, fraction, ok := parseShort(text); ok && fraction == 0 && places > 0 && len(text)+places <= 18 {
		return n * powersOfTen[places], nil
	}
	v, err := parseScaled(text, places, 18)
	switch n := int64(v.Lo); {
	case errors.Is(err, errNotNumber):
		return 0, errNotTime
	case unit == "":
		return 0, errNoUnit
	case errors.Is(err, errTooLarge) || v != row.Wide(n):
		return 0, errNoYear
	case unit != "d":
		return n, nil
	case err != nil:
		return 0, errors.New("is not a whole number of days")
	case max(n, -n) > latest/microsPerDay:
		return 0, errNoYear
	default:
		return n * microsPerDay, nil
	}
}

func parseDate(text []byte, def *config.Column) (int32, error) {
	micros, err := parseTimestamp(text, def)
	switch {
	case errors.Is(err, errNoUnit):
		err = errors.New("is a number; declare what it counts, as in {type: date, unit: d}")
	case err == nil && micros%microsPerDay != 0:
		err = errors.New("has a time of day in UTC, which a date would lose; make the column a timestamp")
	}
	return int32(micros / microsPerDay), err
}

// parseISO reads a date, then perhaps a time, then perhaps an offset; without one it is UTC.
// time.Parse would need a try for each spelling, and each try costs more than this.
func parseISO(text []byte) (micros int64, ok bool) {
	if len(text) < 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	century, year, month, day := pair(text, 0), pair(text, 2), pair(text, 5), pair(text, 8)
	if century > 99 || year > 99 || month < 1 || month > 12 || day < 1 || day > 31 {
		return 0, false
	}
	date := time.Date(100*century+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if day > 28 && date.Day() != day {
		return 0, false
	}
	if len(text) > 10 {
		if micros, ok = parseClock(text[11:]); !ok || (text[10] != ' ' && text[10]|0x20 != 't') {
			return 0, false
		}
	}
	return date.UnixMicro() + micros, true
}

// pair reads two digits. It gives 100 for anything else.
func pair(text []byte, i int) int {
	if i+1 >= len(text) || text[i]-'0' > 9 || text[i+1]-'0' > 9 {
		return 100
	}
	return int(text[i]-'0')*10 + int(text[i+1]-'0')
}

// parseClock returns the microseconds from the date's midnight in UTC.
func parseClock(text []byte) (micros int64, ok bool) {
	hour, minute, second := pair(text, 0), pair(text, 3), 0
	if hour > 23 || minute > 59 || text[2] != ':' {
		return 0, false
	}
	if text = text[5:]; len(text) > 0 && text[0] == ':' {
		if second = pair(text, 1); second > 59 {
			return 0, false
		}
		if text = text[3:]; len(text) > 1 && (text[0] == '.' || text[0] == ',') && text[1]-'0' <= 9 {
			var digits []byte
			digits, text = cutDigits(text[1:])
			digits = digits[:min(6, len(digits))]
			micros, _, _ = parseShort(digits)
			micros *= powersOfTen[6-len(digits)]
		}
	}
	east, ok := parseOffset(text)
	return int64(3600*hour+60*minute+second-east)*1e6 + micros, ok
}

func parseOffset(text []byte) (seconds int, ok bool) {
	if len(text) > 1 && text[0] == ' ' {
		text = text[1:]
	}
	switch string(text) {
	case "", "Z", "z", "UTC", "GMT":
		return 0, true
	}
	hours, minutes := pair(text, 1), 100
	switch {
	case len(text) == 3:
		minutes = 0
	case len(text) == 5 || (len(text) == 6 && text[3] == ':'):
		minutes = pair(text, len(text)-2)
	}
	if seconds = 3600*hours + 60*minutes; text[0] == '-' {
		seconds = -seconds
	}
	return seconds, hours <= 23 && minutes <= 59 && (text[0] == '+' || text[0] == '-')
}
