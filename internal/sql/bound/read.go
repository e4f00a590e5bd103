package bound

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Value is an expression with its type. What we do not model is a part of kind ast.Unknown.
type Value struct {
	Expr *ast.Expr
	// Type has kind Invalid where no column can hold the values.
	Type row.Type
	// uncast is the operand, where Expr is a cast that cannot give NULL in place of an error.
	uncast *Value
}

func unknown(what string) Value { return Value{Expr: &ast.Expr{Kind: ast.Unknown, Name: what}} }

// Clock is the parameter that stands for now(), which the binder would fold into a constant.
const Clock = "clock"

// Marked gives, for each macro that must be read as a call of its name, the text to bind in place of that
// name and the opening bracket. The stand-in has the macro's type, and is an aggregate if that is.
var Marked = map[string]string{
	"lower_bound":    "atan2(CAST($lower_bound AS DOUBLE), ",
	"upper_bound":    "atan2(CAST($upper_bound AS DOUBLE), ",
	"absolute_error": "atan2(CAST($absolute_error AS DOUBLE), ",
	"relative_error": "atan2(CAST($relative_error AS DOUBLE), ",
	"hll_accumulate": "arg_min(CAST($hll_accumulate AS BLOB), ",
}

// Reader reads the expressions of one query.
type Reader struct {
	// Zoned is true where the query's time zone is not UTC, so that a time and its instant differ.
	Zoned bool
	// spent counts the parts that have taken the place of references.
	spent int
}

// maxParts bounds the work on a query whose subqueries' columns, put in place, multiply its size.
const maxParts = 50_000

// TooLarge reports whether the reader has given up. What it has returned then means nothing.
func (r *Reader) TooLarge() bool { return r.spent > maxParts }

// Read returns e with the columns of its operator's input put in place.
func (r *Reader) Read(e *Expression, columns []Value) Value {
	if e.ReturnType.Info.Collation != "" {
		return unknown("a collation")
	}
	switch e.Class {
	case "BOUND_REF":
		if e.Index >= len(columns) {
			return unknown("a column that the planner has lost track of")
		}
		return r.column(columns[e.Index])
	case "BOUND_CONSTANT":
		return placed(literal(e.Value), e.Location)
	case "BOUND_PARAMETER":
		return castTo(Value{Expr: &ast.Expr{Kind: ast.Parameter, Name: e.Identifier}}, e.ReturnType)
	case "BOUND_LAMBDA":
		return unknown("a lambda")
	}
	var args []Value
	for _, operand := range e.Operands() {
		args = append(args, r.Read(operand, columns))
	}
	if e.Type == "OPERATOR_CAST" {
		return readCast(e, args[0])
	}
	return Value{Expr: r.operation(e, args), Type: e.ReturnType.Row()}
}

func (r *Reader) column(v Value) Value {
	v.Expr.Find(func(*ast.Expr) bool {
		r.spent++
		return r.TooLarge()
	})
	if r.TooLarge() {
		return Value{Expr: ast.Null}
	}
	return v
}

// placed notes where a literal was written.
func placed(v Value, at Location) Value {
	if (v.Expr.Kind == ast.Number || v.Expr.Kind == ast.String) && v.Expr.Place == 0 && at.Offset < math.MaxInt32 {
		literal := *v.Expr
		literal.Place = int(at.Offset) + 1
		v.Expr = &literal
	}
	return v
}

func readCast(e *Expression, operand Value) Value {
	if e.Children[0].Class == "BOUND_CONSTANT" {
		operand = placed(operand, e.Location) // of TIMESTAMP '...', only the whole has a location
	}
	v := castTo(operand, e.ReturnType)
	if e.FunctionData.TryCast && v.uncast != nil && v.Expr != operand.Expr && !keeps(operand.Type, v.Type) {
		v.Expr.Kind, v.uncast = ast.TryCast, nil
	}
	return v
}

func castTo(v Value, to Type) Value {
	switch name := to.sql(); {
	case name == "":
		return unknown("a cast to " + to.ID)
	case v.Type.Kind != row.Invalid && v.Type.String() == name &&
		(v.Type.Kind != row.String || v.Expr.Kind == ast.String):
		return v // other text may be JSON
	default:
		return Value{Expr: ast.CastTo(v.Expr, name), Type: to.Row(), uncast: &v}
	}
}

// Comparisons gives the operator of each type of comparison.
var Comparisons = map[string]string{
	"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_GREATERTHAN": ">",
	"COMPARE_LESSTHANOREQUALTO": "<=", "COMPARE_GREATERTHANOREQUALTO": ">=",
	"COMPARE_DISTINCT_FROM": "IS DISTINCT FROM", "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
}

// Compare returns a comparison of the given type, as a join's condition has it.
func (r *Reader) Compare(comparison string, left, right Value) *ast.Expr {
	return r.operation(&Expression{Type: comparison}, []Value{left, right})
}

func (r *Reader) operation(e *Expression, args []Value) *ast.Expr {
	if operator, ok := Comparisons[e.Type]; ok {
		return ast.Op(operator, r.compared(args)...)
	}
	switch e.Type {
	case "COMPARE_BETWEEN":
		low, high := r.compared(args[:2]), r.compared([]Value{args[0], args[2]})
		return ast.And(ast.Op(">=", low...), ast.Op("<=", high...))
	case "COMPARE_IN":
		return &ast.Expr{Kind: ast.In, Args: r.compared(args)}
	case "COMPARE_NOT_IN":
		return ast.Not(&ast.Expr{Kind: ast.In, Args: r.compared(args)})
	case "CONJUNCTION_AND":
		return ast.And(exprs(args)...)
	case "CONJUNCTION_OR":
		return ast.Op("OR", exprs(args)...)
	case "OPERATOR_NOT":
		return ast.Not(args[0].Expr)
	case "OPERATOR_IS_NULL":
		return &ast.Expr{Kind: ast.Postfix, Name: "IS NULL", Args: exprs(args)}
	case "OPERATOR_IS_NOT_NULL":
		return &ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: exprs(args)}
	case "OPERATOR_COALESCE":
		return ast.Fn("coalesce", r.alternatives(args)...)
	case "OPERATOR_TRY":
		return ast.Fn("try", args[0].Expr)
	case "CASE_EXPR":
		return r.choice(args)
	case "BOUND_FUNCTION":
		return r.call(e, args)
	}
	return unknown("an expression of the form " + e.Type).Expr
}

func exprs(values []Value) []*ast.Expr {
	out := make([]*ast.Expr, len(values))
	for i, v := range values {
		out[i] = v.Expr
	}
	return out
}

func (r *Reader) choice(args []Value) *ast.Expr {
	var results []Value
	for i := 1; i < len(args); i += 2 {
		results = append(results, args[i])
	}
	parts := exprs(args)
	for i, result := range r.alternatives(append(results, args[len(args)-1])) {
		parts[min(2*i+1, len(parts)-1)] = result
	}
	test := parts[0]
	if len(parts) == 3 && test.Is(ast.Infix, "=") && parts[1].Equal(ast.Null) && test.Args[0].Equal(parts[2]) {
		return ast.Fn("nullif", test.Args...)
	}
	return &ast.Expr{Kind: ast.Case, Args: parts}
}

// synonyms maps a function to the name under which it is matched.
var synonyms = map[string]string{
	"mean": "avg", "variance": "var_samp", "stddev": "stddev_samp", "quantile": "quantile_disc", "countif": "count_if",
	"datetrunc": "date_trunc", "datepart": "date_part", "datediff": "date_diff", "dayofmonth": "day",
	"lcase": "lower", "ucase": "upper", "substr": "substring", "ceiling": "ceil", "power": "pow",
}

// callee returns the function's name and arguments, as they were before any mark.
func callee(e *Expression, args []Value) (string, []Value) {
	if len(args) > 0 && Marked[e.Children[0].Identifier] != "" {
		return e.Children[0].Identifier, args[1:]
	}
	return cmp.Or(synonyms[e.Qname.Last()], e.Qname.Last()), args
}

func (r *Reader) call(e *Expression, args []Value) *ast.Expr {
	name, args := callee(e, args)
	isSymbol := !strings.ContainsFunc(name, unicode.IsLetter)
	switch {
	case len(e.NamedArguments) > 0 || len(e.OriginalArguments) > len(e.Children):
		return unknown("a call of " + name + " with named or consumed arguments").Expr
	case len(args) == 2 && slices.Contains([]string{"+", "-", "*", "//", "%"}, name):
		return arithmetic(name, args, e.ReturnType.Row())
	case len(args) == 2 && isSymbol:
		return ast.Op(name, arguments(name, args)...)
	case name == "-" || name == "+":
		return &ast.Expr{Kind: ast.Prefix, Name: name, Args: exprs(args)}
	case name == "greatest" || name == "least":
		return ast.Fn(name, r.alternatives(args)...)
	case name == "date_trunc" && args[0].Expr.Kind == ast.String:
		return truncation(args[0].Expr.Name, args[1])
	}
	return ast.Fn(name, arguments(name, args)...)
}

var (
	clockUnits    = []string{"second", "minute", "hour"}
	calendarUnits = []string{"day", "week", "month", "quarter", "year"}
)

func truncation(unit string, t Value) *ast.Expr {
	unit = strings.ToLower(unit)
	singular := strings.TrimSuffix(unit, "s")
	switch {
	case slices.Contains(calendarUnits, singular):
		unit, t = singular, asDate(t)
	case slices.Contains(clockUnits, singular):
		unit = singular
	}
	return ast.Fn("date_trunc", quoted(unit).Expr, t.Expr)
}
