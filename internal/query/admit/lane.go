// Package admit decides when work may run: how much at once, how much may wait, and what is not run twice.
package admit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// ErrFull is returned where a lane's queue has no room.
var ErrFull = errors.New("the queue is full")

// Lane lets a fixed number run at once, in order of arrival.
type Lane struct {
	running   chan struct{}
	queued    atomic.Int64
	maxQueued int64
}

// NewLane returns an empty lane.
func NewLane(running, queued int) *Lane {
	return &Lane{running: make(chan struct{}, running), maxQueued: int64(queued)}
}

// Enter waits for a turn. leave ends it, and may be called more than once.
func (l *Lane) Enter(ctx context.Context) (leave func(), err error) {
	leave = sync.OnceFunc(func() { <-l.running })
	select {
	case l.running <- struct{}{}:
		return leave, nil
	default:
	}
	defer l.queued.Add(-1)
	if l.queued.Add(1) > l.maxQueued {
		return nil, ErrFull
	}
	select {
	case l.running <- struct{}{}:
		return leave, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Load returns how many run and how many wait.
func (l *Lane) Load() (running, queued int) {
	return len(l.running), int(min(l.queued.Load(), l.maxQueued))
}
