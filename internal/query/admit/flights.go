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
			defer f.end(key, current)
			current.value, current.err = work()
			current.landed = current.err == nil || ctx.Err() == nil
			return current.value, current.err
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

func (f *Flights[K, V]) end(key K, current *flight[V]) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.flights, key)
	close(current.done)
}
