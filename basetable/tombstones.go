package basetable

import (
	"context"
	"math"

	"github.com/stratad/stratad/internal/row"
)

// TombstoneSchema has a deleted key's hash, and the partition and time, in microseconds, of its delete.
var TombstoneSchema = row.Schema{
	{Name: row.PriorityColumn, Type: row.Uint64.Type()},
	{Name: row.PartitionColumn, Type: row.Int32.Type()},
	{Name: row.KafkaTimeColumn, Type: row.Int64.Type()},
}

// BeforeAll is a time before that of any message.
const BeforeAll = math.MinInt64 + 1

// Tombstones has the keys that a table's topic has deleted, so that an older row which
// comes later, from another partition or from a file, does not bring one back.
// Ingest also notes there, by another hash, each value that a stored row still lacks.
//
// Each is a fact about the topic. So it does no harm if it is stored twice, or by a commit that then fails.
type Tombstones interface {
	// Tombstones gives those of some priorities, or of all for nil, whose time is since or later.
	Tombstones(ctx context.Context, priorities []uint64, since int64, fn func(*row.Batch) error) error

	// Rekeyed reports whether the table took batches before it had its present key. Their deletes are then not known.
	Rekeyed(ctx context.Context) (bool, error)
}
