package router

import (
	"context"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis"
)

// Rehearse finds the route that a query would take, without reading the base table or telling the observers.
// If with is not nil, it stands in for the snapshot of the table that it is of.
func (r *Router) Rehearse(ctx context.Context, q answer.Question, with *synopsis.Snapshot) (*answer.Event, error) {
	statement, err := parse.Scan("EXPLAIN " + q.SQL)
	if err != nil {
		return nil, err
	}
	s, e := r.Session(), &answer.Event{}
	s.contract, s.zone, s.event, s.rehearsing, s.standIn = q.Contract, q.Zone, e, true, with
	s.postgres = q.Postgres
	e.Answer, err = inDuckDB(engine.WithZone(ctx, s.zone), s, statement, s.query)
	return e, err
}

func (s *Session) snapshot(t *catalog.Table) *synopsis.Snapshot {
	snapshot := t.Keeper.Snapshot()
	if s.standIn != nil && s.standIn.ID == snapshot.ID {
		return s.standIn
	}
	return snapshot
}
