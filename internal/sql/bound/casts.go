package bound

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// The rules by which casts are dropped. Each leaves the expression's value and type as they were.

var integerDigits = map[row.Kind]int{row.Int8: 3, row.Int16: 5, row.Int32: 10, row.Int64: 19, row.HugeInt: 38}

func signed(t row.Type) bool { return integerDigits[t.Kind] > 0 }

// exact reports whether t is a decimal or a signed integer.
func exact(t row.Type) bool { return signed(t) || t.Kind == row.Decimal }

// wholeDigits counts the digits before the point that the engine allows for an exact type.
func wholeDigits(t row.Type) int {
	if t.Kind == row.Decimal {
		return int(t.Precision - t.Scale)
	}
	return integerDigits[t.Kind]
}

// keeps reports whether every value of one exact type is also one of another.
func keeps(from, to row.Type) bool {
	switch {
	case signed(from) && signed(to):
		return from.Kind <= to.Kind
	case exact(from) && to.Kind == row.Decimal:
		return from.Kind != row.HugeInt && from.Scale <= to.Scale && wholeDigits(from) <= wholeDigits(to)
	}
	return false
}

// adapts reports whether v is a literal that takes its type from its siblings.
func (v Value) adapts() bool {
	return v.Expr.Kind == ast.String || v.Expr.Equal(ast.Null) || (v.Expr.Kind == ast.Number && v.Type.Integer())
}

// promoted reports whether v is a cast of a number that the binder would add beside an operand of v's type.
func (v Value) promoted() bool {
	switch from := v.uncast; {
	case from == nil:
		return false
	case v.Type.Kind == row.Float64:
		return from.Type.Numeric()
	case from.adapts() && signed(from.Type) && signed(v.Type):
		_, err := strconv.ParseInt(from.Expr.Name, 10, 8*min(v.Type.Width(), 8))
		return err == nil
	default:
		return keeps(from.Type, v.Type)
	}
}

// implicit is promoted for operands that are brought to one type, which may also be times, strings and NULL.
func (r *Reader) implicit(v Value) bool {
	switch from := v.uncast; {
	case from == nil || v.Type.Kind == row.Invalid || v.Type.Kind == row.String && v.Expr.Name != "VARCHAR":
		return false
	case from.Expr.Equal(ast.Null):
		return true
	case v.Type.Kind == row.TimestampTZ:
		return !r.Zoned && from.Type.Temporal()
	case v.Type.Temporal():
		return from.Expr.Kind == ast.String || from.Type.Kind == row.Date
	}
	return v.promoted()
}

// beside drops the casts that implicit accepts, provided that one operand is left to give all their type.
// If each has such a cast, the last that keep accepts stays.
func beside(args []Value, implicit, keep func(Value) bool) []*ast.Expr {
	out := exprs(args)
	if slices.ContainsFunc(args, func(v Value) bool { return v.Type != args[0].Type }) {
		return out
	}
	anchor := slices.IndexFunc(args, func(v Value) bool { return !implicit(v) && !v.adapts() })
	for i := len(args) - 1; anchor < 0 && i >= 0; i-- {
		if implicit(args[i]) && !args[i].uncast.Expr.Equal(ast.Null) && keep(args[i]) {
			anchor = i
		}
	}
	hasLiteral := slices.ContainsFunc(args, Value.adapts)
	for i, v := range args {
		if i != anchor && implicit(v) && (anchor >= 0 || hasLiteral && v.uncast.Expr.Equal(ast.Null)) {
			out[i] = v.uncast.Expr
		}
	}
	return out
}

func isConstant(v Value) bool { return v.Expr.Columns() == nil }

func varies(v Value) bool { return !isConstant(v) }

// compared returns the operands of a comparison or an IN, with the side that varies as bare as it can be.
func (r *Reader) compared(args []Value) []*ast.Expr {
	// Exact numbers compare alike in any type that holds them all.
	bare := make([]Value, len(args))
	for i, v := range args {
		for v.promoted() && exact(v.Type) {
			v = *v.uncast
		}
		bare[i] = v
	}
	if !slices.ContainsFunc(bare, func(v Value) bool { return !exact(v.Type) }) {
		return exprs(bare)
	}
	return beside(args, r.implicit, isConstant)
}

// alternatives returns the operands of which a CASE, a coalesce or the like gives one.
func (r *Reader) alternatives(args []Value) []*ast.Expr {
	if bare, ok := decimals(args); ok && bare.union(0) == args[0].Type {
		return exprs(bare)
	}
	return beside(args, r.implicit, varies)
}

// operands are exact numbers, with a decimal among them.
type operands []Value

// decimals returns operands of decimal types without the casts that keep their values.
func decimals(args []Value) (operands, bool) {
	bare := slices.Clone(args)
	for i, v := range args {
		if v.Type.Kind != row.Decimal {
			return nil, false
		}
		if v.promoted() || (v.uncast != nil && v.uncast.Expr.Equal(ast.Null)) {
			bare[i] = *v.uncast
		}
	}
	return bare, slices.ContainsFunc(bare, func(v Value) bool { return v.Type.Kind == row.Decimal })
}

// union returns the type that holds all the operands, with room for more whole digits.
func (o operands) union(more int) row.Type {
	whole, scale := 0, uint8(0)
	for _, v := range o {
		whole, scale = max(whole, wholeDigits(v.Type)), max(scale, v.Type.Scale)
	}
	return row.Type{Kind: row.Decimal, Precision: uint8(whole+more) + scale, Scale: scale}
}

// result returns the type that the binder gives to arithmetic on two operands.
func (o operands) result(operator string) row.Type {
	a, b := o[0].Type, o[1].Type
	t := o.union(1)
	if operator == "*" {
		t.Scale = a.Scale + b.Scale
		t.Precision = uint8(wholeDigits(a)+wholeDigits(b)) + t.Scale
	}
	// It checks for overflow sooner than it leaves 64 bits.
	if widest := max(wholeDigits(a)+int(a.Scale), wholeDigits(b)+int(b.Scale)); widest <= 18 && t.Scale < 18 {
		t.Precision = min(t.Precision, 18)
	}
	t.Precision = min(t.Precision, 38)
	return t
}

func arithmetic(operator string, args []Value, result row.Type) *ast.Expr {
	if operator == "//" && result.Kind == row.Float64 {
		// The cast tells the estimator that no fraction is dropped.
		dividend := args[0].Expr
		if !dividend.Is(ast.Cast, "DOUBLE") {
			dividend = ast.CastTo(dividend, "DOUBLE")
		}
		return ast.Op(operator, dividend, args[1].Expr)
	}
	if result.Kind != row.Decimal {
		return ast.Op(operator, beside(args, Value.promoted, varies)...)
	}
	if !slices.Contains([]string{"+", "-", "*"}, operator) {
		return ast.Op(operator, exprs(args)...)
	}
	bare := slices.Clone(args)
	for i, v := range args {
		// A wide integer is cast to as many digits as there are, whether or not they hold it.
		if v.promoted() || (v.uncast != nil && v.uncast.Type.Kind == row.HugeInt && v.Type.Precision == 38) {
			bare[i] = *v.uncast
		}
	}
	for _, o := range []operands{bare, {bare[0], args[1]}, {args[0], bare[1]}, args} {
		if (o[0].Type.Kind == row.Decimal || o[1].Type.Kind == row.Decimal) && o.result(operator) == result {
			return ast.Op(operator, exprs(o)...)
		}
	}
	// The binder has widened the operands, and would widen them again.
	return ast.CastTo(ast.Op(operator, exprs(args)...), result.String())
}

var (
	// ofDoubles lists the functions that take any exact number as a DOUBLE.
	ofDoubles = strings.Fields(`/ ^ ** pow sqrt cbrt exp ln log log2 log10 sin cos tan asin acos atan atan2
		degrees radians to_timestamp lower_bound upper_bound absolute_error relative_error
		var_samp var_pop stddev_samp stddev_pop corr covar_pop covar_samp skewness kurtosis`)
	// ofPositions lists those that take any integer as a BIGINT.
	ofPositions = strings.Fields("substring left right array_extract split_part repeat")
	// ofDays lists those that give the same for a date and for its midnight.
	ofDays = strings.Fields("year quarter month week day dayofweek isodow dayofyear dayname monthname epoch")
)

// arguments drops the casts that a function's only signature asks for.
func arguments(function string, args []Value) []*ast.Expr {
	out := exprs(args)
	for i, v := range args {
		switch {
		case v.uncast == nil:
		case v.Type.Kind == row.Float64 && exact(v.uncast.Type) && slices.Contains(ofDoubles, function),
			v.Type.Kind == row.Int64 && v.promoted() && slices.Contains(ofPositions, function),
			v.Expr.Name == "VARCHAR" && v.uncast.Type.Numeric() && function == "concat":
			out[i] = v.uncast.Expr
		case slices.Contains(ofDays, function):
			out[i] = asDate(v).Expr
		}
	}
	return out
}

// asDate returns the date whose midnight v is cast from, or else v.
func asDate(v Value) Value {
	if v.Type.Kind == row.Timestamp && v.uncast != nil && v.uncast.Type.Kind == row.Date {
		return *v.uncast
	}
	return v
}
