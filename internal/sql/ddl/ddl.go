// Package ddl reads the statements that define samples, as SnappyData spells them,
// and tells its users what to write in place of those that stratad lacks.
package ddl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Create is CREATE SAMPLE TABLE.
type Create struct {
	// SQL is the statement, which is what the base database stores.
	SQL         string
	Name, Table string
	IfNotExists bool
	Options     []config.Option
}

// Drop is DROP SAMPLE TABLE.
type Drop struct {
	Name     string
	IfExists bool
}

// Example shows the statement's form.
const Example = "CREATE SAMPLE TABLE by_origin ON flights OPTIONS (qcs 'origin', fraction '0.01')"

// sampleKeys gives each option's key in the YAML, by its name in lower case.
var sampleKeys = map[string]string{
	"qcs": "qcs", "fraction": "fraction", "measures": "measures", "stratareservoirsize": "min_rows_per_stratum",
	"min_rows_per_stratum": "min_rows_per_stratum", "min_rows": "min_rows", "max_rows": "max_rows", "max_strata": "max_strata",
	"memory_limit": "memory_limit",
}

// clusterOptions say where SnappyData's cluster keeps a table.
var clusterOptions = []string{"buckets", "redundancy", "partition_by", "colocate_with", "eviction_by", "persistence", "persistent", "diskstore", "overflow"}

// reader is a cursor that keeps its first mistake.
type reader struct {
	*parse.Cursor
	statement *parse.Statement
	err       error
}

func (r *reader) fail(at parse.Token, format string, args ...any) {
	if r.err == nil {
		r.err = r.statement.Mistake(parse.Syntax, at.From, fmt.Sprintf(format, args...))
	}
}

func (r *reader) expect(ok bool, what string) {
	if !ok {
		r.fail(r.Peek(), "expected %s", what)
	}
}

// name reads a name, and any schema before it that means the one in which all tables are.
func (r *reader) name(what string) string {
	_ = r.Take("main", ".") || r.Take("public", ".") || r.Take("app", ".")
	r.expect(r.Peek().IsName(), what)
	return r.Next().Value
}

// option is one of OPTIONS. Its key's Value is in lower case.
type option struct{ key, value parse.Token }

func (r *reader) options() (options []option) {
	r.expect(r.Take("("), "( after OPTIONS")
	for r.err == nil && !r.Take(")") {
		r.expect(r.Peek().IsName() || r.Peek().Kind == parse.StringToken, "an option, such as fraction '0.01'")
		key := r.Next()
		key.Value = strings.ToLower(key.Value)
		r.Take("=")
		value, ok := r.Value()
		if !ok {
			r.fail(value, "expected the value of %s, in single quotes", key.Value)
		}
		options = append(options, option{key, value})
		r.expect(r.Take(",") || r.Peek().Is(")"), "a comma or ); put a value that has several parts in single quotes")
	}
	return options
}

// ParseCreate reads a statement that starts with CREATE. It returns nil and no error if that is of nothing that we know.
func ParseCreate(statement *parse.Statement) (*Create, error) {
	r := &reader{Cursor: statement.Cursor(), statement: statement}
	if !r.Take("create", "sample", "table") {
		return nil, r.foreign()
	}
	c := &Create{SQL: statement.Source, IfNotExists: r.Take("if", "not", "exists")}
	c.Name = r.name("the sample's name")
	if r.Peek().Is("(") {
		r.fail(r.Peek(), "a sample has all the columns of its base table; remove the list of columns")
	}
	if r.Take("on") {
		r.setTable(c, r.Peek(), r.name("the base table's name"))
	}
	r.expect(r.Take("options"), "OPTIONS, as in "+Example)
	for _, o := range r.options() {
		r.addOption(c, o)
	}
	if r.Take("as") {
		r.wholeTable(c)
	}
	r.expect(r.Peek().Kind == parse.End, "the end of the statement")
	r.expect(c.Table != "", "ON and a base table, as in "+Example)
	for _, key := range []string{"qcs", "fraction"} {
		r.expect(slices.ContainsFunc(c.Options, func(o config.Option) bool { return o.Key == key }), "the option "+key+", as in "+Example)
	}
	if r.err != nil {
		return nil, r.err
	}
	return c, nil
}

func (r *reader) setTable(c *Create, at parse.Token, name string) {
	if c.Table != "" && !strings.EqualFold(c.Table, name) {
		r.fail(at, "the base table is given as both %s and %s; name one", c.Table, name)
	}
	c.Table = name
}

func (r *reader) addOption(c *Create, o option) {
	name := o.key.Value
	switch key, known := sampleKeys[name]; {
	case name == "basetable":
		r.setTable(c, o.value, o.value.Value)
	case slices.Contains(clusterOptions, name):
		r.fail(o.key, "%s places a table in a cluster, and has no meaning in stratad; remove it", name)
	case !known:
		r.fail(o.key, "no option %q; %s", name, strings.Replace(ast.Suggest(name, slices.Sorted(maps.Keys(sampleKeys))), "stratareservoirsize", "strataReservoirSize", 1))
	case slices.ContainsFunc(c.Options, func(given config.Option) bool { return given.Key == key }):
		r.fail(o.key, "%s is given twice; remove one", name)
	default:
		given := config.Option{Key: key, Label: r.statement.Source[o.key.From:o.key.To], Value: strings.TrimSpace(o.value.Value)}
		if key == "qcs" || key == "measures" {
			given.Items = r.items(o, key == "measures")
		}
		c.Options = append(c.Options, given)
	}
}

// items splits a value at the commas outside its brackets and quotes. It is never nil.
func (r *reader) items(o option, unquote bool) []string {
	items := []string{}
	list, err := parse.Scan(o.value.Value)
	if err != nil {
		r.fail(o.value, "in %s: %v", o.key.Value, err)
		return items
	}
	depth, first := 0, 0
	for i, t := range append(list.Tokens, parse.Token{}) {
		switch {
		case t.Is("("), t.Is("["), t.Is("{"):
			depth++
		case t.Is(")"), t.Is("]"), t.Is("}"):
			depth--
		case t.Kind == parse.End || (t.Is(",") && depth == 0):
			if unquote && i == first+1 {
				items = append(items, list.Tokens[first].Value)
			} else if i > first {
				items = append(items, list.Source[list.Tokens[first].From:list.Tokens[i-1].To])
			}
			first = i + 1
		}
	}
	return items
}

// wholeTable reads the query after AS.
func (r *reader) wholeTable(c *Create) {
	const only = "a sample is of all the rows and columns of its base table; write AS (SELECT * FROM table) or leave it out, and filter in your queries"
	bracket := r.Take("(")
	if !r.Take("select", "*", "from") {
		r.fail(r.Peek(), only)
	}
	r.setTable(c, r.Peek(), r.name("the base table's name"))
	if (bracket && !r.Take(")")) || r.Peek().Kind != parse.End {
		r.fail(r.Peek(), only)
	}
}

// ParseDrop reads a statement that starts with DROP. It returns nil and no error if that is not of a sample table.
func ParseDrop(statement *parse.Statement) (*Drop, error) {
	r := &reader{Cursor: statement.Cursor(), statement: statement}
	if !r.Take("drop", "sample", "table") {
		return nil, nil
	}
	d := &Drop{IfExists: r.Take("if", "exists")}
	d.Name = r.name("the sample's name")
	if r.expect(r.Peek().Kind == parse.End, "the end of the statement"); r.err != nil {
		return nil, r.err
	}
	return d, nil
}

// Definer carries the statements out.
type Definer interface {
	CreateSample(context.Context, *Create) error
	DropSample(context.Context, *Drop) error
}
