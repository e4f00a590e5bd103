package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

var (
	// Any other table function could read files, run SQL of its own or change the database.
	allowedTableFunctions = []string{"range", "generate_series", "unnest", "json_each", "json_tree"}
	// These scalar functions change state, bind SQL of their own or tell of the host.
	refusedFunctions = []string{
		"nextval", "currval", "setval", "setseed", "write_log", "json_serialize_plan", "getvariable", "current_setting", "get_block_size",
		"stratad_act", "stratad_place_hash",
	}
	readingNodes = []string{"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
)

// check walks the tree, refuses what is not allowed, and records what the query names.
// ctes holds the names of the CTEs in scope, folded.
func (q *Query) check(n *node, ctes []string) error {
	kind := n.str("type")
	var err error
	switch class := n.str("class"); {
	case class == "COLUMN_REF":
		for _, name := range n.strs("column_names") {
			q.columns[strings.ToLower(name)] = true
		}
	case class == "PARAMETER":
		q.Parameterized = true
	case class == "FUNCTION" || class == "WINDOW":
		name := strings.ToLower(n.str("function_name"))
		q.functions = append(q.functions, name)
		if slices.Contains(refusedFunctions, name) {
			err = q.Mistake(NotAllowed, n.offset(), name+" is not available: queries are read-only and see only the daemon's tables")
		}
	case kind == "BASE_TABLE":
		err = q.addTable(n, ctes)
	case kind == "TABLE_FUNCTION":
		q.tableFunctions = append(q.tableFunctions, n.offset())
		if name := strings.ToLower(n.get("function").str("function_name")); !slices.Contains(allowedTableFunctions, name) {
			err = q.Mistake(NotAllowed, n.offset(), fmt.Sprintf("%s is not available: queries see only the daemon's tables, and the table functions %s",
				name, strings.Join(allowedTableFunctions, ", ")))
		}
	case kind == "SHOW_REF" && n.get("query") == nil:
		q.Shows = true
	case strings.HasSuffix(kind, "_NODE"):
		return q.checkQuery(n, ctes)
	}
	for _, child := range n.children {
		if err == nil {
			err = q.check(child, ctes)
		}
	}
	return err
}

func (q *Query) checkQuery(n *node, ctes []string) error {
	if !slices.Contains(readingNodes, n.str("type")) {
		return q.Mistake(NotAllowed, -1, readOnly)
	}
	// A CTE is seen by the ones after it and by the body; a recursive one also by its own right side.
	for _, cte := range n.get("cte_map").list("map") {
		if err := q.check(cte, ctes); err != nil {
			return err
		}
		ctes = append(slices.Clip(ctes), ast.FoldName(cte.str("key")))
	}
	for i, key := range n.keys {
		scope := ctes
		switch {
		case key == "cte_map":
			continue
		case key == "select_list":
			if err := q.checkSelectList(n.list(key), ctes); err != nil {
				return err
			}
			continue
		case key == "right" && n.str("cte_name") != "":
			scope = append(slices.Clip(ctes), ast.FoldName(n.str("cte_name")))
		}
		if err := q.check(n.children[i], scope); err != nil {
			return err
		}
	}
	q.selects++
	q.findCompared(n.get("where_clause"))
	for _, item := range n.list("select_list") {
		if item.str("class") == "STAR" && !item.flag("columns") && item.offset() >= 0 {
			q.stars = append(q.stars, star{item.offset(), q.tablesIn(n.get("from_table"), item.str("relation_name"))})
		}
	}
	return nil
}

func (q *Query) checkSelectList(items []*node, ctes []string) error {
	for _, item := range items {
		compared := q.compared
		if err := q.check(item, ctes); err != nil {
			return err
		}
		// Its text names its column, with the literals of any subquery in it.
		if item.str("alias") == "" {
			q.compared = compared
		}
	}
	return nil
}

// tablesIn returns the indexes of the tables that a FROM clause joins, or of the one so named.
func (q *Query) tablesIn(from *node, name string) []int {
	if from.str("type") == "JOIN" {
		return append(q.tablesIn(from.get("left"), name), q.tablesIn(from.get("right"), name)...)
	}
	start := from.offset()
	for i, t := range q.Tables {
		if from.str("type") == "BASE_TABLE" && t.From == start && (name == "" || strings.EqualFold(name, cmp.Or(t.Alias, t.Name()))) {
			return []int{i}
		}
	}
	return nil
}

func (q *Query) addTable(n *node, ctes []string) error {
	t := Table{Path: n.get("qualified_name").strs("path"), Alias: n.str("alias")}
	if len(t.Path) == 1 && slices.Contains(ctes, ast.FoldName(t.Name())) {
		return nil
	}
	// Rewrite replaces these tokens, so they must be the very name that the parser saw.
	for c, tries := q.cursorAt(n.offset()), 0; n.offset() >= 0 && tries < 3; tries++ {
		if t.Span = c.path(t.Path); t.To > 0 {
			if !slices.ContainsFunc(q.Tables, func(seen Table) bool { return seen.Span == t.Span }) {
				q.Tables = append(q.Tables, t)
			}
			return nil
		}
		c.Next() // "alias: table" and DESCRIBE start earlier
	}
	return q.Mistake(NotAllowed, n.offset(), fmt.Sprintf("cannot read %q here: name one of the daemon's tables in a FROM clause", strings.Join(t.Path, ".")))
}

// path returns the span of a dotted name if that comes next, and otherwise an empty span.
func (c *Cursor) path(parts []string) Span {
	ahead, span := *c, Span{From: c.Peek().From}
	for i, part := range parts {
		if i > 0 && !ahead.Take(".") {
			return Span{}
		}
		t := ahead.Next()
		if !t.IsName() || !strings.EqualFold(t.Value, part) {
			return Span{}
		}
		span.To = t.To
	}
	return span
}
