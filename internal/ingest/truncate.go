package ingest

import (
	"context"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// dropTruncated takes the rows that came before a truncate which an earlier batch had. Debezium sends
// that to one partition, and the others may be behind. So its time is stored with that partition's offset.
func (in *Ingester) dropTruncated(ctx context.Context, c *changes, commit *basetable.Commit) error {
	if !in.Table.Messages.Debezium {
		return nil
	}
	stored, err := in.storedOffsets(ctx)
	if err != nil {
		return err
	}
	partitions := row.Values[int32](c.rows.Column(row.PartitionColumn))
	times := row.Values[int64](c.rows.Column(row.KafkaTimeColumn))
	for _, o := range stored {
		if o.TruncatedAt == 0 {
			continue
		}
		for i, time := range times {
			c.gone[i] = c.gone[i] || (time < o.TruncatedAt && partitions[i] != o.Partition)
		}
	}
	for i := range commit.Offsets {
		o := &commit.Offsets[i]
		o.TruncatedAt = stored[o.Partition].TruncatedAt
		for _, t := range commit.Truncations {
			if t.Partition == o.Partition {
				o.TruncatedAt = t.KafkaTime
			}
		}
	}
	return nil
}

// truncate sets gone, and returns the truncations.
func (c *changes) truncate() (truncations []basetable.Truncation) {
	partitions := row.Values[int32](c.rows.Column(row.PartitionColumn))
	times := row.Values[int64](c.rows.Column(row.KafkaTimeColumn))
	c.gone = make([]bool, c.rows.Len())
	// Of a partition's truncates, the last takes all that the others do.
	lastRows := map[int32]int{}
	for i := range c.gone {
		c.gone[i] = removes(c.marks, i)
		if c.gone[i] && kindOf(c.marks, i) == row.Truncated {
			lastRows[partitions[i]] = i
		}
	}
	for partition, last := range lastRows {
		truncations = append(truncations, basetable.Truncation{Partition: partition, KafkaTime: times[last]})
		for i := range c.gone {
			own := partitions[i] == partition
			c.gone[i] = c.gone[i] || (own && i < last) || (!own && times[i] < times[last])
		}
	}
	return truncations
}
