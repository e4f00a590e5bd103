// Package basetable is the contract between stratad and the engine that stores a table's rows.
//
// The base table is the only commit point: a batch's rows, offsets and rejected
// messages are stored together or not at all. Everything else can be rebuilt from it.
//
// The package serves stratad's own packages: its signatures use internal types.
package basetable

import (
	"context"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/qcs"
)

// Batch numbers a table's commits from 1.
type Batch int64

// Position is a table's state after one commit.
type Position struct {
	// ID tells the table from an earlier one of the same name.
	ID string
	// Generation rises when the rows change other than by a batch, as when a column is computed anew.
	Generation int64
	Batch      Batch
	// LastLeft is the last batch in which a row may have left, and LastDelete the last that was a Deletion.
	LastLeft, LastDelete Batch
	Rows, Rejected       int64
	// Time is when the batch was committed.
	Time time.Time
}

// Offset says where a table goes on reading one partition.
type Offset struct {
	Topic string
	// TopicID is Kafka's, where known, and Epoch rises each time that the topic is made anew.
	TopicID   string
	Epoch     int32
	Partition int32
	Next      int64
	// LeaderEpoch is Kafka's, of the offset before Next, or NoLeaderEpoch. By it a log that was cut is noticed.
	LeaderEpoch int32
	// Tombstones counts the partition's messages that held no row.
	Tombstones int64
	// TruncatedAt is the KafkaTime of the last Truncation that the partition had, or 0.
	TruncatedAt int64
}

// NoLeaderEpoch is Kafka's number for a leader epoch that is not known.
const NoLeaderEpoch = -1

// Commit is one batch.
type Commit struct {
	// After is the batch that this one must follow.
	After Batch
	// Rows has the table's Ingested schema.
	Rows *row.Batch
	// Leaving has keys, as KeysOf gives them and each once, whose stored rows go first. It is nil unless the
	// table has a key, and then has those of Rows. Truncations remove stored rows too.
	Leaving     *row.Batch
	Truncations []Truncation
	// Replacing, if set, is shown the stored rows of Leaving, with at least their keys, _priority,
	// _partition and _kafka_time. Its error ends the commit, of which nothing is then stored.
	Replacing func(stored *row.Batch) error
	// Tombstones has the TombstoneSchema. It may be nil.
	Tombstones *row.Batch
	Offsets    []Offset
	Rejects    []Reject
	// Replayed are stored rejects that were tried again. They go, before Rejects are added.
	Replayed []Reject
	// KeepRejects, unless it is 0, drops the oldest stored rejects past this number.
	KeepRejects int64
}

// Cells says how rows fall into a sample's cells.
type Cells struct {
	QCS qcs.Set
	// Strata has StratumColumn, counting from 1, and then the QCS's Keys.
	// A row with any other key, or on which the QCS fails, is in stratum 0.
	Strata *row.Batch
	Bands  band.Layout
	// Computed has the expression of each of the bands' measures that is no column. It is NULL where it fails.
	Computed map[string]qcs.Set
}

// Draw asks for the rows of lowest priority in each of a sample's cells.
type Draw struct {
	Cells Cells
	// Quotas has, for each cell, CellColumn, StratumColumn, BandColumn,
	// a ThresholdColumn that the rows are below, and a LimitColumn on their number.
	Quotas *row.Batch
	// Take is given them in any order, with the Prioritised schema and then CellColumn.
	Take func(*row.Batch) error
}

// The columns of counts and draws.
const (
	StratumColumn   = "#stratum"   // INTEGER
	BandColumn      = "#band"      // INTEGER
	CellColumn      = "#cell"      // INTEGER
	ThresholdColumn = "#threshold" // UBIGINT
	LimitColumn     = "#limit"     // BIGINT
)

// Reader counts and draws. Each method sees the rows up to and including a batch, so
// that calls agree with each other while later batches are committed. A later Deletion ends that.
type Reader interface {
	// Position returns the state after the last commit.
	Position(ctx context.Context) (Position, error)

	// Scan gives the rows of the batches after one and up to another, with the Prioritised schema.
	Scan(ctx context.Context, after, upTo Batch, fn func(*row.Batch) error) error

	// Skews returns each numeric column's root mean square over its mean magnitude, or 0 if it has none.
	Skews(ctx context.Context, upTo Batch, columns []string) ([]float64, error)

	// Strata returns the largest strata, ties by key: qcs.RowsColumn and then the Keys.
	Strata(ctx context.Context, upTo Batch, set qcs.Set, limit int) (*row.Batch, error)

	// Count returns the first cells by stratum and band: StratumColumn, BandColumn,
	// qcs.RowsColumn, each measure's sum of squares, and totals as row.Totals exports them.
	Count(ctx context.Context, upTo Batch, cells Cells, limit int) (*row.Batch, error)

	// Draw serves one or more draws with the same scans.
	Draw(ctx context.Context, upTo Batch, draws ...Draw) error

	// Relation returns SQL for a FROM clause: the declared columns, and then the given hidden ones.
	Relation(upTo Batch, hidden []string) string
}

// Distant is a Reader whose rows are on other machines, so that it is better asked for their groups than scanned.
type Distant interface {
	Reader

	// Stream runs a SELECT over its Relation where the rows are.
	Stream(ctx context.Context, sql string, fn func(*row.Batch) error) error
}

// Selective is a Table that cannot hold every value of its columns' types.
type Selective interface {
	// Unstorable tells reject of each row that a commit would fail on.
	Unstorable(ctx context.Context, rows *row.Batch, reject func(i int, reason error)) error
}

// Table is a base table that takes rows from Kafka.
type Table interface {
	Reader
	Deleter
	Leavers
	Tombstones
	Archived
	Terms

	// Offsets returns where each partition that was ever read goes on.
	Offsets(ctx context.Context) ([]Offset, error)

	// Rejects returns about maxBytes of the stored rejects that follow one, by topic, epoch, partition and offset.
	Rejects(ctx context.Context, after Reject, maxBytes int64) ([]Reject, error)

	// PurgeRejects removes all the stored rejects, and returns how many. No commit may run meanwhile.
	PurgeRejects(ctx context.Context) (int64, error)

	// Find returns the stored rows of some keys, which are as in Commit.Leaving, with the Ingested schema.
	// No commit may run meanwhile.
	Find(ctx context.Context, keys *row.Batch) (*row.Batch, error)

	// Commit stores a batch, and returns the position after it. After an error
	// the batch may or may not be stored: Position and Offsets tell.
	Commit(ctx context.Context, c Commit) (Position, error)

	// Paused reports whether an operator has paused the table's ingest.
	Paused(ctx context.Context) (bool, error)
	SetPaused(ctx context.Context, paused bool) error
}
