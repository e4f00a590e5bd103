package audit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis"
)

// Bar keeps a synopsis from estimating the queries that are like one on which it broke the promise: those with the same
// groups and any of the same aggregates, whatever their filter. They share its luck, so they would be wrong again.
// It is stored as JSON, with checksums for the expressions, whose literals may be private.
type Bar struct {
	Groups     uint32   `json:"groups"`
	Aggregates []uint32 `json:"aggregates"`
	// Query is the ID in the query log of the answer that was wrong.
	Query int64 `json:"query"`

	// question is that query, until a restart.
	question *answer.Question
}

func barOf(b *plan.Block) Bar {
	checksum := func(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }
	var groups []string
	for _, e := range b.Groups {
		groups = append(groups, e.SQL())
	}
	slices.Sort(groups)
	bar := Bar{Groups: checksum(strings.Join(groups, ","))}
	for _, call := range b.Aggregates {
		bar.Aggregates = append(bar.Aggregates, checksum(call.SQL()))
	}
	return bar
}

func (b Bar) covers(other Bar) bool {
	shared := func(call uint32) bool { return slices.Contains(other.Aggregates, call) }
	return b.Groups == other.Groups && slices.ContainsFunc(b.Aggregates, shared)
}

func (a *Auditor) barsOn(sample sampleKey) []Bar {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.bars[sample]
}

// Barred returns why a synopsis may not estimate a block, or nil if it may.
func (a *Auditor) Barred(def synopsis.Definition, block *plan.Block) error {
	if !a.anyBars.Load() {
		return nil
	}
	asked := barOf(block)
	for _, bar := range a.barsOn(keyOf(def)) {
		if bar.covers(asked) {
			return fmt.Errorf("the audit found its answer to query %d wrong, "+
				"and it answers none like that until it is mended", bar.Query)
		}
	}
	return nil
}

func (a *Auditor) setBars(sample sampleKey, bars []Bar) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.bars[sample] = bars
	if len(bars) == 0 {
		delete(a.bars, sample)
	}
	a.anyBars.Store(len(a.bars) > 0)
}

// unmended asks the queries behind some bars again, and returns the bars that still hold.
// New rows may have mended the others.
func (r *Run) unmended(ctx context.Context, t *catalog.Table, bars []Bar) (left []Bar, failures error) {
	for _, bar := range bars {
		if bar.question == nil {
			bar.question = r.Logged(bar.Query)
		}
		mended := false
		if bar.question != nil {
			var err error
			mended, err = r.answersRightly(ctx, t, *bar.question)
			failures = errors.Join(failures, err)
		}
		if !mended {
			left = append(left, bar)
		}
	}
	return left, failures
}

func (r *Run) answersRightly(ctx context.Context, t *catalog.Table, q answer.Question) (bool, error) {
	e, err := r.Retry(ctx, q)
	if err != nil || e.Aggregations() == nil {
		return false, nil //nolint:nilerr // a query that no longer runs shows nothing, and its bar stays
	}
	for _, block := range e.Aggregations() {
		if block.Answer.Exact || block.Answer.Keys == nil || block.Table != t.Config.Name {
			continue
		}
		c := newClaim(block, 0)
		if c == nil {
			return false, nil
		}
		if v, err := c.check(ctx, r); err != nil || !v.checked || v.broken {
			return false, err
		}
	}
	return true, nil
}
