package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// column is one of a query's or a FROM item's.
type column struct {
	// name is PostgreSQL's. held is the engine's, which differs where two would clash: it ignores case.
	name, held string
	typ        Type
	// source is the alias of its FROM item. It is empty where USING has merged two columns.
	source string
	// isString is true of an output that is a literal with no type.
	isString bool
}

func (c column) qualified() string {
	if c.source == "" {
		return ast.Ident(c.held)
	}
	return ast.Ident(c.source) + "." + ast.Ident(c.held)
}

// columns lists what * gives.
type columns struct {
	list []column
	// open is true where the list may be wrong, as after DuckDB's PIVOT. reordered is true where the
	// engine's * would give another order.
	open, reordered bool
}

// named finds a column. A table's column may have capitals, so case counts only where it tells two apart.
func (c columns) named(name string) (column, bool) {
	i := slices.IndexFunc(c.list, func(c column) bool { return c.name == name })
	if i < 0 {
		i = slices.IndexFunc(c.list, func(c column) bool { return strings.EqualFold(c.name, name) })
	}
	if i < 0 {
		return column{}, false
	}
	return c.list[i], true
}

// renamed gives the first columns new names.
func (c columns) renamed(names []string) columns {
	c.list = slices.Clone(c.list)
	for i, name := range names {
		if i == len(c.list) {
			c.list = append(c.list, column{})
		}
		c.list[i].name, c.list[i].held = name, name
	}
	return c
}

// heldNames hands out names that the engine tells apart.
type heldNames map[string]int

func (h heldNames) take(name string) string {
	folded := ast.FoldName(name)
	h[folded]++
	if h[folded] > 1 {
		return fmt.Sprintf("%s#%d", name, h[folded])
	}
	return name
}

// scope holds the names that one level of a query brings in.
type scope struct {
	outer *scope
	ctes  map[string]*columns
	// sources is by a FROM item's alias, folded.
	sources map[string]columns
	visible columns
	// outputs holds the select list so far, which DuckDB lets other clauses name.
	outputs columns
}

func (t *translator) enter() (leave func()) {
	t.scope = &scope{outer: t.scope}
	return func() { t.scope = t.scope.outer }
}

// add brings in a FROM item, and returns its columns.
func (s *scope) add(alias string, c columns) columns {
	c.list, c.reordered = slices.Clone(c.list), false
	for i := range c.list {
		c.list[i].source = alias
	}
	if s.sources == nil {
		s.sources = map[string]columns{}
	}
	s.sources[ast.FoldName(alias)] = c
	s.visible.list = append(s.visible.list, c.list...)
	return c
}

func (s *scope) cte(name string) *columns {
	for ; s != nil; s = s.outer {
		if found := s.ctes[ast.FoldName(name)]; found != nil {
			return found
		}
	}
	return nil
}

// resolve finds the column that a name refers to.
func (s *scope) resolve(path []string) (column, bool) {
	name := path[len(path)-1]
	for level := s; level != nil; level = level.outer {
		within := level.visible
		if len(path) > 1 {
			within = level.sources[ast.FoldName(path[len(path)-2])]
		}
		if found, ok := within.named(name); ok {
			return found, true
		}
	}
	if len(path) > 1 {
		return column{}, false
	}
	return s.outputs.named(name)
}

// reference translates a column's name. The engine reports one that is unknown, with its suggestions.
func (t *translator) reference(path []string, written string) expr {
	found, ok := t.scope.resolve(path)
	if !ok {
		return expr{sql: written, name: path[len(path)-1]}
	}
	e := expr{sql: ast.Ident(found.held), typ: found.typ, name: found.name, column: &found}
	if len(path) > 1 {
		e.sql = found.qualified()
	}
	return e
}
