package router

import (
	"context"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Rehearse finds the route that a query would take, without reading the base table or telling the observers.
func (r *Router) Rehearse(ctx context.Context, q answer.Question) (*answer.Event, error) {
	return r.Session().rehearse(ctx, "EXPLAIN "+q.SQL, q)
}

// Retry answers a query as if the audit had barred nothing, without telling the observers.
func (r *Router) Retry(ctx context.Context, q answer.Question) (*answer.Event, error) {
	s := r.Session()
	s.auditing = true
	return s.rehearse(ctx, q.SQL, q)
}

func (s *Session) rehearse(ctx context.Context, sql string, q answer.Question) (*answer.Event, error) {
	statement, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	e := &answer.Event{SQL: q.SQL, Zone: q.Zone, Postgres: q.Postgres}
	s.contract, s.zone, s.postgres, s.event, s.rehearsing = q.Contract, q.Zone, q.Postgres, e, true
	e.Answer, err = inDuckDB(engine.WithZone(ctx, s.zone), s, statement, s.query)
	return e, err
}
