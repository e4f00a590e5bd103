package engine

import (
	"context"
	"errors"
	"math"
	"time"
)

// allTurns is the weight with which Alone takes DB.turns. Other work takes 1.
const allTurns = math.MaxInt32

// ErrBusy is returned by Alone if earlier work has not ended in time.
var ErrBusy = errors.New("the SQL engine is busy")

// Alone is With while no other work runs. Later work is held, so it waits only so long for earlier work to end.
func (db *DB) Alone(ctx context.Context, patience time.Duration, fn func(*Conn) error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, patience, ErrBusy)
	defer cancel()
	if db.turns.Acquire(waiting, allTurns) != nil {
		return context.Cause(waiting)
	}
	defer db.turns.Release(allTurns)
	return db.lend(fn)
}
