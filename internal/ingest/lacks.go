package ingest

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/dchest/siphash"
	"github.com/stratad/stratad/internal/row"
)

// An update of Debezium's may be read before the version that has its unchanged values, if that is in another
// partition. It is then stored with NULLs. Each is noted among the tombstones, and filled in when that version comes.

// largeColumns returns the places of the columns whose values may be left out so.
func (in *Ingester) largeColumns() (places []int) {
	for i, c := range in.Table.Columns {
		large := c.Type.Kind == row.String && c.InValue() && !slices.Contains(in.Table.Key, c.Name)
		if large && in.Table.Messages.Debezium {
			places = append(places, i)
		}
	}
	return places
}

// lackOf returns the hash that stands for one column of one version.
func (in *Ingester) lackOf(rows *row.Batch, i, column int) uint64 {
	offset := binary.LittleEndian.AppendUint64(nil, uint64(rows.Column(row.OffsetColumn).Int64(i)))
	name := strings.ToLower(in.Table.Columns[column].Name)
	return siphash.Hash(in.Table.Seed, priorityAt(rows, i), append(offset, name...))
}

// noteLacks adds to the tombstones the unchanged values that were not found. The rows are the changes at some places.
func (in *Ingester) noteLacks(c *changes, places []int32, rows, tombstones *row.Batch) {
	for _, column := range in.largeColumns() {
		for at, null := range rows.Columns[column].Nulls {
			i := int(places[at])
			if null && kindOf(c.marks, i) == row.Unchanged && slices.Contains(unchangedColumns(c.marks, i), column) {
				c.appendTombstone(tombstones, in.lackOf(rows, at, column), i)
			}
		}
	}
}

// lacksOf returns the marks that some stored rows still had when they were stored.
func (in *Ingester) lacksOf(ctx context.Context, stored *row.Batch) ([][]row.Mark, error) {
	marks, large := make([][]row.Mark, stored.Len()), in.largeColumns()
	var hashes []uint64
	for i := range marks {
		for _, column := range large {
			hashes = append(hashes, in.lackOf(stored, i, column))
		}
	}
	if hashes == nil {
		return marks, nil
	}
	lacking, since := map[uint64]bool{}, slices.Min(row.Values[int64](stored.Column(row.KafkaTimeColumn)))
	err := in.Base.Tombstones(ctx, hashes, since, func(b *row.Batch) error {
		for _, hash := range row.Values[uint64](b.Column(row.PriorityColumn)) {
			lacking[hash] = true
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for values that the stored rows lack: %w", err)
	}
	for k, hash := range hashes {
		if i := k / len(large); lacking[hash] {
			marks[i] = append(marks[i], row.Mark{Kind: row.Unchanged, Column: int32(large[k%len(large)])})
		}
	}
	return marks, nil
}
