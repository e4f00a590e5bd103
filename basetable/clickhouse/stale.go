package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// errStale is an answer from before a record that is known to be stored. Behind a load
// balancer it comes from a server that lags, and after a restore from every server.
var errStale = errors.New("it lacks commits that it has acknowledged; " +
	"if a server lags, this passes by itself; if it was restored from a backup, restart stratad")

// catchUp repeats a read that is stale, for about three seconds. Nothing is ever concluded from one.
func (c *client) catchUp(ctx context.Context, read func() error) error {
	for pause := 25 * time.Millisecond; ; pause *= 2 {
		if err := read(); !errors.Is(err, errStale) {
			return err
		}
		if pause > 2*time.Second {
			return c.unreachable(errStale)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// place orders a ledger's records.
type place struct{ epoch, number int64 }

func (r *record) place() place {
	if r == nil {
		return place{}
	}
	return place{r.Epoch, r.Number}
}

// witness notes that a place has been reached, and fails if a later one had been before the question was put.
func (l *ledger) witness(at, known place) error {
	if at.before(known) {
		return errStale
	}
	l.reachedMu.Lock()
	defer l.reachedMu.Unlock()
	if l.reached.before(at) {
		l.reached = at
	}
	return nil
}

func (l *ledger) furthest() place {
	l.reachedMu.Lock()
	defer l.reachedMu.Unlock()
	return l.reached
}

func (p place) before(other place) bool {
	return cmp.Or(cmp.Compare(p.epoch, other.epoch), cmp.Compare(p.number, other.number)) < 0
}

// upToDate returns a condition that always holds, but fails the statement on a server that lacks a record.
func (l *ledger) upToDate(r *record) string {
	return fmt.Sprintf("(SELECT throwIf(count() = 0, 'stale', toInt32(%d)) FROM %s "+
		"WHERE epoch > %d OR (epoch = %[3]d AND number >= %d)) = 0", staleReplicas, l.path(ledgerTable), r.Epoch, r.Number)
}
