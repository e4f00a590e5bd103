package router

import (
	"time"

	"github.com/stratad/stratad/internal/query/answer"
)

// observe starts a statement's event. The returned function completes it and tells the observers.
func (s *Session) observe(sql string) func(*answer.Answer, error) {
	e := &answer.Event{SQL: sql, User: s.User, Zone: s.zone, Postgres: s.postgres, Started: time.Now()}
	s.event = e
	return func(a *answer.Answer, err error) {
		s.event, e.Answer, e.Elapsed = nil, a, time.Since(e.Started)
		if err != nil {
			e.Answer, e.Failure = nil, answer.Classify(err)
		}
		for _, observer := range s.router.options.Observers {
			observer(e)
		}
	}
}

// notePlan adds to the statement's event what routing has learnt of the query.
func (s *Session) notePlan(r *run) {
	if s.event != nil && !r.Explain {
		s.event.ReadsTable, s.event.Missed = len(r.snapshots) > 0, r.missed
	}
	if s.event != nil && r.aggregation != nil && !r.Analyze && (!r.Explain || s.rehearsing) {
		s.event.Aggregation, s.event.Table, s.event.Contract = r.aggregation, r.target.Table.Config.Name, r.contract
		s.event.Named, s.event.LookedUp = r.target.Synopsis, r.lookedUp
	}
}
