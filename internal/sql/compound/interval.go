package compound

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// span is the SQL of two DOUBLEs. Both are NULL where the value is.
type span struct{ low, high string }

// interval is what is known of an expression over estimates.
type interval struct {
	// sure holds together with all others, and so decides. shown holds by itself, and goes to the client.
	sure, shown span
	// parts has those whose estimates it rests on, and gain is about how many times their error it has.
	parts partSet
	gain  float64
	// named is true if its ends are columns.
	named bool
}

func (in *interval) ends() []string {
	return []string{in.sure.low, in.sure.high, in.shown.low, in.shown.high}
}

func endNames(column string) []string {
	return []string{column + "_l", column + "_h", column + "_sl", column + "_sh"}
}

// at returns the interval as it is found beside a column.
func (in *interval) at(column string) *interval {
	names := endNames(column)
	return &interval{
		sure: span{names[0], names[1]}, shown: span{names[2], names[3]}, parts: in.parts, gain: in.gain, named: true,
	}
}

// orPoint returns an expression's interval, which for an exact one is its value.
func orPoint(in *interval, e *ast.Expr) *interval {
	if in != nil {
		return in
	}
	value := ast.CastTo(e, "DOUBLE").SQL()
	return &interval{sure: span{value, value}, shown: span{value, value}, named: true}
}

func partsOf(intervals ...*interval) (parts partSet) {
	for _, in := range intervals {
		if in != nil {
			parts |= in.parts
		}
	}
	return parts
}

// merged returns an interval, as yet with no ends, that rests on others. It is nil if they all are.
func merged(intervals ...*interval) *interval {
	all := &interval{parts: partsOf(intervals...)}
	if all.parts == 0 {
		return nil
	}
	for _, in := range intervals {
		if in != nil {
			all.gain = max(all.gain, in.gain)
		}
	}
	return all
}

// derived applies a rule to the operands' sure spans, and again to their shown ones.
func derived(operands []*interval, rule func(x []span) span) *interval {
	var sure, shown []span
	for _, in := range operands {
		sure, shown = append(sure, in.sure), append(shown, in.shown)
	}
	out := merged(operands...)
	out.sure, out.shown = rule(sure), rule(shown)
	return out
}

// unless fails the statement where a doubt holds, and is otherwise a value.
func unless(doubt, value string) string {
	return fmt.Sprintf("CASE WHEN %s THEN error('the estimates are too wide to decide') ELSE %s END", doubt, value)
}

func sum(x []span) span {
	return span{"(" + x[0].low + " + " + x[1].low + ")", "(" + x[0].high + " + " + x[1].high + ")"}
}

func difference(x []span) span {
	return span{"(" + x[0].low + " - " + x[1].high + ")", "(" + x[0].high + " - " + x[1].low + ")"}
}

func negation(x []span) span { return span{"(- " + x[0].high + ")", "(- " + x[0].low + ")"} }

func corners(x []span, operator string) span {
	var all []string
	for _, a := range slices.Compact([]string{x[0].low, x[0].high}) {
		for _, b := range slices.Compact([]string{x[1].low, x[1].high}) {
			all = append(all, a+operator+b)
		}
	}
	list := strings.Join(all, ", ")
	return span{"least(" + list + ")", "greatest(" + list + ")"}
}

func product(x []span) span { return corners(x, " * ") }

func quotient(x []span) span {
	s, pole := corners(x, " / "), x[1].low+" <= 0 AND "+x[1].high+" >= 0"
	return span{unless(pole, s.low), unless(pole, s.high)}
}

func magnitude(x []span) span {
	low, high := x[0].low, x[0].high
	return span{
		fmt.Sprintf("CASE WHEN %[1]s <= 0 AND %[2]s >= 0 THEN 0 ELSE least(abs(%[1]s), abs(%[2]s)) END", low, high),
		fmt.Sprintf("greatest(abs(%s), abs(%s))", low, high),
	}
}

// rising is the rule of a function that never falls as an argument rises.
func rising(function string) func([]span) span {
	return func(x []span) span {
		var lows, highs []string
		for _, s := range x {
			lows, highs = append(lows, s.low), append(highs, s.high)
		}
		return span{function + "(" + strings.Join(lows, ", ") + ")", function + "(" + strings.Join(highs, ", ") + ")"}
	}
}

// rounding is the rule of a function that rounds. An estimate's interval only ever
// widens, so that one which has closed to a point is that of an exact value.
func rounding(rounded func(end string) string) func([]span) span {
	return func(x []span) span {
		const form = "CASE WHEN %s < %s THEN %s(%s, %s) ELSE %[5]s END"
		low, high := x[0].low, x[0].high
		return span{
			fmt.Sprintf(form, low, high, "least", low, rounded(low)),
			fmt.Sprintf(form, low, high, "greatest", high, rounded(high)),
		}
	}
}

// raw lets SQL that is already written stand in an expression.
func raw(sql string) *ast.Expr { return &ast.Expr{Kind: ast.Keyword, Name: sql} }
