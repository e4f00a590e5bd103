package eval

import (
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Lengths of time in microseconds.
const (
	second = 1_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	// mostMicros leaves out the infinite timestamps, and the years before 1.
	mostMicros = 1900 * 365 * day
)

func floorDiv(v, unit int64) int64 { return (v - modulo(v, unit)) / unit }

func modulo(v, unit int64) int64 {
	m := v % unit
	return m + unit&(m>>63)
}

// The first day of 1970 was a Thursday.
func daysSinceMonday(t int64) int64 { return modulo(floorDiv(t, day)+3, 7) }

// byDay remembers f for the days that it has lately seen, since the calendar is slow and rows share few days.
func byDay(f func(time.Time) int64) func(int64) int64 {
	const size = 1024
	var seen [size]struct{ midnight, value int64 }
	for i := range seen {
		seen[i].midnight = 1 // no day's
	}
	return func(t int64) int64 {
		days := floorDiv(t, day)
		entry := &seen[days&(size-1)]
		if entry.midnight != days*day {
			entry.midnight, entry.value = days*day, f(time.UnixMicro(days*day).UTC())
		}
		return entry.value
	}
}

// timeFunction returns a function of a timestamp, for one node's use.
type timeFunction func() func(int64) int64

func clock(f func(int64) int64) timeFunction { return func() func(int64) int64 { return f } }

func calendar(f func(time.Time) int64) timeFunction {
	return func() func(int64) int64 { return byDay(f) }
}

func startOf(months time.Month) timeFunction {
	return calendar(func(t time.Time) int64 {
		return time.Date(t.Year(), t.Month()-(t.Month()-1)%months, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	})
}

var (
	timeParts = map[string]timeFunction{
		"second":    clock(func(t int64) int64 { return modulo(t, minute) / second }),
		"minute":    clock(func(t int64) int64 { return modulo(t, hour) / minute }),
		"hour":      clock(func(t int64) int64 { return modulo(t, day) / hour }),
		"dayofweek": clock(func(t int64) int64 { return (daysSinceMonday(t) + 1) % 7 }),
		"isodow":    clock(func(t int64) int64 { return daysSinceMonday(t) + 1 }),
		"day":       calendar(func(t time.Time) int64 { return int64(t.Day()) }),
		"dayofyear": calendar(func(t time.Time) int64 { return int64(t.YearDay()) }),
		"month":     calendar(func(t time.Time) int64 { return int64(t.Month()) }),
		"quarter":   calendar(func(t time.Time) int64 { return int64(t.Month()+2) / 3 }),
		"year":      calendar(func(t time.Time) int64 { return int64(t.Year()) }),
	}
	truncations = map[string]timeFunction{
		"second": clock(func(t int64) int64 { return t - modulo(t, second) }),
		"minute": clock(func(t int64) int64 { return t - modulo(t, minute) }),
		"hour":   clock(func(t int64) int64 { return t - modulo(t, hour) }),
		"day":    clock(func(t int64) int64 { return t - modulo(t, day) }),
		"week":   clock(func(t int64) int64 { return t - modulo(t, day) - daysSinceMonday(t)*day }),
		"month":  startOf(1), "quarter": startOf(3), "year": startOf(12),
	}
)

// time compiles the functions of a date or a timestamp with no zone.
func (c *compiler) time(name string, args []*node) *node {
	t := args[len(args)-1]
	if !t.typ.Temporal() {
		return nil
	}
	// The engine has a way of its own with comparisons of a date that is cut to less than a day.
	if unit := args[0].text; t.typ.Kind == row.Date && unit != nil && unit.Is(ast.String, "second", "minute", "hour") {
		return nil
	}
	switch t = c.convert(t, row.Timestamp.Type()); {
	case t == nil:
	case len(args) == 1 && name == "epoch":
		return toDouble(mapInts(t, row.Type{Kind: row.Decimal, Precision: 18, Scale: 6}, mostMicros, nil))
	case len(args) == 1 && timeParts[name] != nil:
		return mapInts(t, row.Int64.Type(), mostMicros, timeParts[name]())
	case len(args) == 2 && name == "date_trunc" && args[0].text != nil && truncations[args[0].text.Name] != nil:
		return mapInts(t, t.typ, mostMicros, truncations[args[0].text.Name]())
	}
	return nil
}
