package synopsis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/state"
	"go.uber.org/zap"
)

func (k *Keeper) checkpointPrefix() string { return strings.ToLower(k.table) + "/" }

func (k *Keeper) checkpointName(def Definition) string {
	return k.checkpointPrefix() + strings.ToLower(def.Name())
}

func (k *Keeper) keepCheckpointing(ctx context.Context, every time.Duration) {
	var saved basetable.Batch
	for wait := every; ; {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		// It goes by the round before, so that a query which began since still finds its rows.
		if err := k.TrimLeavers(ctx, saved); err != nil && ctx.Err() == nil {
			k.log.Warn("cannot free the rows that have left; the next checkpoint will", zap.Error(err))
		}
		started := time.Now()
		saved = k.Snapshot().Batch
		if err := k.Checkpoint(); err != nil {
			k.log.Warn("cannot checkpoint; a restart will take longer", zap.Error(err))
		}
		// Large checkpoints come less often, so that they take a thirtieth of the time at most.
		wait = max(every, 29*time.Since(started))
	}
}

// Checkpoint stores the synopses that have changed, and drops the checkpoints of those that are gone.
func (k *Keeper) Checkpoint() error {
	k.saving.Lock()
	defer k.saving.Unlock()
	if k.retired {
		return nil
	}
	s := k.Snapshot()
	saved := map[string]View{}
	var names []string
	var failures error
	for _, m := range s.Members {
		name := k.checkpointName(m.Definition)
		names = append(names, name)
		if m.View != nil && (m.View != k.saved[name] || s.Generation != k.savedGeneration) {
			if err := k.save(name, s, m); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", m.Definition.Name(), err))
				continue
			}
		}
		saved[name] = m.View
	}
	k.saved, k.savedGeneration = saved, s.Generation
	return errors.Join(failures, k.store.Sweep(k.checkpointPrefix(), names))
}

func (k *Keeper) save(name string, s *Snapshot, m Member) error {
	content, err := m.View.Checkpoint()
	if err != nil {
		return err
	}
	header := state.Header{TableID: s.ID, Generation: s.Generation, Batch: int64(s.Batch), Definition: m.Definition.Fingerprint()}
	return k.store.Save(name, header, content)
}

// DropOutdated drops the checkpoints that the last Checkpoint did not bring up to date. They may hold deleted rows.
func (k *Keeper) DropOutdated() error {
	k.saving.Lock()
	defer k.saving.Unlock()
	var current []string
	for name, view := range k.saved {
		if view != nil {
			current = append(current, name)
		}
	}
	return k.store.Sweep(k.checkpointPrefix(), current)
}

// Retire checkpoints for the last time, so that another keeper can take over the table's names. It goes on answering.
func (k *Keeper) Retire() {
	if err := k.Checkpoint(); err != nil {
		k.log.Warn("cannot checkpoint; the reload will take longer", zap.Error(err))
	}
	k.saving.Lock()
	defer k.saving.Unlock()
	k.retired, k.saved = true, nil
}

// Reinstate undoes Retire.
func (k *Keeper) Reinstate() {
	k.saving.Lock()
	defer k.saving.Unlock()
	k.retired = false
}

// Forget drops the checkpoints of a keeper that has stopped.
func (k *Keeper) Forget() {
	if err := k.store.Sweep(k.checkpointPrefix(), nil); err != nil {
		k.log.Warn("cannot drop the table's checkpoints", zap.Error(err))
	}
}
