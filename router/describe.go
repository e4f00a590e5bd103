package router

import (
	"context"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	pgcatalog "github.com/stratad/stratad/internal/pg/catalog"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/explain"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Describe returns the columns that a statement would give, or nil if it gives no rows. It runs no query.
func (s *Session) Describe(ctx context.Context, sql string) ([]engine.Output, error) {
	statement, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	if first := statement.Cursor().Peek(); first.Is("show") {
		if a, _ := s.show(ctx, statement); a != nil {
			return a.Columns, nil
		}
	} else if first.Kind == parse.Word && commands[strings.ToLower(first.Value)] != nil {
		return nil, nil
	}
	q, err := s.catalogQuery(ctx, statement)
	if err != nil {
		return nil, err
	}
	var columns []engine.Output
	if q != nil {
		columns, err = q.Describe(ctx)
	} else {
		columns, err = inDuckDB(ctx, s, statement, s.describe)
	}
	return s.withArrays(columns), err
}

func (s *Session) describe(ctx context.Context, statement *parse.Statement) ([]engine.Output, error) {
	q, err := s.router.bindQuickly(ctx, statement, s.listing())
	switch {
	case err != nil:
		return nil, err
	case q.Explain || q.Analyze:
		return explain.Plan{Analyzed: q.Analyze}.Answer().Columns, nil
	}
	return q.outputs, s.mayRead(q.entries)
}

// Parameters returns the type that each parameter of a query, such as $name, is asked to have by its place.
func (s *Session) Parameters(ctx context.Context, sql string) (map[string]engine.Output, error) {
	statement, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	if q, err := s.catalogQuery(ctx, statement); err != nil {
		return nil, err
	} else if q != nil {
		return q.Parameters(ctx)
	}
	return inDuckDB(ctx, s, statement, s.parameters)
}

func (s *Session) parameters(ctx context.Context, statement *parse.Statement) (map[string]engine.Output, error) {
	q, err := s.router.resolve(ctx, statement, s.listing())
	if err != nil {
		return nil, err
	}
	return s.router.options.Compute.Parameters(ctx, q.overEmptyTables())
}

// catalogQuery returns nil unless the statement asks about the tables or the session as one asks PostgreSQL.
func (s *Session) catalogQuery(ctx context.Context, statement *parse.Statement) (*pgcatalog.Query, error) {
	return s.router.options.PostgresCatalog.Read(ctx, statement, s.listing(), s.Settings)
}

// anyQuery answers from PostgreSQL's catalog or from the tables.
func (s *Session) anyQuery(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	switch q, err := s.catalogQuery(ctx, statement); {
	case err != nil:
		return nil, err
	case q != nil:
		return q.Run(ctx, s.asker())
	}
	return inDuckDB(ctx, s, statement, s.query)
}
