package basetable

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dchest/siphash"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/reservoir"
)

// Leavers has the rows that have left a table. They are kept for a while, so that
// a read as of an earlier batch still sees them, and a checkpoint can be brought up to date.
type Leavers interface {
	// Left gives the rows that were there as of one batch and are gone as of a later one, with the Prioritised schema.
	// It returns ErrForgotten, perhaps after some rows, if they are no longer all kept.
	Left(ctx context.Context, after, upTo Batch, fn func(*row.Batch) error) error

	// KeptLeavers counts those that Forget could free.
	KeptLeavers(ctx context.Context) (int64, error)

	// Forget frees the rows that left up to a batch. The table can then not be read as of an earlier one.
	// Commits may go on meanwhile.
	Forget(ctx context.Context, upTo Batch) error
}

// ErrForgotten is returned for leavers that have been freed.
var ErrForgotten = errors.New("rows have left the table since, and are no longer kept")

// Truncation removes the rows that came before a message: all of its own partition's,
// those that were loaded from files, and those of other partitions that have an earlier time.
type Truncation struct {
	Partition int32
	// KafkaTime is in microseconds since 1970.
	KafkaTime int64
}

// TruncatedBy returns SQL for the stored rows that go.
func TruncatedBy(truncations []Truncation) string {
	conditions := []string{row.PartitionColumn + " < 0"}
	for _, t := range truncations {
		conditions = append(conditions, fmt.Sprintf("%s = %d OR %s < TIMESTAMP '%s'", row.PartitionColumn, t.Partition,
			row.KafkaTimeColumn, time.UnixMicro(t.KafkaTime).UTC().Format("2006-01-02 15:04:05.999999")))
	}
	return strings.Join(conditions, " OR ")
}

// KeysOf returns the key's columns of some rows and then _priority, sharing their values.
func KeysOf(def config.Table, rows *row.Batch) *row.Batch {
	keys := &row.Batch{}
	for _, name := range def.Key {
		keys.Add(name, *rows.Column(name))
	}
	keys.Add(row.PriorityColumn, *rows.Column(row.PriorityColumn))
	return keys
}

// Match returns, for each of some keys as KeysOf gives them, which of the rows has it, or row.NoKey.
func Match(def config.Table, keys, rows *row.Batch) []int32 {
	index := row.NewKeyIndex(row.Types(keys.Columns), math.MaxInt32)
	numbers, places := make([]int32, rows.Len()), make([]int32, keys.Len())
	index.Assign(KeysOf(def, rows).Columns, nil, numbers)
	index.Assign(keys.Columns, nil, places)
	rowOf := slices.Repeat([]int32{row.NoKey}, index.Len())
	for i, number := range numbers {
		rowOf[number] = int32(i)
	}
	for i, number := range places {
		places[i] = rowOf[number]
	}
	return places
}

// KeyPriorities returns the _priority column of a keyed table's rows. It is a hash of the key, so
// that an update cannot draw a row anew. Stored rows are found by it: it must never change.
func KeyPriorities(def config.Table, rows *row.Batch) row.Column {
	priorities := make([]uint64, rows.Column(def.Key[0]).Len())
	for _, name := range def.Key {
		column := rows.Column(name)
		for i := range priorities {
			priorities[i] = min(siphash.Hash(def.Seed, priorities[i], keyBytes(column, i)), uint64(reservoir.Unlimited-1))
		}
	}
	return row.Of(row.Uint64.Type(), priorities)
}

// keyBytes gives values that SQL takes for equal the same bytes.
func keyBytes(c *row.Column, i int) []byte {
	switch {
	case !c.Type.Float():
	case c.Float(i) == 0:
		return make([]byte, 8)
	case math.IsNaN(c.Float(i)):
		return binary.LittleEndian.AppendUint64(nil, math.MaxUint64)
	}
	return c.Bytes(i)
}

// Key is a table's key as it is stored: each column's name in lower case, and its type. It is empty for none.
type Key []string

// KeyOf returns a definition's.
func KeyOf(def config.Table) (key Key) {
	for _, i := range def.KeyColumns() {
		key = append(key, strings.ToLower(def.Columns[i].Name)+" "+def.Columns[i].Type.String())
	}
	return key
}

func (k Key) String() string { return "(" + strings.Join(k, ", ") + ")" }

// CheckRemoval refuses a definition that has lost the key of stored rows by what may be a slip.
func (k Key) CheckRemoval(def config.Table) error {
	if len(k) == 0 || def.Keyed() || def.KeyNone {
		return nil
	}
	return fmt.Errorf("its rows are stored with the key %s, and without it each update would add a row; "+
		"put the key back, or write `key: none` to keep every version from now on", k)
}
