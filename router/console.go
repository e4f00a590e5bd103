package router

import (
	"context"
	"slices"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
)

// Readable lists the tables and views that a user may query, without their samples and rollups.
func (r *Router) Readable(u access.User) []*catalog.Entry {
	s := r.Session()
	s.SetUser(u)
	return slices.DeleteFunc(slices.Clone(s.listing().Entries), func(e *catalog.Entry) bool {
		return e.Synopsis || s.mayRead([]*catalog.Entry{e}) != nil
	})
}

// Unlogged answers a query of the daemon's own, which the query log and the metrics do not see.
func (r *Router) Unlogged(ctx context.Context, sql string) (*answer.Answer, error) {
	e, err := r.Session().rehearse(r.Bounded(ctx), sql, answer.Question{SQL: sql, Contract: r.options.Contract})
	if err != nil {
		return nil, err
	}
	return e.Answer, nil
}
