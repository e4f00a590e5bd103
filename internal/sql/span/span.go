// Package span bounds an expression's values from those of its columns, by interval arithmetic.
//
// A cell knows the least and the greatest value of each column. With delay from -20 to 300,
// greatest(delay, 0) / 60 lies from 0 to 5, whichever rows the sample has kept. A span may be wider
// than the true values, but never narrower: for a form that is not known here, it is everything.
package span

import (
	"math"
	"strconv"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Span holds the values of an expression among some rows. Low is above High if they are all NULL.
type Span struct {
	Low, High float64
	// Null is true if a value may be NULL.
	Null bool
}

var (
	// Unknown may be any value.
	Unknown = Span{math.Inf(-1), math.Inf(1), true}
	// Empty has no value.
	Empty = Span{Low: math.Inf(1), High: math.Inf(-1)}
)

// Finite reports whether the values are numbers within bounds, or there are none.
func (s Span) Finite() bool { return s.Low > math.Inf(-1) && s.High < math.Inf(1) }

// HasValues reports whether any value may be other than NULL.
func (s Span) HasValues() bool { return !(s.Low > s.High) }

// Union returns the least span that holds both.
func (s Span) Union(o Span) Span {
	return Span{min(s.Low, o.Low), max(s.High, o.High), s.Null || o.Null}
}

// Between returns the span of two ends, in either order. A NaN makes it Unknown.
func Between(a, b float64, null bool) Span {
	if math.IsNaN(a) || math.IsNaN(b) {
		return Unknown
	}
	return Span{min(a, b), max(a, b), null}
}

// Spans has an expression's span in each of several sets of rows.
type Spans struct {
	Each []Span
	// Time is true where the values are dates or timestamps, as microseconds since 1970.
	Time bool
}

// Given returns the spans of a column, or of any other expression that is known outright.
// For the rest it returns false.
type Given func(e *ast.Expr) (Spans, bool)

// Of returns an expression's span in each of n sets of rows.
func Of(e *ast.Expr, n int, given Given) Spans {
	if known, ok := given(e); ok {
		return known
	}
	args := make([]Spans, len(e.Args))
	for i, arg := range e.Args {
		args[i] = Of(arg, n, given)
	}
	rule, isTime := ruleFor(e, args)
	out, operands := Spans{Each: make([]Span, n), Time: isTime}, make([]Span, len(args))
	for set := range out.Each {
		for i := range args {
			operands[i] = args[i].Each[set]
		}
		out.Each[set] = rule(operands)
	}
	return out
}

// rule gives a span from those of the arguments.
type rule func(args []Span) Span

func fixed(s Span) rule { return func([]Span) Span { return s } }

func ruleFor(e *ast.Expr, args []Spans) (r rule, isTime bool) {
	timed := false
	for _, arg := range args {
		timed = timed || arg.Time
	}
	switch {
	case len(args) == 0:
		return fixed(constant(e)), false
	case isCondition(e):
		return condition(e), false
	case timed && e.Kind != ast.Case:
		return timeRule(e, args)
	case e.Kind == ast.Case:
		for i, arg := range args {
			if arg.Time && (i%2 == 1 || i == len(args)-1) {
				return fixed(Unknown), false
			}
		}
		return choice, false
	}
	return numberRule(e), false
}

func constant(e *ast.Expr) Span {
	number, err := strconv.ParseFloat(e.Name, 64)
	switch {
	case e.Kind == ast.Number && err == nil:
		return Between(number, number, false)
	case e.Kind == ast.String:
		return Span{Low: Unknown.Low, High: Unknown.High}
	case e.Equal(ast.Null):
		return Span{Empty.Low, Empty.High, true}
	case e.Equal(ast.True):
		return Span{Low: 1, High: 1}
	case e.Equal(ast.False):
		return Span{}
	}
	return Unknown
}

var neverNull = []string{"IS DISTINCT FROM", "IS NOT DISTINCT FROM"}

func isCondition(e *ast.Expr) bool {
	return e.Kind == ast.In || e.Kind == ast.Postfix || e.Is(ast.Prefix, "NOT") || e.Is(ast.Infix, neverNull...) ||
		e.Is(ast.Infix, "AND", "OR", "=", "<>", "<", "<=", ">", ">=", "~~", "!~~", "~~*", "!~~*") ||
		e.Is(ast.Call, "contains", "starts_with", "ends_with", "prefix", "suffix", "regexp_matches") ||
		e.Is(ast.Call, "isnan", "isfinite")
}

func condition(e *ast.Expr) rule {
	if e.Kind == ast.Postfix || e.Is(ast.Infix, neverNull...) {
		return fixed(Span{High: 1})
	}
	return func(args []Span) Span { return Span{High: 1, Null: anyNull(args)} }
}

func anyNull(args []Span) bool {
	for _, arg := range args {
		if arg.Null {
			return true
		}
	}
	return false
}

// choice is for CASE, whose arguments are WHEN and THEN in turn, and then ELSE.
func choice(args []Span) Span {
	s := args[len(args)-1]
	for i := 1; i < len(args); i += 2 {
		s = s.Union(args[i])
	}
	return s
}
