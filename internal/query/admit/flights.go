package admit

import (
	"context"
	"sync"
)

// Flights gives callers with the same key the outcome of one run. The zero value is ready.
//
// Unlike singleflight, it never hands one caller's cancellation or panic to the others:
// one of them then runs the work itself.
type Flights[K comparable, V any] struct {
	mu      sync.Mutex
	flights map[K]*flight[V]
}

type flight[V any] struct {
	done   chan struct{}
	landed bool
	value  V
	err    error
}

// Do calls work, which must heed ctx, unless a call with the same key is under way.
func (f *Flights[K, V]) Do(ctx context.Context, key K, work func() (V, error)) (value V, err error) {
	for {
		current, leads := f.join(key)
		if leads {
			landed := false
			defer func() { f.end(key, current, landed, value, err) }()
			value, err = work()
			landed = err == nil || ctx.Err() == nil
			return value, err
		}
		select {
		case <-current.done:
			if current.landed {
				return current.value, current.err
			}
		case <-ctx.Done():
			return value, context.Cause(ctx)
		}
	}
}

func (f *Flights[K, V]) join(key K) (current *flight[V], leads bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current = f.flights[key]; current != nil {
		return current, false
	}
	if f.flights == nil {
		f.flights = map[K]*flight[V]{}
	}
	f.flights[key] = &flight[V]{done: make(chan struct{})}
	return f.flights[key], true
}

func (f *Flights[K, V]) end(key K, current *flight[V], landed bool, value V, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.flights[key] == current {
		current.landed, current.value, current.err = landed, value, err
		delete(f.flights, key)
		close(current.done)
	}
}

// Disband is for work that finds that its outcome cannot be shared. Those who wait for it go on without it.
func (f *Flights[K, V]) Disband(key K) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current := f.flights[key]; current != nil {
		delete(f.flights, key)
		close(current.done)
	}
}
