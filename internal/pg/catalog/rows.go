package catalog

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
)

// storesSQL holds the facts that the relations and the functions show. The columns have
// names of their own so that a function's body cannot capture a column that is passed to it.
const storesSQL = `CREATE SCHEMA store;
CREATE TABLE store.schemas AS FROM (VALUES (11, 'pg_catalog'), (2200, 'public'), (13000, 'information_schema'), (16000, 'stored'), (16001, 'stratad')) s(s_id, s_name);
CREATE TABLE store.relations (r_id INTEGER, r_schema VARCHAR, r_name VARCHAR, r_kind VARCHAR, r_comment VARCHAR, r_width SMALLINT);
CREATE TABLE store.columns (c_relation INTEGER, c_number SMALLINT, c_name VARCHAR, c_type INTEGER, c_modifier INTEGER);
`

// firstRelation is where PostgreSQL starts to number what its users make.
const firstRelation = 16384

// listingSQL shows base tables as tables, and all else as views.
func listingSQL(listing *catalog.Listing) string {
	var relations, columns []string
	for i, e := range listing.Entries {
		schema, kind, comment := e.Schema, "v", "NULL"
		if schema == catalog.MainSchema {
			schema = "public"
		}
		if e.Synopsis {
			comment = ast.Text("A sample or rollup of " + e.Table.Config.Name)
		} else if e.Table != nil {
			kind = "r"
		}
		relations = append(relations, fmt.Sprintf("(%d, '%s', %s, '%s', %s, %d)", firstRelation+i, schema, ast.Text(e.Name), kind, comment, len(e.Columns)))
		for k, f := range e.Columns {
			oid := pgvalue.Of(engine.Output{Type: f.Type}).OID
			columns = append(columns, fmt.Sprintf("(%d, %d, %s, %d, %d)", firstRelation+i, k+1, ast.Text(f.Name), oid, pgvalue.Modifier(f.Type)))
		}
	}
	return "DELETE FROM store.relations; DELETE FROM store.columns; INSERT INTO store.relations VALUES " + strings.Join(relations, ", ") +
		"; INSERT INTO store.columns VALUES " + strings.Join(columns, ", ")
}
