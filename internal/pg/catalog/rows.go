package catalog

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/pg/dialect"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
)

// storesSQL holds the facts that the relations and the functions show. The columns have
// names of their own so that a function's body cannot capture a column that is passed to it.
const storesSQL = `CREATE SCHEMA store;
CREATE TABLE store.schemas AS FROM (VALUES (11, 'pg_catalog'), (2200, 'public'), (13000, 'information_schema'), (16000, 'stored'), (16001, 'stratad')) s(s_id, s_name);
CREATE TABLE store.all_relations (r_id INTEGER, r_schema VARCHAR, r_name VARCHAR, r_kind VARCHAR, r_comment VARCHAR, r_width SMALLINT,
  r_tables VARCHAR[], r_definition VARCHAR);
CREATE TABLE store.all_columns (c_relation INTEGER, c_number SMALLINT, c_name VARCHAR, c_type INTEGER, c_modifier INTEGER);
-- What the asker may see. LIMIT keeps a query's own filters, whose errors quote values, from the other rows.
CREATE VIEW store.relations AS FROM store.all_relations
WHERE list_has_all(CAST(getvariable('tables') AS VARCHAR[]), r_tables) LIMIT 1000000000;
CREATE VIEW store.columns AS FROM store.all_columns
WHERE c_relation IN (SELECT r_id FROM store.relations) LIMIT 1000000000;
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
		definition, outputs := "NULL", e.Outputs()
		if e.Declared != nil {
			definition = ast.Text(e.Declared.SQL)
		}
		var tables []string
		for _, name := range e.Reads() {
			tables = append(tables, ast.Text(name))
		}
		relations = append(relations, fmt.Sprintf("(%d, '%s', %s, '%s', %s, %d, [%s], %s)",
			firstRelation+i, schema, ast.Text(e.Name), kind, comment, len(outputs), strings.Join(tables, ", "), definition))
		for k, f := range dialect.WithArrays(outputs) {
			oid := pgvalue.Of(f).OID
			columns = append(columns, fmt.Sprintf("(%d, %d, %s, %d, %d)", firstRelation+i, k+1, ast.Text(f.Name), oid, pgvalue.Modifier(f.Type)))
		}
	}
	return "DELETE FROM store.all_relations; DELETE FROM store.all_columns; INSERT INTO store.all_relations VALUES " + strings.Join(relations, ", ") +
		"; INSERT INTO store.all_columns VALUES " + strings.Join(columns, ", ")
}
