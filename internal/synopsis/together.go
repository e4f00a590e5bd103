package synopsis

import (
	"context"
	"slices"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// together has refills share their draws from the base table. Each runs in its own goroutine, as if it were
// alone, and its draw waits until every other has come to one too or has ended.
type together struct {
	basetable.Reader

	mu sync.Mutex
	// busy counts the refills that are neither waiting nor done.
	busy    int
	waiting []*waitingDraw
}

type waitingDraw struct {
	basetable.Draw
	// failure is that of its own Take, which ends no other draw.
	failure error
	done    chan error
}

// refillTogether runs refills as of one batch, and waits for all.
func refillTogether(ctx context.Context, base basetable.Reader, upTo basetable.Batch, refills []func(basetable.Reader)) {
	t := &together{Reader: base, busy: len(refills)}
	var running sync.WaitGroup
	for _, refill := range refills {
		running.Go(func() {
			defer t.pause(ctx, upTo, nil)
			refill(t)
		})
	}
	running.Wait()
}

// Draw implements basetable.Reader.
func (t *together) Draw(ctx context.Context, upTo basetable.Batch, draws ...basetable.Draw) error {
	for _, draw := range draws {
		w := &waitingDraw{Draw: draw, done: make(chan error, 1)}
		t.pause(ctx, upTo, w)
		if err := <-w.done; err != nil {
			return err
		}
	}
	return nil
}

// pause notes that a refill waits for a draw, or with nil that it has ended. The last to do so runs the draws.
func (t *together) pause(ctx context.Context, upTo basetable.Batch, next *waitingDraw) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if next != nil {
		t.waiting = append(t.waiting, next)
	}
	if t.busy--; t.busy > 0 || t.waiting == nil {
		return
	}
	var draws []basetable.Draw
	for _, w := range t.waiting {
		draw := w.Draw
		draw.Take = func(b *row.Batch) error {
			if w.failure == nil {
				w.failure = w.Take(b)
			}
			if slices.ContainsFunc(t.waiting, func(other *waitingDraw) bool { return other.failure == nil }) {
				return nil
			}
			return w.failure
		}
		draws = append(draws, draw)
	}
	err := t.Reader.Draw(ctx, upTo, draws...)
	for _, w := range t.waiting {
		if w.failure == nil {
			w.failure = err
		}
		w.done <- w.failure
	}
	t.busy, t.waiting = len(t.waiting), nil
}
