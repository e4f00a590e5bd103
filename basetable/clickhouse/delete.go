package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// deleted is a deletion that is committed. Every read leaves its rows out until purge has removed them.
type deleted struct {
	// Purge chooses the rows, in ClickHouse's dialect. In DuckDB's it would take on the time zone of each query.
	Purge string
	// Batch is the deletion's own.
	Batch basetable.Batch `json:",omitempty"`
	// Since is set if they are all the rows before that batch. Reads as of an earlier one still see them.
	Since basetable.Batch `json:",omitempty"`
}

// counting returns a condition that leaves out the rows which no read may see.
func (r *record) counting() string {
	conditions := []string{r.committed()}
	for _, d := range r.Deleted {
		if d.Since == 0 {
			conditions = append(conditions, "(NOT "+d.Purge+")")
		}
	}
	return strings.Join(conditions, " AND ")
}

// spared keeps the condition from later rows, on which it might fail, and keeps the rows where it is NULL.
func spared(last basetable.Batch, where string) string {
	return fmt.Sprintf("CASE WHEN _batch > %d THEN true WHEN (%s) THEN false ELSE true END", last, where)
}

// Doomed implements basetable.Deleter.
func (t *Table) Doomed(ctx context.Context, d basetable.Deletion) (basetable.Doomed, error) {
	at := d.From
	rows := t.reader(fmt.Sprintf("_batch <= %d AND (%s)", d.From.Batch, d.Where), func() basetable.Position { return at })
	count, err := t.local.Engine().Query(ctx, "SELECT count(*) FROM "+rows.Relation(d.From.Batch, nil))
	if err != nil {
		return basetable.Doomed{}, err
	}
	at.Rows = count.Columns[0].Int64(0)
	return basetable.Doomed{Reader: rows, Rows: at.Rows}, nil
}

// Delete implements basetable.Deleter. Compact frees the space.
func (t *Table) Delete(ctx context.Context, d basetable.Deletion) (basetable.Position, error) {
	purge, err := t.translator.Condition(ctx, "NOT "+spared(d.From.Batch, d.Where), t.stored)
	if err != nil {
		return basetable.Position{}, err
	}
	r, err := t.change(ctx, func(r *record) error {
		if r.LastLeft != d.From.LastLeft {
			return basetable.ErrRowsLeft
		}
		doomed, err := t.Doomed(ctx, d)
		if err != nil {
			return err
		}
		r.Batch++
		r.LastLeft, r.LastDelete, r.Rows = r.Batch, r.Batch, r.Rows-doomed.Rows
		if doomed.Rows > 0 {
			r.Deleted = append(r.Deleted, deleted{Purge: purge, Batch: r.Batch})
		}
		return fault.After(fault.DeleteArchives, t.storeArchives(ctx, r, d.Archives))
	})
	return r.Position, fault.After(fault.DeleteDone, err)
}

var archiveColumns = row.Schema{number("epoch"), number("generation"), text("name"), text("key"), text("meta"), text("content")}

func (l *ledger) storeArchives(ctx context.Context, r *record, archives []*basetable.Archive) error {
	b := row.NewBatch(archiveColumns)
	// The column is named for what format 1 counted them by. This number rises with each delete in either format.
	r.Archives = [2]int64{r.Epoch, r.Generation + int64(r.Batch)}
	for _, a := range archives {
		content, err := a.Rows.Encode()
		if err != nil {
			return err
		}
		row.Append(&b.Columns[0], r.Epoch)
		row.Append(&b.Columns[1], r.Archives[1])
		b.Columns[2].AppendString(a.Name)
		b.Columns[3].AppendString(a.Key)
		b.Columns[4].AppendBytes(a.Meta)
		b.Columns[5].AppendBytes(content)
	}
	return l.insert(ctx, l.replicas, l.path(archivesTable), b, 0)
}

// Archives implements basetable.Archived.
func (t *Table) Archives(ctx context.Context) ([]*basetable.Archive, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return nil, err
	}
	return t.archives(ctx, r)
}

func (r *record) presentArchives() string {
	return fmt.Sprintf("(epoch = %d AND generation = %d)", r.Archives[0], r.Archives[1])
}

func (l *ledger) archives(ctx context.Context, r *record) (archives []*basetable.Archive, err error) {
	b, err := l.query(ctx, archiveColumns[2:], l.path(archivesTable)+" WHERE "+r.presentArchives()+" AND "+l.upToDate(r))
	for i := 0; err == nil && i < b.Len(); i++ {
		a := &basetable.Archive{Name: b.Columns[0].Text(i), Key: b.Columns[1].Text(i), Meta: b.Columns[2].Bytes(i)}
		a.Rows, err = row.Decode(b.Columns[3].Bytes(i))
		archives = append(archives, a)
	}
	basetable.RenameArchives(r.renamedInArchives(), archives)
	return archives, err
}

// lateInsert is how long after its epoch's end an insert is still expected to land.
const lateInsert = 24 * time.Hour

// purge removes what no longer counts, and then the notes that hid it. Commits go on meanwhile.
func (l *ledger) purge(ctx context.Context) error {
	r, err := l.sure(ctx)
	if err != nil {
		return err
	}
	old := slices.DeleteFunc(slices.Clone(r.Ended), func(e ended) bool { return time.Since(e.At) < lateInsert })
	failed := "NOT " + (&record{Ended: old}).committed()
	rows := []string{failed}
	for _, d := range r.Deleted {
		rows = append(rows, d.Purge)
		if _, err := l.raiseForgotten(ctx, d.Batch); err != nil {
			return err
		}
	}
	if len(r.Key) > 0 {
		if err := l.remove(ctx, leaversTable, failed); err != nil {
			return err
		}
	}
	for suffix, where := range map[string]string{
		rowsTable:     strings.Join(rows, " OR "),
		rejectsTable:  fmt.Sprintf("%s OR NOT %s", failed, r.Rejects.condition()),
		archivesTable: fmt.Sprintf("generation <= %d AND NOT %s", r.Generation+int64(r.Batch), r.presentArchives()),
	} {
		if err := l.remove(ctx, suffix, where); err != nil {
			return err
		}
	}
	if len(old)+len(r.Deleted) == 0 {
		return l.removeConditions(ctx, r)
	}
	last, err := l.change(ctx, func(next *record) error {
		next.Ended = slices.DeleteFunc(next.Ended, func(e ended) bool {
			return slices.ContainsFunc(old, func(o ended) bool { return o.To == e.To })
		})
		next.Deleted = slices.DeleteFunc(next.Deleted, func(d deleted) bool { return slices.Contains(r.Deleted, d) })
		return nil
	})
	if err != nil {
		return err
	}
	return l.removeConditions(ctx, &last)
}

// removeConditions drops the records before one that have a delete's condition, which may quote the deleted values.
func (l *ledger) removeConditions(ctx context.Context, kept *record) error {
	earlier := fmt.Sprintf("(epoch, number) < (%d, %d)", kept.Epoch, kept.Number)
	return l.remove(ctx, ledgerTable, earlier+` AND position(record, '"Purge":') > 0`)
}

// remove returns once the rows are gone. It looks for itself, since a mutation on a cluster may return before that.
func (l *ledger) remove(ctx context.Context, suffix, where string) error {
	for tries := 0; ; tries++ {
		left, err := l.count(ctx, l.path(suffix)+" WHERE ("+where+") AND "+l.upToDate(l.now()))
		switch {
		case err != nil || left == 0:
			return err
		case tries == 0:
			if err := l.exec(ctx, l.replicas, "ALTER TABLE "+l.physical(suffix)+" DELETE WHERE "+where); err != nil {
				return err
			}
		case tries > 60:
			return fmt.Errorf("%s still stores %d deleted rows, which no query sees; see system.mutations", l.path(suffix), left)
		default:
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}
}
