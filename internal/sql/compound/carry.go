package compound

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// exact is for an expression that may have no estimate in it.
func (w *writer) exact(e *ast.Expr) *ast.Expr {
	for _, name := range e.Columns() {
		w.refused |= partsOf(w.intervals[name])
	}
	return e
}

func (w *writer) exactColumns(relations ...*relation) {
	for _, r := range relations {
		for _, column := range r.columns {
			w.exact(column.Expr)
		}
	}
}

// certain is for an expression that must come out exact, though it may compare estimates. It may be nil.
func (w *writer) certain(r *relation, e *ast.Expr) *ast.Expr {
	e, in := w.carry(r, e)
	w.refused |= partsOf(in)
	return e
}

// carry returns an expression of a relation's columns, with its comparisons of estimates made to fail where they are
// in doubt, and its interval, which is nil if it is exact. It may add columns to the relation.
func (w *writer) carry(r *relation, e *ast.Expr) (*ast.Expr, *interval) {
	estimated := func(part *ast.Expr) bool { return part.Kind == ast.Column && w.intervals[part.Name] != nil }
	switch {
	case len(w.intervals) == 0 || e.Find(estimated) == nil:
		return e, nil
	case e.Kind == ast.Column:
		return e, w.intervals[e.Name]
	case e.Is(ast.Call, "nullif"):
		return w.carry(r, &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{ast.Op("=", e.Args...), ast.Null, e.Args[0]}})
	case e.Is(ast.Call, "try"):
		return w.exact(e), nil // it would swallow the failure of a comparison
	}
	carried := *e
	carried.Args = slices.Clone(e.Args)
	intervals := make([]*interval, len(e.Args))
	for i, argument := range e.Args {
		carried.Args[i], intervals[i] = w.carry(r, argument)
	}
	e = &carried
	// An estimate rests on values, so whether it is NULL is no estimate.
	if partsOf(intervals...) == 0 || e.Kind == ast.Postfix {
		return e, nil
	}
	for i, argument := range e.Args {
		intervals[i] = orPoint(intervals[i], argument)
	}
	if e.Is(ast.Infix, "=", "<>", "<", "<=", ">", ">=") {
		return w.compare(r, e, intervals), nil
	}
	if format, asked := errorFunctions[e.Name]; asked && e.Kind == ast.Call {
		in := w.named(r, intervals)[0]
		value := ast.CastTo(e.Args[0], "DOUBLE").SQL()
		return raw(strings.NewReplacer("$low", in.shown.low, "$high", in.shown.high, "$value", value).Replace(format)), nil
	}
	in := w.intervalOf(r, e, intervals)
	if in == nil {
		w.refused |= partsOf(intervals...)
	}
	return e, in
}

var errorFunctions = map[string]string{
	"lower_bound":    "least($low, $value)",
	"upper_bound":    "greatest($high, $value)",
	"absolute_error": "greatest($value - $low, $high - $value)",
	"relative_error": "CASE WHEN $low = $high THEN 0 ELSE greatest($value - $low, $high - $value) / abs($value) END",
}

// roundingGain leaves a little of the error for what rounding adds.
const roundingGain = 1.05

// intervalOf returns nil where no rule is known.
func (w *writer) intervalOf(r *relation, e *ast.Expr, operands []*interval) (in *interval) {
	binary := e.Kind == ast.Infix && len(operands) == 2
	switch {
	case e.Is(ast.Cast, "DOUBLE"), e.Is(ast.Prefix, "+"):
		return operands[0]
	case e.Is(ast.Prefix, "-"):
		return derived(operands, negation)
	case binary && e.Name == "+":
		return derived(operands, sum)
	case binary && e.Name == "-":
		in = derived(operands, difference)
		in.gain *= 2
	case binary && e.Name == "*":
		in = derived(w.named(r, operands), product)
		in.gain = operands[0].gain + operands[1].gain
	case binary && e.Name == "/":
		in = derived(w.named(r, operands), quotient)
		in.gain = operands[0].gain + operands[1].gain
	case binary && e.Name == "//":
		whole := w.named(r, []*interval{w.intervalOf(r, ast.Op("/", e.Args...), operands)})
		in = derived(whole, rounding(func(end string) string {
			// It truncates only integers. The engine folds the test of the type.
			return fmt.Sprintf("CASE WHEN typeof(%s) LIKE '%%INT%%' THEN trunc(%s) ELSE %[2]s END", e.SQL(), end)
		}))
	case e.Is(ast.Call, "abs"):
		return derived(w.named(r, operands), magnitude)
	case e.Is(ast.Call, "coalesce", "sqrt", "cbrt", "exp", "ln", "log2", "log10"):
		return derived(operands, rising(e.Name))
	case e.Is(ast.Call, "greatest", "least"):
		in = derived(operands, rising(e.Name))
		in.shown = in.sure
	case rounds(e) && partsOf(operands[1:]...) == 0:
		in = derived(w.named(r, operands[:1]), rounding(func(end string) string {
			applied := *e
			applied.Args = append([]*ast.Expr{raw(end)}, e.Args[1:]...)
			return ast.CastTo(&applied, "DOUBLE").SQL()
		}))
		in.gain *= roundingGain
	case e.Kind == ast.Case:
		return derived(operands, choice(e))
	}
	return in
}

func rounds(e *ast.Expr) bool {
	toNumber := slices.Contains([]string{"FLOAT", "HUGEINT", "BIGINT", "INTEGER"}, e.Name) ||
		(strings.HasPrefix(e.Name, "DECIMAL") && !strings.HasSuffix(e.Name, "]"))
	return e.Is(ast.Call, "round", "floor", "ceil", "trunc") || (e.Kind == ast.Cast && toNumber)
}

// choice is the rule of a CASE, whose conditions are certain.
func choice(e *ast.Expr) func([]span) span {
	return func(x []span) span {
		low, high := *e, *e
		low.Args, high.Args = slices.Clone(e.Args), slices.Clone(e.Args)
		for i := range e.Args {
			if i%2 == 1 || i == len(e.Args)-1 {
				low.Args[i], high.Args[i] = raw(x[i].low), raw(x[i].high)
			}
		}
		return span{low.SQL(), high.SQL()}
	}
}

func (w *writer) compare(r *relation, e *ast.Expr, operands []*interval) *ast.Expr {
	// No estimate that is within a relative error comes near zero.
	if !slices.ContainsFunc(e.Args, isZero) {
		w.deciding |= partsOf(operands...)
	}
	operands = w.named(r, operands)
	x, y := operands[0].sure, operands[1].sure
	doubt := fmt.Sprintf("%[1]s <= %[4]s AND %[3]s <= %[2]s AND (%[1]s < %[2]s OR %[3]s < %[4]s)",
		x.low, x.high, y.low, y.high)
	// The comparison stays an argument, so that its columns can still be found.
	return &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{raw(unless(doubt, "true")), e, ast.Null}}
}

func isZero(e *ast.Expr) bool {
	for e.Kind == ast.Cast {
		e = e.Args[0]
	}
	return e.Is(ast.Number, "0")
}

// named puts the ends of intervals in columns. A rule that repeats them would otherwise multiply the SQL at each level.
func (w *writer) named(r *relation, intervals []*interval) []*interval {
	var items []string
	intervals = slices.Clone(intervals)
	for i, in := range intervals {
		if in.named {
			continue
		}
		name := w.name()
		for end, sql := range in.ends() {
			items = append(items, sql+" AS "+endNames(name)[end])
		}
		intervals[i] = in.at(name)
	}
	r.add(items...)
	return intervals
}
