package qcs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// grain is a way to cut one time column into buckets, of so many seconds or so many months.
type grain struct {
	column          string
	seconds, months int64
	// fromEpoch is true for buckets counted from 1970. The engine counts its own from a Monday or a January in 2000.
	fromEpoch bool
}

const day = 86400

var units = map[string]grain{
	"second": {seconds: 1}, "minute": {seconds: 60}, "hour": {seconds: 3600},
	"day": {seconds: day}, "week": {seconds: 7 * day},
	"month": {months: 1}, "quarter": {months: 3}, "year": {months: 12},
}

// partUnits gives, for a function of a time, the unit within which it cannot change.
var partUnits = map[string]string{
	"second": "second", "minute": "minute", "hour": "hour",
	"day": "day", "dayofweek": "day", "isodow": "day", "dayofyear": "day", "dayname": "day", "weekday": "day",
	"week": "day", "weekofyear": "day", "yearweek": "day", "isoyear": "day",
	"month": "month", "monthname": "month", "last_day": "month", "quarter": "quarter", "year": "year",
}

// within reports whether each bucket of g lies in one bucket of coarse. Buckets that
// divide a day or a year evenly start at its start, whichever function cut them.
// Any others must be counted from the same time.
func (g grain) within(coarse grain) bool {
	switch {
	case g.column != coarse.column:
		return false
	case g.months > 0:
		return coarse.months > 0 && coarse.months%g.months == 0
	case coarse.months > 0:
		return day%g.seconds == 0
	}
	return coarse.seconds%g.seconds == 0 && (day%g.seconds == 0 || g.fromEpoch == coarse.fromEpoch)
}

func (g grain) times(count int64) grain {
	if count <= 0 {
		return grain{}
	}
	g.seconds, g.months = g.seconds*count, g.months*count
	return g
}

// readBuckets returns the time that an expression cuts into buckets, and their size; or nil.
// The expression has a different value for each bucket.
func readBuckets(e *ast.Expr) (*ast.Expr, grain) {
	switch {
	case e.Is(ast.Cast, "DATE"):
		return e.Args[0], units["day"]
	case e.Is(ast.Call, "date_trunc") && len(e.Args) == 2 && e.Args[0].Kind == ast.String:
		return e.Args[1], units[strings.TrimSuffix(e.Args[0].Name, "s")]
	case e.Is(ast.Call, "time_bucket") && len(e.Args) == 2:
		unit, count := interval(e.Args[0])
		return e.Args[1], unit.times(count)
	case e.Is(ast.Infix, "*") && wholeNumber(e.Args[1]) > 0 && e.Args[0].Is(ast.Call, "floor"):
		return readBuckets(e.Args[0])
	case e.Is(ast.Call, "floor") && len(e.Args) == 1 && e.Args[0].Is(ast.Infix, "/"):
		// floor(epoch(t) / 3600), as Grafana groups by time.
		if epoch := e.Args[0].Args[0]; epoch.Is(ast.Call, "epoch") && len(epoch.Args) == 1 {
			return epoch.Args[0], grain{seconds: 1, fromEpoch: true}.times(wholeNumber(e.Args[0].Args[1]))
		}
	}
	return nil, grain{}
}

// readPart returns the time that an expression is of, and a grain within whose buckets it cannot change; or nil.
func readPart(e *ast.Expr) (*ast.Expr, grain) {
	switch {
	case e.Kind == ast.Call && len(e.Args) == 1 && partUnits[e.Name] != "":
		return e.Args[0], units[partUnits[e.Name]]
	case e.Is(ast.Call, "strftime") && len(e.Args) == 2 && e.Args[1].Kind == ast.String:
		return e.Args[0], formatUnit(e.Args[1].Name)
	}
	return readBuckets(e)
}

// grainGiven returns the grain of an expression that cuts a time column into buckets.
func (s Set) grainGiven(e *ast.Expr) (grain, bool) { return s.on(readBuckets(e)) }

// on returns the grain as one of e, if e is a time column.
func (s Set) on(e *ast.Expr, g grain) (grain, bool) {
	if e == nil || e.Kind != ast.Column || g == (grain{}) {
		return grain{}, false
	}
	i := s.schema.Index(e.Name)
	g.column = e.Name
	return g, i >= 0 && s.schema[i].Type.Temporal()
}

func wholeNumber(e *ast.Expr) int64 {
	// Grafana writes 30 days as 2.592e+06.
	n, err := strconv.ParseFloat(e.Name, 64)
	if e.Kind != ast.Number || err != nil || n != float64(int32(n)) {
		return 0
	}
	return int64(n)
}

var intervalText = regexp.MustCompile(`^\s*(-?\d{1,9})\s*([a-z]+?)s?\s*$`)

// interval reads '5 minutes', INTERVAL '5 minutes' and INTERVAL 5 MINUTE, which is parsed as to_minutes(5).
func interval(e *ast.Expr) (unit grain, count int64) {
	if e.Is(ast.Cast, "INTERVAL") {
		e = e.Args[0]
	}
	if match := intervalText.FindStringSubmatch(strings.ToLower(e.Name)); e.Kind == ast.String && match != nil {
		return units[match[2]], wholeNumber(&ast.Expr{Kind: ast.Number, Name: match[1]})
	}
	name, ok := strings.CutPrefix(e.Name, "to_")
	if e.Kind != ast.Call || !ok || len(e.Args) != 1 {
		return grain{}, 0
	}
	e = e.Args[0]
	for e.Is(ast.Cast, "DOUBLE", "INTEGER", "BIGINT") || (e.Is(ast.Call, "trunc") && len(e.Args) == 1) {
		e = e.Args[0]
	}
	return units[strings.TrimSuffix(name, "s")], wholeNumber(e)
}

var formatCode = regexp.MustCompile(`%-?.`)

// formatUnit returns the finest unit that a strftime format shows, or none if it shows less than a minute.
func formatUnit(format string) grain {
	codes := formatCode.FindAllString(format, -1)
	known := "%"
	for _, level := range []struct{ unit, codes string }{
		{"year", "Yy"}, {"month", "mbB"}, {"day", "daAjwuUWVG"}, {"hour", "HIp"}, {"minute", "M"},
	} {
		known += level.codes
		all := true
		for _, code := range codes {
			all = all && strings.Contains(known, code[len(code)-1:])
		}
		if all {
			return units[level.unit]
		}
	}
	return grain{}
}
