package ingest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

const (
	// batchRows is one of DuckDB's row groups. It appends whole ones three times faster than small batches.
	batchRows  = 122_880
	batchBytes = 64 << 20
)

// commitBatches commits by size under load, and by the clock otherwise.
func (in *Ingester) commitBatches(ctx context.Context, pieces <-chan piece) error {
	defer in.control.awaitFold()
	schema := in.Table.Schema().Ingested()
	// One is gathered and committed while the other is folded.
	for rows, other := row.NewBatch(schema), row.NewBatch(schema); ; rows, other = other, rows {
		rows.Truncate(0)
		commit := basetable.Commit{Rows: rows, KeepRejects: in.Table.Messages.MaxRejects}
		latest := in.gather(ctx, &commit, pieces)
		if ctx.Err() != nil {
			return nil
		}
		if err := in.commit(ctx, commit, latest); err != nil {
			return err
		}
	}
}

// commit returns once the batch is stored, and the one before it is published.
func (in *Ingester) commit(ctx context.Context, commit basetable.Commit, latest map[int32]piece) error {
	c := &in.control
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := cmp.Or(ctx.Err(), in.checkHold()); err != nil {
		return err
	}
	for _, p := range latest {
		commit.Offsets = append(commit.Offsets, p.offset)
	}
	// A batch that has begun is finished, so that a clean stop leaves nothing to recover.
	ctx = context.WithoutCancel(ctx)
	commit.After = max(c.committed, in.Keeper.Snapshot().Batch)
	position, err := in.Base.Commit(ctx, commit)
	if err != nil {
		return fmt.Errorf("commit batch %d: %w", commit.After+1, err)
	}
	c.committed = position.Batch
	c.folding.Wait()
	c.folding.Go(func() {
		in.Keeper.Fold(ctx, position, commit.Rows)
		in.progress.setState(Running, "")
		for _, p := range latest {
			in.progress.committed(p.offset, p.lastTime)
		}
	})
	return nil
}

// gather adds pieces to the commit until it is due, and returns each partition's latest.
func (in *Ingester) gather(ctx context.Context, commit *basetable.Commit, pieces <-chan piece) map[int32]piece {
	latest := map[int32]piece{}
	var due <-chan time.Time
	for rejected := 0; commit.Rows.Len()+len(commit.Rejects) < batchRows && commit.Rows.Size()+rejected < batchBytes; {
		select {
		case p := <-pieces:
			if due == nil {
				due = time.After(in.Storage.CommitInterval)
			}
			commit.Rows.AppendAll(p.rows)
			commit.Rejects = append(commit.Rejects, p.rejects...)
			for _, r := range p.rejects {
				rejected += len(r.Message)
			}
			latest[p.offset.Partition] = piece{offset: p.offset, lastTime: p.lastTime}
		case <-due:
			return latest
		case <-ctx.Done():
			return nil
		}
	}
	return latest
}
