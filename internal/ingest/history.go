package ingest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// A file of history is stored as if it were a topic of one partition, whose offsets are its rows' numbers. So its
// progress is committed with its rows, and is in every backup and migration. No Kafka topic's name has a colon.
const (
	fileTopic = "file:"
	// FilePartition is the _partition of a row that came from a file.
	FilePartition = -1
	// maxLoadedFiles bounds the offsets, which a table in ClickHouse writes whole with each batch.
	maxLoadedFiles = 10_000
)

// HistoryFile tells a file from all others.
type HistoryFile struct {
	// Content is a hash of what it holds, and Place one of where it lies.
	Content, Place string
}

// Unloadable is a fault of a file, or of the request to load it.
type Unloadable struct{ error }

var errOtherContent = errors.New("a file with other content was loaded from this path, so its rows might be doubled; " +
	"if none of them is in the table, give --label with a word of your choice")

// Loaded returns how many of a file's first rows the table has taken.
func (in *Ingester) Loaded(ctx context.Context, f HistoryFile) (int64, error) {
	offsets, err := in.Base.Offsets(ctx)
	if err != nil {
		return 0, err
	}
	if err := in.checkDeletesKnown(ctx, offsets); err != nil {
		return 0, err
	}
	files := slices.DeleteFunc(offsets, func(o basetable.Offset) bool { return o.Partition != FilePartition })
	if i := slices.IndexFunc(files, func(o basetable.Offset) bool { return o.Topic == fileTopic+f.Content }); i >= 0 {
		return files[i].Next, nil
	}
	switch {
	case slices.ContainsFunc(files, func(o basetable.Offset) bool { return o.TopicID == f.Place }):
		return 0, Unloadable{errOtherContent}
	case len(files) >= maxLoadedFiles:
		return 0, Unloadable{fmt.Errorf("the table has taken %d files, which is the limit", maxLoadedFiles)}
	}
	return 0, nil
}

var (
	errTruncated = errors.New("the topic has truncated the table, and old rows would undo that")
	errRekeyed   = errors.New("the table took rows before it had its present key, so an old row could bring back " +
		"a key that the topic deleted then; give the table a new name, " +
		"so that it reads the topic again, and load into that")
)

// checkDeletesKnown refuses history that the tombstones could not be sure to hold against.
func (in *Ingester) checkDeletesKnown(ctx context.Context, offsets []basetable.Offset) error {
	if !in.Table.Keyed() {
		return nil
	}
	if slices.ContainsFunc(offsets, func(o basetable.Offset) bool { return o.TruncatedAt != 0 }) {
		return Unloadable{errTruncated}
	}
	rekeyed, err := in.Base.Rekeyed(ctx)
	if rekeyed {
		return Unloadable{errRekeyed}
	}
	return err
}

// Load stores those of some rows that the table has not taken yet, and returns how many of the file's it then has.
// The rows have the columns that are read, and follow so many others.
func (in *Ingester) Load(ctx context.Context, f HistoryFile, after int64, read *row.Batch) (loaded int64, err error) {
	rows, err := in.HistoryRows(ctx, f, after, read)
	if err != nil {
		return 0, err
	}
	end := after + int64(rows.Len())
	err = in.Between(ctx, func(at basetable.Position) error {
		loaded, err = in.Loaded(ctx, f)
		switch {
		case err != nil || loaded >= end:
			return err
		case loaded < after:
			return Unloadable{fmt.Errorf("the table has only its first %d rows; run the command again", loaded)}
		case loaded > after:
			rows = rows.Take(row.Sequence(rows.Len())[loaded-after:])
		}
		if err := in.checkDisk(); err != nil {
			return err
		}
		loaded = end
		_, err := in.store(context.WithoutCancel(ctx), &basetable.Commit{After: at.Batch, Rows: rows,
			Offsets: []basetable.Offset{{
				Topic: fileTopic + f.Content, TopicID: f.Place, Partition: FilePartition, Next: end,
				LeaderEpoch: basetable.NoLeaderEpoch,
			}}})
		return err
	})
	return loaded, err
}

// HistoryRows returns the rows as Load would store them, or the first fault that a message would be rejected for.
func (in *Ingester) HistoryRows(ctx context.Context, f HistoryFile, after int64, read *row.Batch) (*row.Batch, error) {
	table, now := in.Table, time.Now()
	if !slices.Equal(read.Schema, config.Table{Columns: table.ReadColumns()}.Schema()) {
		return nil, Unloadable{errors.New("the table's columns have changed; run the command again")}
	}
	var fault error
	note := func(i int, reason error) {
		if fault == nil {
			fault = Unloadable{fmt.Errorf("row %d: %w", after+int64(i)+1, reason)}
		}
	}
	rows := row.NewBatch(pieceSchema(table))
	for k, field := range read.Schema {
		*rows.Column(field.Name) = read.Columns[k]
		checkValues(field, &read.Columns[k], note)
	}
	if fault != nil {
		return nil, fault
	}
	priorities := NewPriorities(table.Seed, fileTopic+f.Content, 0, FilePartition)
	priority, partition := rows.Column(row.PriorityColumn), rows.Column(row.PartitionColumn)
	offset, kafkaTime := rows.Column(row.OffsetColumn), rows.Column(row.KafkaTimeColumn)
	for number := after; number < after+int64(read.Len()); number++ {
		row.Append(priority, priorities.Of(number, 0))
		row.Append(partition, int32(FilePartition))
		row.Append(offset, number)
		row.Append(kafkaTime, now.UnixMicro())
	}
	if table.Keyed() {
		*priority = basetable.KeyPriorities(table, rows)
		appendMarks(rows.Column(marksColumn), nil, read.Len())
		checkKeys(table, rows, note)
	}
	if computed := newComputed(table, in.Engine); computed != nil {
		if err := computed.fill(ctx, rows, note); err != nil {
			return nil, fmt.Errorf("compute the columns that have an expr: %w", err)
		}
	}
	table.TimeBounds.Past = 0 // history is old
	NewTimeBounds(table, now).Each(rows.Columns, note)
	if err := in.unstorable(ctx, rows, note); err != nil {
		return nil, err
	}
	return rows, fault
}

// checkValues tells of the values that a Parquet file can hold, and a message cannot.
func checkValues(field row.Field, c *row.Column, note func(i int, reason error)) {
	for i := range c.Len() {
		sound := true
		switch {
		case c.IsNull(i):
		case c.Type.Kind == row.String:
			sound = utf8.Valid(c.Bytes(i))
		case c.Type.Float():
			sound = math.Abs(c.Float(i)) <= math.MaxFloat64
		case c.Type.Temporal():
			t, finite := c.Time(i)
			sound = finite && t.Year() >= 1 && t.Year() <= 9999
		}
		if !sound {
			note(i, fmt.Errorf("%s: %.80q is no %s that a table can hold", field.Name, c.Text(i), field.Type))
			return
		}
	}
}
