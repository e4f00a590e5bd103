package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/pg/dialect"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

var (
	// catalogWords and catalogCalls are the names of ours that do not start with pg_.
	catalogWords = []string{
		"information_schema", "current_user", "session_user", "current_role", "current_schema", "current_catalog",
		"regclass", "regtype", "regproc", "regnamespace",
	}
	catalogCalls = []string{
		"version", "current_setting", "current_database", "current_schemas", "format_type", "to_regclass", "to_regtype",
		"quote_ident", "obj_description", "col_description",
	}
)

// mentionsCatalog is a quick test that no query of the catalog fails.
func mentionsCatalog(tokens []parse.Token) bool {
	for i, t := range tokens {
		if !t.IsName() {
			continue
		}
		name, isCall := strings.ToLower(t.Value), i+1 < len(tokens) && tokens[i+1].Is("(")
		if strings.HasPrefix(name, "pg_") || slices.Contains(catalogWords, name) ||
			(isCall && slices.Contains(catalogCalls, name)) {
			return true
		}
	}
	return false
}

// environment is what the names in a query of the catalog refer to.
type environment struct {
	ctx      context.Context
	catalog  *Catalog
	settings map[string]string
	// read is set once the query has named one of the catalog's relations.
	read bool
}

func (e *environment) TypeOf(sql string) string { return e.catalog.types.Of(e.ctx, sql) }

func (e *environment) Setting(name string) (string, bool) {
	value, ok := e.settings[name]
	return value, ok
}

func (e *environment) Relation(path []string) (dialect.Relation, bool) {
	name := strings.Join(path[max(0, len(path)-2):], ".")
	name = strings.Replace(strings.TrimPrefix(name, "pg_catalog."), "information_schema", dialect.StandardSchema, 1)
	columns, ok := e.catalog.relations[name]
	if !ok {
		return dialect.Relation{}, false
	}
	e.read = true
	if name == "pg_settings" {
		name = "(FROM pg_settings UNION ALL BY NAME " + e.settingsSQL() + ")"
	}
	return dialect.Relation{Columns: columns, SQL: name}, true
}

func (e *environment) settingsSQL() string {
	var rows []string
	for name, value := range e.settings {
		rows = append(rows, "("+ast.Text(name)+", "+ast.Text(value)+")")
	}
	slices.Sort(rows)
	return "FROM (VALUES " + strings.Join(rows, ", ") + ") AS settings(name, setting)"
}
