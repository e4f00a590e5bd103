package clickhouse

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// formatVersion is the newest layout of tables and records that this code knows.
const formatVersion = 2

// record is all that is known of a table beside its rows. Its fields' names are part of the format.
type record struct {
	Format int
	// The record with the highest epoch, and within that the highest number, is the one that counts.
	Epoch, Number int64
	basetable.Position
	Seed              uint64
	SampleKey, Layout string
	Key               basetable.Key `json:",omitempty"`
	// Rekeyed is true if the table took batches before it had that key.
	Rekeyed bool `json:",omitempty"`
	// Forgotten is the batch up to which the rows that have left may have been removed.
	Forgotten basetable.Batch    `json:",omitempty"`
	Offsets   []basetable.Offset `json:",omitempty"`
	Paused    bool               `json:",omitempty"`
	// Samples holds the statements of the samples that SQL made.
	Samples []string `json:",omitempty"`
	// Formulas has those of the computed columns. It is nil in a record of format 1.
	Formulas  map[string]string
	Retention basetable.Retention `json:",omitzero"`
	Sources   basetable.Sources   `json:",omitzero"`
	// Ended and Deleted tell of rows that may still be stored and do not count.
	Ended   []ended   `json:",omitempty"`
	Deleted []deleted `json:",omitempty"`
	Rejects rejectWindow
	// Archives has the epoch and generation under which the present ones are stored.
	Archives  [2]int64
	Renamed   archiveRenames `json:",omitzero"`
	Migrating bool           `json:",omitempty"`
	// Migrated has the generation and batch that the embedded table had when it was copied.
	Migrated [2]int64 `json:",omitzero"`
	Copied   content  `json:",omitzero"`
}

// ended is a run of epochs that are over. Whatever they wrote after their last batch does not count.
type ended struct {
	From, To int64
	Last     basetable.Batch
	At       time.Time
}

func (e ended) condition() string {
	return fmt.Sprintf("(%s BETWEEN %d AND %d AND %s > %d)", epochColumn, e.From, e.To, row.BatchColumn, e.Last)
}

// committed returns a condition on rows and rejects that leaves out the remains of failed commits.
func (r *record) committed() string {
	conditions := []string{"1"}
	for _, e := range r.Ended {
		conditions = append(conditions, "NOT "+e.condition())
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

var ledgerColumns = row.Schema{number("epoch"), number("number"), text("record")}

// ledger makes one table's changes atomic. A change first inserts its rows, marked with the epoch
// and the batch, and then one record. That last insert is the commit point: one row goes in whole or not at all.
//
// After a start or any failure, the outcome of what was last sent is unknown, and it may yet land.
// So the ledger reads the latest record and opens a new epoch with it, which ends all before it at
// that record's batch. A late record then loses to the new epoch, and late rows are past their
// epoch's end. No insert is ever repeated, and none relies on ClickHouse's deduplication.
type ledger struct {
	*Store
	name     string
	replicas int

	// turn is held for a change. It guards epoch, the last that we have tried to open.
	turn    chan struct{}
	epoch   int64
	current atomic.Pointer[record]
	unsure  atomic.Bool

	// reached is the furthest record that has been read or written. No read may go back behind it.
	reachedMu sync.Mutex
	reached   place
}

// now returns the last record that is known to count, or nil before the first.
func (l *ledger) now() *record { return l.current.Load() }

// head returns the latest record, or nil if there is none.
func (l *ledger) head(ctx context.Context) (head *record, err error) {
	known := l.furthest()
	err = l.catchUp(ctx, func() (err error) {
		if head, err = l.readHead(ctx); err != nil {
			return err
		}
		return l.witness(head.place(), known)
	})
	return head, err
}

func (l *ledger) readHead(ctx context.Context) (*record, error) {
	ctx, cancel := l.briefly(ctx)
	defer cancel()
	b, err := l.query(ctx, row.Schema{text("record")}, l.path(ledgerTable)+" ORDER BY epoch DESC, number DESC LIMIT 1")
	if err != nil || b.Len() == 0 {
		return nil, err
	}
	var head record
	if err = json.Unmarshal(b.Columns[0].Bytes(0), &head); head.Format > formatVersion {
		return nil, fmt.Errorf("%s has format %d and this stratad knows up to %d; run a newer stratad", l.path(ledgerTable), head.Format, formatVersion)
	}
	if head.Format == 1 {
		for i := range head.Offsets {
			head.Offsets[i].LeaderEpoch = basetable.NoLeaderEpoch
		}
	}
	return &head, err
}

func (l *ledger) write(ctx context.Context, r record) error {
	r.Format, r.Number = formatVersion, r.Number+1
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	b := row.NewBatch(ledgerColumns)
	row.Append(&b.Columns[0], r.Epoch)
	row.Append(&b.Columns[1], r.Number)
	b.Columns[2].AppendBytes(encoded)
	if err := l.insert(ctx, l.replicas, l.path(ledgerTable), b, 0); err != nil {
		return err
	}
	l.current.Store(&r)
	return l.witness(r.place(), place{})
}

// holding runs work in its turn. If that fails, the next turn starts a new epoch.
func (l *ledger) holding(ctx context.Context, work func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := work()
	l.unsure.Store(err != nil)
	return err
}

func (l *ledger) begin(ctx context.Context, isNew bool, first record) error {
	return l.holding(ctx, func() error {
		if !isNew {
			return l.settle(ctx)
		}
		first.Time = clock()
		first.Epoch = l.nextEpoch(0)
		return l.write(ctx, first)
	})
}

func clock() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// nextEpoch goes by the clock, so that it differs from one that a daemon which has just died was opening.
func (l *ledger) nextEpoch(after int64) int64 {
	l.epoch = max(l.epoch+1, after+1, clock().UnixMicro())
	return l.epoch
}

// settle makes sure that the current record is the latest, and of an epoch in which nothing is under way.
func (l *ledger) settle(ctx context.Context) error {
	head, err := l.head(ctx)
	switch known := l.now(); {
	case err != nil:
		return err
	case head == nil:
		return fmt.Errorf("%s has been emptied; restore it, or drop the table and restart", l.path(ledgerTable))
	case known == nil:
	case head.Epoch > l.epoch:
		return fmt.Errorf("another stratad has taken over %s; stop one of the two, and restart the other", l.path(rowsTable))
	case !l.unsure.Load() && head.Epoch == known.Epoch && head.Number == known.Number:
		return nil
	}
	// All before the new epoch are ended, since another daemon may have opened one after we read the head.
	next := l.nextEpoch(head.Epoch)
	end := ended{head.Epoch, next - 1, head.Batch, clock()}
	// A long failure opens an epoch for each try, and all of them take one note.
	if last := len(head.Ended) - 1; last >= 0 && head.Ended[last].Last == end.Last {
		end.From, head.Ended = head.Ended[last].From, head.Ended[:last]
	}
	head.Epoch, head.Ended = next, append(head.Ended, end)
	return l.write(ctx, *head)
}

// change commits what edit makes of the current record, with any rows that it inserts.
func (l *ledger) change(ctx context.Context, edit func(*record) error) (next record, err error) {
	err = l.holding(ctx, func() error {
		if err := l.settle(ctx); err != nil {
			return err
		}
		next = *l.now()
		next.Offsets, next.Samples, next.Ended, next.Deleted = slices.Clone(next.Offsets), slices.Clone(next.Samples), slices.Clone(next.Ended), slices.Clone(next.Deleted)
		if err := edit(&next); err != nil {
			return err
		}
		return l.write(ctx, next)
	})
	return next, err
}

// sure returns the current record. It asks ClickHouse only after a failure.
func (l *ledger) sure(ctx context.Context) (*record, error) {
	if l.unsure.Load() {
		if err := l.holding(ctx, func() error { return l.settle(ctx) }); err != nil {
			return nil, err
		}
	}
	return l.now(), nil
}
