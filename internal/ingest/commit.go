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
	// groupRows is one of DuckDB's row groups. It stores whole ones as they come. A few rows more or
	// less cost twice as much, since a checkpoint compresses them again.
	groupRows = 122_880
	// A second group halves what each batch costs, whatever its size, but only a backlog need not wait for it.
	// More would only take memory.
	batchGroups = 2
	// backlogPatience is how many commit intervals a batch may take to fill while there is more to fetch.
	backlogPatience = 4
	batchBytes      = 64 << 20
	// A keyed table's backlog goes in batches as large as memory allows, and waits longer for them. Updates
	// all over a large table touch most of its blocks, and that costs much the same for a batch of any size.
	keyedPatience  = 10 * time.Second
	mostKeyedBytes = 256 << 20
)

// fullBatch returns the bytes at which a batch is committed. ClickHouse is sent all of one's keys in a statement.
func (in *Ingester) fullBatch() int {
	if !in.Table.Keyed() || in.Table.ClickHouse != nil {
		return batchBytes
	}
	return int(min(max(batchBytes, in.EngineMemory/16), mostKeyedBytes))
}

// commitBatches commits by size under load, and by the clock otherwise.
func (in *Ingester) commitBatches(ctx context.Context, pieces <-chan piece) error {
	defer in.control.awaitFold()
	schema := pieceSchema(in.Table)
	var over *piece
	// One is gathered and committed while the other is folded.
	for rows, other := row.NewBatch(schema), row.NewBatch(schema); ; rows, other = other, rows {
		rows.Truncate(0)
		commit := basetable.Commit{Rows: rows, KeepRejects: in.Table.Messages.MaxRejects}
		var latest map[int32]piece
		latest, over = in.gather(ctx, &commit, over, pieces)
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
	behind := false
	for _, p := range latest {
		commit.Offsets, behind = append(commit.Offsets, p.offset), behind || p.behind
	}
	// A batch that has begun is finished, so that a clean stop leaves nothing to recover.
	ctx = context.WithoutCancel(ctx)
	commit.After = max(c.committed, in.Keeper.Snapshot().Batch)
	position, err := in.store(ctx, &commit)
	if err != nil {
		return fmt.Errorf("commit batch %d: %w", commit.After+1, err)
	}
	c.committed = position.Batch
	c.folding.Wait()
	c.folding.Go(func() {
		in.Keeper.SetBehind(behind)
		in.Keeper.Fold(ctx, position, commit.Rows)
		in.progress.setState(Running, "")
		for _, p := range latest {
			in.progress.committed(p.offset, p.lastTime)
		}
	})
	return nil
}

// gather adds pieces to the commit until it is due, and returns each partition's latest. over is what the last batch had no room for.
func (in *Ingester) gather(ctx context.Context, commit *basetable.Commit, over *piece, pieces <-chan piece) (map[int32]piece, *piece) {
	latest, rejected, groups := map[int32]piece{}, 0, 1
	var due <-chan time.Time
	var oldest time.Time
	for {
		if over == nil {
			if over = await(ctx, pieces, due); over == nil {
				return latest, nil
			}
		}
		if oldest.IsZero() {
			oldest = over.ready
		}
		// The interval runs from the oldest piece, which may have waited through the last commit.
		// A backlog is late already, and is worked off sooner in whole row groups.
		patience := in.Storage.CommitInterval
		keyedBacklog := in.Table.Keyed() && anyBehind(latest, over)
		if over.behind {
			patience *= backlogPatience
		}
		if keyedBacklog {
			patience = max(patience, keyedPatience)
		}
		due = time.After(time.Until(oldest.Add(patience)))
		var p piece
		p, over = over.cut(groups*groupRows - commit.Rows.Len())
		commit.Rows.AppendAll(p.rows)
		commit.Rejects = append(commit.Rejects, p.rejects...)
		for _, r := range p.rejects {
			rejected += int(r.Size())
		}
		latest[p.offset.Partition] = piece{offset: p.offset, lastTime: p.lastTime, behind: p.behind}
		switch size := commit.Rows.Size() + rejected; {
		case size >= in.fullBatch() || len(commit.Rejects) >= groupRows:
			return latest, over
		case commit.Rows.Len() < groups*groupRows:
		case keyedBacklog:
			groups++
		case groups == batchGroups || !p.behind || commit.Rows.Len() > groups*groupRows || 4*size > batchBytes || 2*time.Since(oldest) > patience:
			return latest, over
		default:
			groups++
		}
	}
}

// anyBehind reports whether some partition has more to fetch, after its latest piece or the next one.
func anyBehind(latest map[int32]piece, next *piece) bool {
	for partition, p := range latest {
		if p.behind && partition != next.offset.Partition {
			return true
		}
	}
	return next.behind
}

// await returns the next piece, or nil if none is there when the batch is due.
func await(ctx context.Context, pieces <-chan piece, due <-chan time.Time) *piece {
	if len(pieces) > 0 {
		due = nil
	}
	select {
	case p := <-pieces:
		return &p
	case <-due:
	case <-ctx.Done():
	}
	return nil
}
