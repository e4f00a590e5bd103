package parse

import "github.com/stratad/stratad/internal/sql/ast"

func readSelect(n *node) *ast.Select {
	if n.str("type") != "SELECT_NODE" {
		return &ast.Select{Unknown: "UNION, EXCEPT or INTERSECT"}
	}
	s := &ast.Select{
		Where: readExpr(n.get("where_clause")), Having: readExpr(n.get("having")),
		GroupBy: readExprs(n.list("group_expressions")), GroupAll: n.str("aggregate_handling") == "FORCE_AGGREGATES",
	}
	for _, cte := range n.get("cte_map").list("map") {
		value := cte.get("value")
		s.With = append(s.With, ast.CTE{Name: cte.str("key"), Columns: value.strs("aliases"), Query: readSelect(value.get("query_node"))})
	}
	for _, item := range n.list("select_list") {
		s.Items = append(s.Items, ast.Item{Expr: readExpr(item), Alias: item.str("alias")})
	}
	readSource(s, n.get("from_table"))
	for _, modifier := range n.list("modifiers") {
		readModifier(s, modifier)
	}
	switch sets := n.list("group_sets"); {
	case len(sets) > 1 || (len(sets) == 1 && len(sets[0].children) != len(s.GroupBy)):
		s.Unknown = "ROLLUP, CUBE or GROUPING SETS"
	case n.get("qualify") != nil:
		s.Unknown = "QUALIFY"
	case n.get("sample") != nil:
		s.Unknown = "USING SAMPLE"
	}
	return s
}

func readSource(s *ast.Select, n *node) {
	s.From = ast.Source{Alias: n.str("alias"), Columns: n.strs("column_name_alias")}
	switch kind := n.str("type"); {
	case n.get("sample") != nil || n.get("at_clause") != nil:
		s.Unknown = "TABLESAMPLE or AT"
	case kind == "BASE_TABLE":
		s.From.Path = n.get("qualified_name").strs("path")
	case kind == "SUBQUERY":
		s.From.Query = readSelect(n.get("subquery").get("node"))
	case kind == "JOIN":
		s.Unknown = "a join"
	default:
		s.Unknown = "a FROM that is not one table"
	}
}

func readModifier(s *ast.Select, n *node) {
	switch kind := n.str("type"); {
	case kind == "ORDER_MODIFIER":
		s.OrderBy = readOrders(n)
		key := n.list("orders")[0].get("expression")
		s.OrderAll = len(s.OrderBy) == 1 && key.str("class") == "STAR" && key.flag("columns") && key.offset() < 0
	case kind == "LIMIT_MODIFIER" && n.str("limit_type") == "ROW_COUNT":
		s.Limit, s.Offset = readExpr(n.get("limit")), readExpr(n.get("offset"))
	case kind == "DISTINCT_MODIFIER" && n.get("distinct_on_targets") == nil:
		s.Distinct = true
	default:
		s.Unknown = "DISTINCT ON or a LIMIT in percent"
	}
}

func readOrders(n *node) []ast.Order {
	var orders []ast.Order
	for _, o := range n.list("orders") {
		order := ast.Order{Expr: readExpr(o.get("expression")), Descending: o.str("type") == "DESCENDING"}
		if nulls := o.str("null_order"); nulls != "ORDER_DEFAULT" {
			order.Nulls = nulls
		}
		orders = append(orders, order)
	}
	return orders
}
