package router

import (
	"context"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/sql/parse"
)

func (s *Session) create(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	create, err := ddl.ParseCreate(statement)
	if create == nil {
		return nil, err
	}
	return answer.Done("CREATE SAMPLE TABLE"), s.router.options.Definer.CreateSample(ctx, create)
}

func (s *Session) drop(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	drop, err := ddl.ParseDrop(statement)
	if drop != nil {
		return answer.Done("DROP SAMPLE TABLE"), s.router.options.Definer.DropSample(ctx, drop)
	}
	// SnappyData drops a sample as any other table.
	if c := statement.Cursor(); c.Take("drop", "table") {
		c.Take("if", "exists")
		if e := s.router.options.Catalog.Listing().Find([]string{c.Next().Value}); e != nil && e.Synopsis {
			return nil, answer.NotAllowed.Fail("%s is not a table; to drop a sample, write DROP SAMPLE TABLE %[1]s", e.Name)
		}
	}
	return nil, err
}
