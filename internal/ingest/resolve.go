package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// store commits decoded rows, and leaves in the commit those that the base table took. The turn is held.
func (in *Ingester) store(ctx context.Context, commit *basetable.Commit) (basetable.Position, error) {
	if !in.Table.Keyed() {
		return in.Base.Commit(ctx, *commit)
	}
	decoded := commit.Rows
	c := &changes{rows: decoded.Head(len(decoded.Columns) - 1), marks: decoded.Column(marksColumn), fresh: decoded.Len()}
	commit.Truncations = c.truncate()
	if err := in.dropTruncated(ctx, c, commit); err != nil {
		return basetable.Position{}, err
	}
	tombstones, err := in.tombstonesOf(ctx, c)
	if err != nil {
		return basetable.Position{}, err
	}
	lasts := c.link(basetable.KeysOf(in.Table, c.rows))
	doubted, rejects := c.inDoubt(lasts, tombstones), commit.Rejects
	commit.Replacing = func(stored *row.Batch) error {
		if doubted = in.outOfOrder(c, lasts, commit.Leaving, stored); doubted != nil {
			return errOutOfOrder
		}
		return nil
	}
	for ; ; commit.Replacing = nil {
		if doubted != nil {
			if err := in.recall(ctx, c, doubted, tombstones); err != nil {
				return basetable.Position{}, err
			}
			lasts = c.link(basetable.KeysOf(in.Table, c.rows))
		}
		commit.Rejects = slices.Concat(rejects, in.rejectTies(c, commit))
		if err := in.resolve(ctx, c, lasts, commit); err != nil {
			return basetable.Position{}, err
		}
		if position, err := in.Base.Commit(ctx, *commit); !errors.Is(err, errOutOfOrder) {
			return position, err
		}
	}
}

// resolve gives a commit the last version of each key, and the keys whose stored rows leave.
func (in *Ingester) resolve(ctx context.Context, c *changes, lasts []int32, commit *basetable.Commit) error {
	keys := basetable.KeysOf(in.Table, c.rows)
	if len(lasts) == c.rows.Len() && len(c.marks.Data) == 0 && !slices.Contains(c.gone, true) {
		commit.Rows, commit.Leaving = c.rows, keys
		return nil
	}
	commit.Leaving, commit.Tombstones = keys.Take(lasts), c.tombstones(lasts)
	stored := slices.DeleteFunc(slices.Clone(lasts), func(i int32) bool { return c.gone[i] })
	commit.Rows = c.rows.Take(stored)
	if err := in.keepUnchanged(ctx, c, stored, commit.Rows); err != nil {
		return err
	}
	in.noteLacks(c, stored, commit.Rows, commit.Tombstones)
	return nil
}

// rejectTies returns a reject for each message that has lost a tie. Its bytes are gone, and no replay could help.
func (in *Ingester) rejectTies(c *changes, commit *basetable.Commit) (rejects []basetable.Reject) {
	type message struct {
		partition int32
		offset    int64
	}
	rejected := map[message]bool{}
	for _, t := range c.ties {
		m := message{c.partitions()[t.lost], c.rows.Column(row.OffsetColumn).Int64(int(t.lost))}
		if rejected[m] {
			continue
		}
		rejected[m] = true
		var key []string
		for _, name := range in.Table.Key {
			key = append(key, fmt.Sprintf("%s = %.80s", name, c.rows.Column(name).Text(int(t.lost))))
		}
		r := basetable.Reject{Partition: m.partition, Offset: m.offset, KafkaTime: c.times()[t.lost]}
		r.Topic, r.Epoch = logOf(commit, m.partition)
		r.Reason = fmt.Sprintf("its change to %s is left out: partition %d has another with the same timestamp, "+
			"so which is later cannot be known; have the producer give its messages keys, "+
			"so that each key keeps to one partition",
			strings.Join(key, ", "), c.partitions()[t.kept])
		rejects = append(rejects, r)
	}
	return rejects
}

// logOf returns where a commit's messages of a partition are from. One with no offsets replays one partition.
func logOf(commit *basetable.Commit, partition int32) (topic string, epoch int32) {
	for _, o := range commit.Offsets {
		if o.Partition == partition {
			return o.Topic, o.Epoch
		}
	}
	return commit.Replayed[0].Topic, commit.Replayed[0].Epoch
}
