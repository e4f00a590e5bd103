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
	if s.event == nil || r.Analyze || (r.Explain && !s.rehearsing) {
		return
	}
	r.noteAggregation(s.event)
	s.event.Blocks = nil
	for _, b := range r.blocks {
		e := *s.event
		e.Spareable = b.spareable
		e.Blocks, e.Answer, e.Elapsed = nil, b.answer, b.elapsed
		b.noteAggregation(&e)
		s.event.Blocks = append(s.event.Blocks, &e)
	}
	if r.blocks != nil {
		s.event.Table, s.event.Contract = s.event.Blocks[0].Table, r.contract
	}
	r.noteSubqueries(s.event)
	for _, b := range r.blocks {
		b.noteSubqueries(s.event)
	}
}

func (r *run) noteAggregation(e *answer.Event) {
	if r.aggregation != nil {
		e.Aggregation, e.Table, e.Contract = r.aggregation, r.target.Table.Config.Name, r.contract
		e.Named, e.LookedUp = r.target.Synopsis, r.lookedUp
		e.Positions, e.Spareable = r.joinedPositions(), e.Spareable || r.unjoinable
	}
}
