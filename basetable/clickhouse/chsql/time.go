package chsql

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Calendar work is done on wall times, which are timestamps in UTC. Zones come in only
// at wall and fromWall, so ClickHouse's server zone and its view of a doubled hour never count.

const (
	second = int64(1e6)
	day    = 86400 * second
	// bucketOrigin is Monday 2000-01-03, where DuckDB's time_bucket starts.
	bucketOrigin = 10959 * day
)

func isTime(t row.Type) bool { return t.Temporal() || t.Kind == row.TimestampTZ }

func micros(timestamp string) string { return "toUnixTimestamp64Micro(" + timestamp + ")" }

func stamp(micros string) string { return "fromUnixTimestamp64Micro(" + micros + ", 'UTC')" }

func shift(timestamp, by string) string {
	if by == "0" {
		return timestamp
	}
	return stamp(micros(timestamp) + " + " + by)
}

// offset returns the microseconds by which a zone is ahead at an instant.
func offset(instant, zone string) string {
	return fmt.Sprintf("(toInt64(timeZoneOffset(toTimeZone(%s, %s))) * %d)", instant, Text(zone), second)
}

func toLocal(instant, zone string) string {
	if zone == "" || zone == "UTC" {
		return instant
	}
	return shift(instant, offset(instant, zone))
}

// toInstant takes the later reading of a wall time that is doubled or skipped, as DuckDB does.
func toInstant(wall, zone string) string {
	if zone == "" || zone == "UTC" {
		return wall
	}
	before, after := offset(shift(wall, fmt.Sprint(-day)), zone), offset(shift(wall, fmt.Sprint(day)), zone)
	return shift(wall, "-"+call("if", offset(shift(wall, "-"+after), zone)+" = "+after, after, before))
}

func (t *translation) wall(v value) string {
	switch v.typ.Kind {
	case row.Date:
		return stamp(fmt.Sprintf("toInt64(toInt32(%s)) * %d", v.sql, day))
	case row.TimestampTZ:
		return toLocal(v.sql, t.zone)
	}
	return v.sql
}

func (t *translation) fromWall(wall string, to row.Type) string {
	switch to.Kind {
	case row.Date:
		return "toDate32(" + wall + ")"
	case row.TimestampTZ:
		return toInstant(wall, t.zone)
	}
	return wall
}

var timeParts = map[string]string{
	"year": "toYear($1)", "quarter": "toQuarter($1)", "month": "toMonth($1)", "day": "toDayOfMonth($1)", "dayofmonth": "toDayOfMonth($1)",
	"hour": "toHour($1)", "minute": "toMinute($1)", "second": "toSecond($1)", "dayofyear": "toDayOfYear($1)", "doy": "toDayOfYear($1)",
	"dayofweek": "(toDayOfWeek($1) % 7)", "dow": "(toDayOfWeek($1) % 7)", "weekday": "(toDayOfWeek($1) % 7)", "isodow": "toDayOfWeek($1)",
	"week": "toISOWeek($1)", "weekofyear": "toISOWeek($1)", "isoyear": "toISOYear($1)",
	"dayname": "dateName('weekday', toDate32($1))", "monthname": "dateName('month', toDate32($1))",
}

func (t *translation) time(name string, args []value, result row.Type) string {
	if args == nil {
		return ""
	}
	first, last := args[0], args[len(args)-1]
	word, worded := first.constant.Text()
	switch {
	case name == "to_timestamp":
		return stamp(fmt.Sprintf("toInt64(round(%s * %d))", first.sql, second))
	case len(args) == 1 && isTime(first.typ):
		return t.part(name, first)
	case len(args) != 2:
	case name == "+" || name == "-":
		return t.moved(name, first, last, result)
	case name == "strftime" && isTime(first.typ):
		if format, ok := last.constant.Text(); ok {
			return t.strftime(t.wall(first), format)
		}
	case !isTime(last.typ):
	case name == "time_bucket":
		if width, ok := first.constant.Interval(); ok && width.Months == 0 && width.Days*day+width.Micros > 0 {
			if last.typ.Kind == row.TimestampTZ { // its buckets are those of UTC
				return floorTo(last.sql, width.Days*day+width.Micros)
			}
			return t.fromWall(floorTo(t.wall(last), width.Days*day+width.Micros), result)
		}
	case !worded:
	case name == "date_part" || name == "datepart":
		return t.part(strings.ToLower(word), last)
	case name == "date_trunc" || name == "datetrunc":
		return t.truncated(strings.TrimSuffix(strings.ToLower(word), "s"), last, result)
	case name == "timezone" && last.typ.Kind == row.TimestampTZ:
		return toLocal(last.sql, word)
	case name == "timezone":
		return toInstant(last.sql, word)
	}
	return ""
}

func (t *translation) part(name string, v value) string {
	instant := v.sql
	if v.typ.Kind == row.Date {
		instant = t.wall(v)
	}
	switch name {
	case "epoch":
		return fmt.Sprintf("(%s / %d)", micros(instant), second)
	case "epoch_us":
		return micros(instant)
	}
	return fill(timeParts[name], t.wall(v))
}

func floorTo(timestamp string, width int64) string {
	return shift(timestamp, fmt.Sprintf("-positiveModulo(%s - %d, toInt64(%d))", micros(timestamp), bucketOrigin, width))
}

var fixedUnits = map[string]int64{"millisecond": 1000, "second": second, "minute": 60 * second, "hour": 3600 * second, "day": day, "week": 7 * day}

// firstDays does without dateTrunc, which before 1970 needs a setting that the mutation of a purge does not get.
var firstDays = map[string]string{
	"month": "addDays($1, 1 - toDayOfMonth($1))", "year": "addDays($1, 1 - toDayOfYear($1))",
	"quarter": "addMonths(addDays($1, 1 - toDayOfMonth($1)), -((toMonth($1) - 1) % 3))",
}

func (t *translation) truncated(unit string, v value, result row.Type) string {
	switch wall, width := t.wall(v), fixedUnits[unit]; {
	case width > 0 && width <= 60*second && v.typ.Kind == row.TimestampTZ:
		// It stays in its own hour, even one that the clocks repeat.
		return shift(v.sql, micros(floorTo(wall, width))+" - "+micros(wall))
	case width > 0:
		return t.fromWall(floorTo(wall, width), result)
	case firstDays[unit] != "":
		return t.fromWall(t.wall(value{sql: fill(firstDays[unit], "toDate32("+wall+")"), typ: row.Date.Type()}), result)
	}
	return ""
}

// moved translates + and - on times.
func (t *translation) moved(operator string, a, b value, result row.Type) string {
	if operator == "+" && isTime(b.typ) {
		a, b = b, a
	}
	by, constant := b.constant.Interval()
	switch {
	case a.typ.Kind == row.Date && b.typ.Kind == row.Date:
		return fill("(toInt32($1) - toInt32($2))", a.sql, b.sql)
	case a.typ.Kind == row.Date && b.typ.Integer():
		return call("addDays", a.sql, "(0 "+operator+" "+b.sql+")")
	case !isTime(a.typ) || !constant:
		return ""
	case operator == "-":
		by = bound.Interval{Months: -by.Months, Days: -by.Days, Micros: -by.Micros}
	}
	wall := t.wall(a)
	if by.Months != 0 {
		wall = fmt.Sprintf("addMonths(%s, %d)", wall, by.Months)
	}
	if by.Months != 0 || by.Days != 0 || a.typ.Kind == row.Date {
		a.sql = t.fromWall(shift(wall, fmt.Sprint(by.Days*day)), result)
	}
	return shift(a.sql, fmt.Sprint(by.Micros))
}
