package parse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// A definition's expression is named after how it is written. Those names are stored, in checkpoints and as the
// columns of rollups, so nothing here may change. What an expression means is package bound's business.

var comparisons = map[string]string{
	"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_GREATERTHAN": ">",
	"COMPARE_LESSTHANOREQUALTO": "<=", "COMPARE_GREATERTHANOREQUALTO": ">=",
	"COMPARE_DISTINCT_FROM": "IS DISTINCT FROM", "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
}

// operators are the tree's nodes that differ only in how they are written.
var operators = map[string]ast.Expr{
	"CONJUNCTION_AND": {Kind: ast.Infix, Name: "AND"}, "CONJUNCTION_OR": {Kind: ast.Infix, Name: "OR"},
	"OPERATOR_NOT": {Kind: ast.Prefix, Name: "NOT"}, "COMPARE_IN": {Kind: ast.In},
	"OPERATOR_IS_NULL": {Kind: ast.Postfix, Name: "IS NULL"}, "OPERATOR_IS_NOT_NULL": {Kind: ast.Postfix, Name: "IS NOT NULL"},
	"OPERATOR_COALESCE": {Kind: ast.Call, Name: "coalesce"}, "OPERATOR_TRY": {Kind: ast.Call, Name: "try"},
	"ARRAY_EXTRACT": {Kind: ast.Call, Name: "array_extract"},
}

func unknown(what string) *ast.Expr { return &ast.Expr{Kind: ast.Unknown, Name: what} }

func readExprs(nodes []*node) []*ast.Expr {
	exprs := make([]*ast.Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = readExpr(n)
	}
	return exprs
}

// readExpr gives one name to the commonest spellings that mean the same.
func readExpr(n *node) *ast.Expr {
	if n == nil {
		return nil
	}
	if e, ok := operators[n.str("type")]; ok {
		e.Args = readExprs(n.list("children"))
		return &e
	}
	switch n.str("class") {
	case "COLUMN_REF":
		path := n.strs("column_names")
		return &ast.Expr{Kind: ast.Column, Name: path[len(path)-1], Qualifier: strings.Join(path[:len(path)-1], ".")}
	case "CONSTANT":
		return readLiteral(n.get("literal"))
	case "FUNCTION":
		return readCall(n)
	case "COMPARISON":
		if operator, ok := comparisons[n.str("type")]; ok {
			return ast.Op(operator, readExpr(n.get("left")), readExpr(n.get("right")))
		}
	case "BETWEEN":
		if e := between(readExpr(n.get("input")), readExpr(n.get("lower")), readExpr(n.get("upper"))); e != nil {
			return e
		}
	case "CASE":
		e := &ast.Expr{Kind: ast.Case}
		for _, check := range n.list("case_checks") {
			e.Args = append(e.Args, readExpr(check.get("when_expr")), readExpr(check.get("then_expr")))
		}
		e.Args = append(e.Args, readExpr(n.get("else_expr")))
		return e
	case "CAST":
		return readCast(n)
	}
	return unknown("an expression of the form " + n.str("type"))
}

func readLiteral(n *node) *ast.Expr {
	switch text := n.str("text"); n.str("kind") {
	case "INTEGER", "NUMERIC":
		return &ast.Expr{Kind: ast.Number, Name: strings.ReplaceAll(text, "_", "")}
	case "STRING":
		return &ast.Expr{Kind: ast.String, Name: text}
	case "BOOLEAN":
		return &ast.Expr{Kind: ast.Keyword, Name: strings.ToLower(text)}
	case "NULL_LITERAL":
		return ast.Null
	}
	return unknown("a literal of kind " + n.str("kind"))
}

var (
	plainType    = regexp.MustCompile(`^[A-Z][A-Z0-9 ]*$`)
	typeSynonyms = map[string]string{
		"TEXT": "VARCHAR", "STRING": "VARCHAR", "INT": "INTEGER", "INT4": "INTEGER", "INT8": "BIGINT", "FLOAT8": "DOUBLE",
		"FLOAT4": "FLOAT", "REAL": "FLOAT", "NUMERIC": "DECIMAL", "DATETIME": "TIMESTAMP", "TIMESTAMPTZ": "TIMESTAMP WITH TIME ZONE",
	}
)

func readCast(n *node) *ast.Expr {
	typ := n.get("type_expr")
	name := strings.ToUpper(typ.str("type_name"))
	if synonym, ok := typeSynonyms[name]; ok {
		name = synonym
	}
	var sizes []string
	for _, size := range readExprs(typ.list("children")) {
		if size.Kind != ast.Number {
			return unknown("a cast to a nested type")
		}
		sizes = append(sizes, size.Name)
	}
	if !plainType.MatchString(name) {
		return unknown("a cast to " + name)
	}
	if sizes != nil {
		name += "(" + strings.Join(sizes, ",") + ")"
	}
	e := ast.CastTo(readExpr(n.get("child")), name)
	if n.flag("try_cast") {
		e.Kind = ast.TryCast
	}
	return e
}

// synonyms maps a function to the name under which it is shown.
var synonyms = map[string]string{
	"mean": "avg", "variance": "var_samp", "stddev": "stddev_samp", "quantile": "quantile_disc", "countif": "count_if",
	"datetrunc": "date_trunc", "datepart": "date_part", "dayofmonth": "day", "lcase": "lower", "ucase": "upper", "substr": "substring",
}

// dateParts maps date_part's units to the functions that give the same.
var dateParts = map[string]string{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day", "hour": "hour", "minute": "minute",
	"second": "second", "dow": "dayofweek", "isodow": "isodow", "doy": "dayofyear", "epoch": "epoch",
}

func readCall(n *node) *ast.Expr {
	name := strings.ToLower(n.str("function_name"))
	if synonym, ok := synonyms[name]; ok {
		name = synonym
	}
	e := &ast.Expr{Kind: ast.Call, Name: name, Filter: readExpr(n.get("filter")), Distinct: n.flag("distinct")}
	for _, arg := range n.list("arguments") {
		if arg.str("name") != "" {
			return unknown("a named argument")
		}
		e.Args = append(e.Args, readExpr(arg.get("expression")))
	}
	orders := n.get("order_bys").list("orders")
	switch {
	case len(n.get("qualified_name").list("path")) > 1 || n.flag("export_state"):
		return unknown("a qualified call of " + name)
	case e.Is(ast.Call, "quantile_cont", "quantile_disc") && len(e.Args) == 1 && len(orders) == 1 && orders[0].str("type") != "DESCENDING":
		e.Args = []*ast.Expr{readExpr(orders[0].get("expression")), e.Args[0]} // WITHIN GROUP
	case len(orders) > 0:
		return unknown("an ordered aggregate")
	case n.flag("is_operator") && len(e.Args) == 2:
		e.Kind = ast.Infix
	case n.flag("is_operator") && len(e.Args) == 1 && (name == "-" || name == "+"):
		e.Kind = ast.Prefix
	case name == "if" && len(e.Args) == 3:
		e.Kind, e.Name = ast.Case, ""
	case e.Is(ast.Call, "date_part", "date_trunc") && len(e.Args) == 2 && e.Args[0].Kind == ast.String:
		unit := strings.ToLower(e.Args[0].Name)
		e.Args[0] = &ast.Expr{Kind: ast.String, Name: unit}
		if function, ok := dateParts[unit]; ok && name == "date_part" {
			return ast.Fn(function, e.Args[1])
		}
	}
	return e
}

// between writes BETWEEN as two comparisons, or returns nil. A lone string is shown with what gives it its type.
func between(input, low, high *ast.Expr) *ast.Expr {
	isString := func(e *ast.Expr) bool { return e.Kind == ast.String }
	operands := []*ast.Expr{input, low, high}
	typed := slices.DeleteFunc(slices.Clone(operands), isString)
	repeated := operands[:1]
	if len(typed) == 2 {
		repeated = typed
		at := slices.IndexFunc(operands, isString)
		operands[at] = ast.Fn("coalesce", operands[at], typed[0], typed[1])
	}
	// Repeating an operand would double the tree at each nested BETWEEN.
	if ast.Fn("", repeated...).Find(func(e *ast.Expr) bool { return e.Is(ast.Infix, "AND") }) != nil {
		return nil
	}
	return ast.Op("AND", ast.Op(">=", operands[0], operands[1]), ast.Op("<=", operands[0], operands[2]))
}
