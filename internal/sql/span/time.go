package span

import (
	"math"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// cycles has the parts of a time that go round, whatever the time.
var cycles = map[string]Span{
	"second": {High: 59}, "minute": {High: 59}, "hour": {High: 23},
	"dayofweek": {High: 6}, "weekday": {High: 6}, "isodow": {Low: 1, High: 7},
	"day": {Low: 1, High: 31}, "dayofyear": {Low: 1, High: 366},
	"week": {Low: 1, High: 53}, "weekofyear": {Low: 1, High: 53},
	"month": {Low: 1, High: 12}, "quarter": {Low: 1, High: 4},
}

// shortest has the least length of each unit that date_diff counts.
var shortest = map[string]time.Duration{
	"microsecond": time.Microsecond, "millisecond": time.Millisecond, "second": time.Second, "minute": time.Minute,
	"hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
	"month": 28 * 24 * time.Hour, "year": 365 * 24 * time.Hour,
}

const microsPerDay = 86400e6

// timeRule is for an expression that has a time among its arguments.
func timeRule(e *ast.Expr, args []Spans) (r rule, isTime bool) {
	cycle, isCycle := cycles[e.Name]
	switch unary := len(args) == 1 && e.Kind == ast.Call; {
	case unary && isCycle:
		return strict(fixed(cycle)), false
	case unary && e.Name == "year":
		return strict(func(args []Span) Span { return Between(year(args[0].Low), year(args[0].High), false) }), false
	case unary && e.Name == "epoch":
		seconds := func(args []Span) Span { return widened(Between(args[0].Low/1e6, args[0].High/1e6, false)) }
		return strict(seconds), false
	case e.Is(ast.Cast, "TIMESTAMP"):
		return func(args []Span) Span { return args[0] }, true
	case e.Is(ast.Cast, "DATE"):
		return strict(func(args []Span) Span { return Between(args[0].Low-microsPerDay, args[0].High, false) }), true
	case e.Is(ast.Call, "date_diff", "datediff", "date_sub", "datesub") &&
		len(args) == 3 && args[1].Time && args[2].Time:
		unit := shortest[strings.TrimSuffix(strings.ToLower(e.Args[0].Name), "s")]
		if unit > 0 && e.Args[0].Kind == ast.String {
			count := strict(func(ends []Span) Span { return units(ends[0], ends[1], unit) })
			return func(args []Span) Span { return count(args[1:]) }, false
		}
	}
	return fixed(Unknown), false
}

func year(micros float64) float64 { return float64(time.UnixMicro(int64(micros)).UTC().Year()) }

// units bounds the count of a unit from one time to another. A longer unit than the shortest gives a count nearer 0.
func units(from, to Span, shortest time.Duration) Span {
	length := float64(shortest.Microseconds())
	return Between(min(0, math.Floor((to.Low-from.High)/length)), max(0, math.Ceil((to.High-from.Low)/length)), false)
}
