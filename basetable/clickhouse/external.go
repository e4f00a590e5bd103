package clickhouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// external follows a table that others write, by a copy of its declared columns inside ClickHouse.
// The table itself would not do: merges renumber its rows, so they can have no lasting priorities,
// and it has no snapshots, so a count, a draw and a fallback would each see other rows.
type external struct{ *Table }

// content tells one set of rows from another.
type content struct {
	Rows int64
	Hash uint64
	// Latest is the greatest time in microseconds, or 0 with no time column.
	Latest int64
}

// External opens a table whose definition has a source.
func (s *Store) External(ctx context.Context, def config.Table) (basetable.External, error) {
	t, err := s.open(ctx, def, record{Position: basetable.Position{ID: rand.Text()}})
	return external{t}, err
}

func (e external) Note() string { return "" }

func (e external) Close() {}

// items returns the declared columns, whatever types the source has for them.
func (e external) items() []string {
	items := make([]string, len(e.declared))
	for i, f := range e.declared {
		convert := "CAST"
		if f.Type.Integer() {
			convert = "accurateCast"
		}
		items[i] = fmt.Sprintf("%s(%s, %s)", convert, chsql.Ident(f.Name), chsql.Text(chsql.Nullable(f.Type)))
	}
	return items
}

// time returns a row's time in microseconds, or 0 if it has none.
func (e external) time() string {
	if e.def.TimeColumn == "" {
		return "0"
	}
	return fmt.Sprintf("ifNull(toUnixTimestamp64Micro(CAST(%s AS %s)), 0)", chsql.Ident(e.def.TimeColumn), chsql.Nullable(row.Timestamp.Type()))
}

// survey returns the content of all the rows, and of those up to a time.
func (e external) survey(ctx context.Context, from string, upTo int64) (all, old content, err error) {
	hash, isOld := "sipHash64(toString(tuple("+strings.Join(e.items(), ", ")+")))", fmt.Sprintf("%s <= %d", e.time(), upTo)
	b, err := e.query(ctx, row.Schema{
		number("count()"), number("sum(" + hash + ")"), number("max(" + e.time() + ")"), number("countIf(" + isOld + ")"), number("sumIf(" + hash + ", " + isOld + ")"),
	}, from)
	if err != nil {
		return all, old, err
	}
	at := func(i int) int64 { return b.Columns[i].Int64(0) }
	return content{at(0), uint64(at(1)), at(2)}, content{at(3), uint64(at(4)), upTo}, nil
}

// Refresh copies only the later rows if the earlier ones are as they were, and otherwise all.
func (e external) Refresh(ctx context.Context) error {
	if err := e.purge(ctx); err != nil {
		return err
	}
	database, name, _ := strings.Cut(e.def.ClickHouse.Source, ".")
	source, before := chsql.Ident(database)+"."+chsql.Ident(name), *e.now()
	all, old, err := e.survey(ctx, source, before.Copied.Latest)
	if err != nil || (before.Batch > 0 && all == before.Copied) {
		return err
	}
	_, err = e.change(ctx, func(r *record) error {
		if r.Batch > 0 && old == r.Copied {
			source += fmt.Sprintf(" WHERE %s > %d", e.time(), r.Copied.Latest)
		} else if r.Copied = (content{}); r.Batch > 0 {
			r.Generation++
			r.Deleted = append(r.Deleted, deleted{Since: r.Batch + 1, Purge: fmt.Sprintf("_batch <= %d", r.Batch)})
		}
		r.Batch, r.Time = r.Batch+1, clock()
		err := e.exec(ctx, e.replicas, fmt.Sprintf("INSERT INTO %s SELECT *, sipHash64(toUInt64(%d), %d, rowNumberInAllBlocks()), 0, 0, 0, %[3]d, %d FROM (SELECT %s FROM %s)",
			e.path(rowsTable), e.def.Seed, r.Batch, r.Epoch, strings.Join(e.items(), ", "), source))
		if err != nil {
			return err
		}
		// The source may have changed since the survey, so the record tells what was copied.
		added, _, err := e.survey(ctx, fmt.Sprintf("%s WHERE _batch = %d AND %s = %d", e.path(rowsTable), r.Batch, epochColumn, r.Epoch), 0)
		if added.Rows > 0 {
			r.Copied = content{r.Copied.Rows + added.Rows, r.Copied.Hash + added.Hash, added.Latest}
		}
		r.Rows = r.Copied.Rows
		return err
	})
	return err
}
