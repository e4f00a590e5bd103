package audit

import (
	"math"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/plan"
)

// These bound the memory of one claim.
const (
	maxValues   = 10_000
	maxKeyBytes = 256 << 10
)

// claim is what one answer said.
type claim struct {
	id       int64
	question answer.Question
	// asked is the statement's contract. The question has the one that its block was held to.
	asked       contract.Contract
	aggregation *plan.Aggregation
	asOf        basetable.Position
	// positions has that of each table that was read, by name.
	positions map[string]basetable.Position
	// whole is true if the claim has all the rows of an answer that was given under the promise.
	whole bool
	rows  int
	keys  []row.Column
	// intervals is by output and then by row. It is nil for an exact output.
	intervals [][]contract.Interval
}

// newClaim returns nil for an answer whose keys are too long to keep.
func newClaim(e *answer.Event, id int64) *claim {
	a := e.Answer
	c := &claim{id: id, aggregation: e.Aggregation, asOf: a.AsOf, positions: e.Positions}
	if name := e.Aggregation.Table[1]; c.positions == nil {
		c.positions = map[string]basetable.Position{name: c.asOf}
	} else {
		c.asOf = c.positions[name]
	}
	c.question = answer.Question{SQL: e.SQL, Zone: e.Zone, Postgres: e.Postgres, Contract: e.Contract}
	c.rows = min(a.Len(), max(1, maxValues/len(a.Columns)))
	c.whole = a.Promised && c.rows == a.Len()
	// Rows are taken evenly, since the first of a sorted answer are not like the rest.
	taken := make([]int32, c.rows)
	for k := range taken {
		taken[k] = int32(k * a.Len() / c.rows)
	}
	keys := a.Keys.Take(taken)
	if keys.Size() > maxKeyBytes {
		return nil
	}
	c.keys, c.intervals = keys.Columns, make([][]contract.Interval, len(a.Columns))
	for column, intervals := range a.Bounds {
		for k := 0; intervals != nil && k < c.rows; k++ {
			c.intervals[column] = append(c.intervals[column], intervals[taken[k]])
		}
	}
	return c
}

// verdict is how one claim stands to the truth.
type verdict struct {
	// checked is false where the truth could not be had.
	checked            bool
	estimates, covered int64
	// worst is the largest error, relative to the estimate.
	worst float64
	// broken is true if the answer was given under the promise, and lacks a group, adds one, or has a value
	// outside the error.
	broken bool
}

func (v *verdict) add(in contract.Interval, truth *row.Column, i int, terms contract.Contract) {
	v.estimates++
	if truth.IsNull(i) {
		v.broken = true
		return
	}
	value := truth.Float(i)
	if in.Low <= value && value <= in.High {
		v.covered++
	}
	if off := math.Abs(value/in.Value - 1); off > v.worst && !math.IsInf(off, 1) {
		v.worst = off
	}
	v.broken = v.broken || !terms.Within(in.Value, value)
}
