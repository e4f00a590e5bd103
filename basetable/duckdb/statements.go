package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// SampleStatements returns the CREATE SAMPLE TABLE statements that are stored, oldest first.
func (s *Store) SampleStatements(ctx context.Context) ([]string, error) {
	b, err := s.db.Query(ctx, "SELECT statement FROM base.stratad.samples ORDER BY created_at, name")
	if err != nil {
		return nil, err
	}
	statements := make([]string, b.Len())
	for i := range statements {
		statements[i] = b.Columns[0].Text(i)
	}
	return statements, nil
}

// AddSample stores the statement that defines a sample.
func (s *Store) AddSample(ctx context.Context, name, statement string) error {
	s.writes.RLock()
	defer s.writes.RUnlock()
	return s.db.Exec(ctx, fmt.Sprintf("INSERT INTO base.stratad.samples VALUES (%s, %s, now())", ast.Text(strings.ToLower(name)), ast.Text(statement)))
}

// ReplaceSample stores another statement for a sample.
func (s *Store) ReplaceSample(ctx context.Context, name, statement string) error {
	s.writes.RLock()
	defer s.writes.RUnlock()
	return s.db.Exec(ctx, fmt.Sprintf("UPDATE base.stratad.samples SET statement = %s WHERE name = %s",
		ast.Text(statement), ast.Text(strings.ToLower(name))))
}

// DropSample forgets a sample's statement.
func (s *Store) DropSample(ctx context.Context, name string) error {
	s.writes.RLock()
	defer s.writes.RUnlock()
	return s.db.Exec(ctx, "DELETE FROM base.stratad.samples WHERE name = "+ast.Text(strings.ToLower(name)))
}
