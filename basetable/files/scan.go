package files

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/reservoir"
	"golang.org/x/sync/errgroup"
)

// schema has the columns that a table stores.
func (t *Table) schema() row.Schema {
	return t.def.Schema().Ingested().With(row.Hidden[row.Hidden.Index(row.BatchColumn)])
}

// Scan implements basetable.Reader. It reads only the files of those batches.
func (t *Table) Scan(ctx context.Context, after, upTo basetable.Batch, fn func(*row.Batch) error) error {
	schema := t.def.Schema().Prioritised()
	wanted := make([]int, len(schema))
	for i := range wanted {
		wanted[i] = i
	}
	entries, err := t.manifest.Load().between(after, upTo)
	if err != nil {
		return err
	}
	var turn sync.Mutex
	return t.scan(ctx, entries, wanted, func(columns []row.Column, _ int) error {
		turn.Lock()
		defer turn.Unlock()
		return fn(&row.Batch{Schema: schema, Columns: columns})
	})
}

// objectsAtOnce hides the time that S3 takes to answer. The engine spreads a local file over its threads by itself.
const objectsAtOnce = 3

func (t *Table) scan(ctx context.Context, entries []entry, wanted []int, emit engine.Emit) error {
	var declared []config.Column
	for _, i := range wanted {
		if i < len(t.def.Columns) {
			declared = append(declared, t.def.Columns[i])
		}
	}
	places := t.places()
	defer places.close()
	group, scanning := errgroup.WithContext(ctx)
	if group.SetLimit(1); slices.ContainsFunc(entries, func(e entry) bool { return remote(e.Path) }) {
		group.SetLimit(objectsAtOnce)
	}
	for _, e := range entries {
		if scanning.Err() != nil {
			break
		}
		group.Go(func() error {
			rows := &fileRows{Table: t, entry: e, wanted: wanted, emit: emit}
			read := func(data *datafile.File) error { return rows.read(scanning, data, declared) }
			return t.withFile(scanning, places, e.file, read)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// fileRows numbers one file's rows on their way out.
type fileRows struct {
	*Table
	entry  entry
	wanted []int
	emit   engine.Emit
	next   int64
}

func (f *fileRows) read(ctx context.Context, data *datafile.File, declared []config.Column) error {
	const lot = 1 << 16
	if len(declared) == 0 {
		for f.next < f.entry.Rows {
			if err := f.send(nil, int(min(lot, f.entry.Rows-f.next))); err != nil {
				return err
			}
		}
		return nil
	}
	send := func(b *row.Batch) error { return f.send(b.Columns, b.Len()) }
	if err := f.stream(ctx, data, f.entry.Layout, declared, send); err != nil {
		return err
	}
	if f.next != f.entry.Rows {
		return basetable.ErrChanged
	}
	return nil
}

// send puts the wanted hidden columns among the declared ones.
func (f *fileRows) send(declared []row.Column, n int) error {
	columns := make([]row.Column, len(f.wanted))
	for k, i := range f.wanted {
		if i < len(f.def.Columns) {
			columns[k], declared = declared[0], declared[1:]
		} else {
			columns[k] = f.hidden(f.schema()[i], n)
		}
	}
	f.next += int64(n)
	return f.emit(columns, n)
}

func (f *fileRows) hidden(field row.Field, n int) row.Column {
	c := row.Column{Type: field.Type}
	c.Grow(n)
	places := engine.NewPlaceHash(f.def.Seed, []byte(strings.TrimPrefix(f.entry.Path, f.root)))
	for number := f.next; number < f.next+int64(n); number++ {
		switch field.Name {
		case row.PriorityColumn:
			row.Append(&c, min(reservoir.Priority(places.Of(number)), reservoir.Unlimited-1))
		case row.OffsetColumn:
			row.Append(&c, number)
		case row.BatchColumn:
			row.Append(&c, int64(f.entry.Batch))
		default:
			c.AppendNull()
		}
	}
	return c
}
