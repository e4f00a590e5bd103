package answer

import (
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Event is one statement and what came of it.
type Event struct {
	SQL string
	// User is empty where nobody had to log in, and Zone is empty for UTC.
	User, Zone string
	// Postgres is true where SQL is in PostgreSQL's dialect.
	Postgres bool
	Started  time.Time
	Elapsed  time.Duration
	// One of Answer and Failure is nil.
	Answer  *Answer
	Failure *Failure
	// ReadsTable is true of a query on a table, sample or rollup. Missed is true if an estimate was set aside for missing the contract.
	ReadsTable, Missed bool

	// Positions has the state of each table that a join has read, by name.
	Positions map[string]basetable.Position

	// Named is true if the query names a synopsis. LookedUp is true if some groups came from the base table.
	Named, LookedUp bool

	// Aggregation is nil unless the statement ran as an aggregation of one table, which Table then names.
	Aggregation *plan.Aggregation
	Table       string
	Contract    contract.Contract
	// Blocks has an event for each block of a statement that is no single aggregation. Table is then the first's.
	// Each has the block's own answer, contract and time. One that the base table computed has no rows.
	// The subqueries of a block's filter come last, and have none either.
	Blocks []*Event
	// Spareable is true of a block that a synopsis could give, and that the base table computed along with others.
	// So it is of one whose joins no synopsis could serve. Neither is a reason to build one.
	Spareable bool
}

// Aggregations returns the events of the aggregations that a statement has had answered: itself, and its blocks.
func (e *Event) Aggregations() []*Event {
	switch {
	case e.Answer == nil:
		return nil
	case e.Aggregation != nil:
		return append([]*Event{e}, e.Blocks...)
	}
	return e.Blocks
}

// Observer is told of each statement before its client is, so it must be quick.
// It may keep the event, but must not change it or what it points to.
type Observer func(*Event)

// Question is a query with the settings that decide its route.
type Question struct {
	SQL, Zone string
	Postgres  bool
	Contract  contract.Contract
}
