package synopsis

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Report is the outcome of verifying one synopsis.
type Report struct {
	Name        string
	Table       string
	AsOfRows    int64
	Differences []string
}

// Verify waits for any synopsis that is building, and then checks each against the base table.
func (k *Keeper) Verify(ctx context.Context) ([]Report, error) {
	s, release, err := k.holdBuilt(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	var reports []Report
	for _, m := range s.Members {
		differences := []string{m.Reason}
		if m.View != nil {
			if differences, err = m.View.Verify(ctx, k.base, s.Batch); err != nil {
				return nil, fmt.Errorf("verify %s: %w", m.Definition.Name(), err)
			}
		}
		reports = append(reports, Report{Name: m.Definition.Name(), Table: k.table, AsOfRows: s.Rows, Differences: append([]string{}, differences...)})
	}
	return reports, nil
}

// Built reports whether every synopsis answers, or has failed to be built.
func (s *Snapshot) Built() bool {
	return !slices.ContainsFunc(s.Members, func(m Member) bool { return m.View == nil && !m.Failed() })
}

// holdBuilt returns a snapshot that is Built, and keeps its rows from being deleted.
func (k *Keeper) holdBuilt(ctx context.Context) (s *Snapshot, release func(), err error) {
	for {
		// Waiting with the hold would keep out a delete, and the builds that queue behind it.
		if s, err = k.Await(ctx, (*Snapshot).Built); err == nil {
			release, err = k.HoldDeletes(ctx)
		}
		if err != nil || !k.Overtaken(ctx, s) {
			return s, release, err
		}
		release()
		if k.unsure.Load() {
			return nil, nil, errors.New("a delete has failed, and its outcome is not yet known; try again")
		}
	}
}
