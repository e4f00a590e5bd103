// Package chsql turns DuckDB's SQL into ClickHouse's, or refuses it by name.
//
// It works on the tree as DuckDB has bound it: names are resolved, constants are folded, and every cast
// and type is written out. So ClickHouse's own rules of naming and promotion never come into play.
// Each translated value has the ClickHouse type that Type gives for its DuckDB type, Nullable or not.
package chsql

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Table is a table in ClickHouse.
type Table struct {
	Schema row.Schema
	// From and Where are in ClickHouse's dialect. Where is empty if all of its rows count.
	From, Where string
}

// Translator is safe for concurrent use.
type Translator struct{ planner *engine.DB }

// Open starts the engine that binds statements. It holds no rows.
func Open(ctx context.Context, other *engine.DB) (*Translator, error) {
	// The other optimizers would draw conclusions from the empty tables.
	names, err := other.Query(ctx, "SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name <> 'expression_rewriter'")
	if err != nil {
		return nil, err
	}
	planner, err := engine.Open(engine.Options{Threads: 1, MemoryLimit: 128e6, Setup: []string{
		"SET GLOBAL disabled_optimizers = " + ast.Text(names.Columns[0].Text(0)),
		// Our own table function cannot be written into a tree, so a table stands in for each input.
		"CREATE MACRO stratad_input(id) AS TABLE FROM query_table('input' || id)",
	}})
	return &Translator{planner}, err
}

// Close frees the engine.
func (t *Translator) Close() { t.planner.Close() }

// Select translates a SELECT over the named tables and any inputs, whose rows go into the text.
// Every column of the result is Nullable.
func (t *Translator) Select(ctx context.Context, sql string, tables map[string]Table) (string, row.Schema, error) {
	tr, q, schema, err := t.translate(ctx, sql, tables)
	if err != nil {
		return "", nil, err
	}
	items := make([]string, len(schema))
	for i, f := range schema {
		items[i] = cast(q.columns[i].sql, f.Type) + " AS " + tr.alias()
	}
	return q.render(items, true), schema, nil
}

// Condition translates a condition on the rows of one table.
func (t *Translator) Condition(ctx context.Context, condition string, schema row.Schema) (string, error) {
	_, q, _, err := t.translate(ctx, "SELECT coalesce(("+condition+"), false) FROM rows", map[string]Table{"rows": {Schema: schema}})
	if err != nil {
		return "", err
	}
	return q.columns[0].sql, nil
}

func (t *Translator) translate(ctx context.Context, sql string, named map[string]Table) (*translation, *query, row.Schema, error) {
	tr := &translation{tables: map[string]Table{}, ctes: map[uint64]*bound.Operator{}, zone: engine.Zone(ctx)}
	for name, table := range named {
		tr.tables[name] = table
	}
	for id, in := range engine.InputsIn(sql) {
		tr.tables[fmt.Sprint("input", id)] = inline(in.Rows())
	}
	root, schema, err := t.bind(ctx, sql, tr.tables)
	if err != nil {
		return nil, nil, nil, err
	}
	q := tr.operator(root)
	return tr, q, schema, tr.err
}

func inline(schema row.Schema, batches []*row.Batch) Table {
	var data []byte
	for _, b := range batches {
		data = Encode(data, b.Head(len(schema)), len(schema))
	}
	structure := Text(Columns(schema, len(schema)))
	if data == nil {
		return Table{Schema: schema, From: "null(" + structure + ")"}
	}
	return Table{Schema: schema, From: fmt.Sprintf("format(RowBinary, %s, base64Decode('%s'))", structure, base64.StdEncoding.EncodeToString(data))}
}

var errRolledBack = errors.New("the stand-in tables are not kept")

func (t *Translator) bind(ctx context.Context, sql string, tables map[string]Table) (*bound.Operator, row.Schema, error) {
	var script strings.Builder
	for name, table := range tables {
		columns := make([]string, len(table.Schema))
		for i, f := range table.Schema {
			columns[i] = ast.Ident(f.Name) + " " + f.Type.String()
		}
		fmt.Fprintf(&script, "CREATE TEMP TABLE %s (%s);", ast.Ident(name), strings.Join(columns, ", "))
	}
	var none, tree *row.Batch
	// The result's limits are for its rows, and not for its tree.
	ctx = engine.WithResultLimit(ctx, engine.ResultLimit{Rows: 1, Bytes: 1 << 28})
	err := t.planner.Transact(ctx, func(c *engine.Conn) (err error) {
		if err = c.Exec(ctx, script.String()); err == nil {
			none, err = c.Query(ctx, "FROM ("+sql+"\n) LIMIT 0")
		}
		if err == nil {
			tree, err = c.Query(ctx, "SELECT json_serialize_plan("+ast.Text(sql)+", optimize := true, skip_null := true), "+
				"json_serialize_sql("+ast.Text(sql)+", skip_null := true)")
		}
		if err == nil {
			err = errRolledBack
		}
		return err
	})
	// The planner is closed to the files of external tables.
	reported, ok := errors.AsType[*engine.Error](err)
	if ok && (reported.Class() == "Catalog" || reported.Class() == "Permission" || strings.Contains(reported.Message, `"base"`)) {
		return nil, nil, refusal("a query that also reads a table outside ClickHouse")
	}
	if !errors.Is(err, errRolledBack) {
		return nil, nil, err
	}
	if strings.Contains(tree.Columns[1].Text(0), `"filter_expr":{`) { // the bound tree leaves it out
		return nil, nil, refusal("FILTER on a window function")
	}
	root, err := bound.Decode(tree.Columns[0].Bytes(0))
	if why, ok := errors.AsType[bound.Unavailable](err); ok {
		err = refusal("this query (" + string(why) + ")")
	}
	return root, none.Schema, err
}

func refusal(what string) error {
	return &engine.Error{Message: "Not implemented Error: " + what + " cannot run on a table in ClickHouse; docs/scaling.md lists what can"}
}

// translation is one statement's. After a refusal it goes on with values that mean nothing.
type translation struct {
	tables  map[string]Table
	ctes    map[uint64]*bound.Operator
	zone    string
	aliases int
	// failures is nil outside TRY. Inside, it gathers the conditions under which DuckDB would fail on a row.
	failures []string
	// written counts the bytes of SQL made so far. An operand that is written twice doubles them with each level.
	written int
	err     error
}

const maxWritten = 64 << 20

func (t *translation) refuse(format string, args ...any) string {
	if t.err == nil {
		t.err = refusal(fmt.Sprintf(format, args...))
	}
	return "NULL"
}

func (t *translation) count(bytes int) {
	if t.written += bytes; t.written > maxWritten {
		t.refuse("a query that is nested so deeply")
	}
}

// alias returns a name that no column has, since none may start with #.
func (t *translation) alias() string {
	t.aliases++
	return fmt.Sprintf("`#%d`", t.aliases)
}
