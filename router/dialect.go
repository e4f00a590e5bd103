package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/pg/dialect"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// PostgresSession starts a session for a client of PostgreSQL's protocol.
func (r *Router) PostgresSession() *Session {
	s := r.Session()
	s.postgres = r.options.Dialect != config.DuckDB
	s.initial = s.Settings()
	return s
}

func getDialect(s *Session) string {
	if s.postgres {
		return config.PostgreSQL
	}
	return config.DuckDB
}

func setDialect(_ context.Context, s *Session, value string) error {
	switch strings.ToLower(value) {
	case config.PostgreSQL, "postgres":
		s.postgres = true
	case config.DuckDB:
		s.postgres = false
	default:
		return fmt.Errorf("cannot be %q; give %s or %s", value, config.PostgreSQL, config.DuckDB)
	}
	return nil
}

// inDuckDB does something with a query once it is in DuckDB's dialect, and places its mistakes in the written text.
func inDuckDB[T any](ctx context.Context, s *Session, written *parse.Statement,
	do func(context.Context, *parse.Statement) (T, error),
) (result T, err error) {
	if !s.postgres {
		return do(ctx, written)
	}
	translated, err := dialect.Translate(written, tables{ctx, s})
	if err != nil {
		return result, err
	}
	result, err = do(ctx, translated)
	if err == nil || translated == written {
		return result, err
	}
	if mistake, ok := errors.AsType[*parse.Error](err); ok {
		return result, dialect.Locate(mistake, translated, written)
	}
	if reported, ok := errors.AsType[*engine.Error](withoutText(err)); ok {
		// The engine's advice on a zero divisor names a setting that we do not have.
		message, _, _ := strings.Cut(reported.Message, " Use TRY(")
		return result, &engine.Error{Message: message}
	}
	return result, err
}

// tables is what the names in a session's query refer to.
type tables struct {
	ctx     context.Context
	session *Session
}

func (t tables) Setting(name string) (string, bool) {
	if _, ok := settings[name]; !ok {
		return "", false
	}
	return t.session.Setting(name), true
}

func (t tables) TypeOf(sql string) string { return t.session.router.types.Of(t.ctx, sql) }

func (t tables) Relation(path []string) (dialect.Relation, bool) {
	// The database's name may come first.
	e := t.session.listing().Find(path[max(0, len(path)-2):])
	if e == nil {
		return dialect.Relation{}, false
	}
	var relation dialect.Relation
	for _, c := range e.Outputs() {
		relation.Columns = append(relation.Columns, dialect.Column{Name: c.Name, Type: c.SQLType})
	}
	if e.Declared != nil {
		for _, name := range e.Declared.Tables {
			table, _ := t.Relation([]string{name})
			relation.Declared = append(relation.Declared, table.Declared...)
		}
	}
	if e.Table == nil || e.Schema != catalog.MainSchema {
		return relation, true
	}
	for _, m := range e.Table.Keeper.Snapshot().Members {
		var filter []string
		switch d := m.Definition.(type) {
		case *sample.Definition:
			relation.Declared = slices.Concat(relation.Declared, d.Config.QCS.Texts(), d.Config.Measures)
		case *rollup.Definition:
			filter = d.Config.Where.Texts()
			relation.Declared = slices.Concat(relation.Declared, d.Config.GroupBy.Names(), filter)
		}
		if e.Synopsis && e.Name == m.Definition.Name() {
			relation.Browsed = summarized(e.Table, filter)
		}
	}
	return relation, true
}

// summarized returns the rows that a synopsis stands for, which a table browser gets for its name.
func summarized(t *catalog.Table, filter []string) string {
	if len(filter) == 0 {
		return ast.Ident(t.Config.Name)
	}
	return "(SELECT * FROM " + ast.Ident(t.Config.Name) + " WHERE " + filter[0] + ")"
}

// withArrays returns a query's columns as the session's dialect shows them.
func (s *Session) withArrays(columns []engine.Output) []engine.Output {
	if !s.postgres {
		return columns
	}
	return dialect.WithArrays(columns)
}
