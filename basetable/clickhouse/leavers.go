package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// Left implements basetable.Leavers. The rows are still stored, and only hidden.
func (t *Table) Left(ctx context.Context, after, upTo basetable.Batch, fn func(*row.Batch) error) error {
	r, err := t.sure(ctx)
	if err != nil {
		return err
	}
	there, leaving := []string{fmt.Sprintf("_batch <= %d", after), r.committed()}, []string{"0"}
	for _, d := range r.Deleted {
		if d.Batch <= after {
			there = append(there, "(NOT "+d.Purge+")")
		} else if d.Batch <= upTo {
			leaving = append(leaving, d.Purge)
		}
	}
	if len(leaving) > 1 {
		there = append(there, t.unreplaced(r, after))
	}
	if len(r.Key) > 0 {
		leaving = append(leaving, t.listed(r, fmt.Sprintf("_batch > %d AND _batch <= %d", after, upTo)))
	}
	where := strings.Join(there, " AND ") + " AND (" + strings.Join(leaving, " OR ") + ")"
	if err := t.selectRows(ctx, r, t.def.Schema().Prioritised(), where, fn); err != nil {
		return err
	}
	if t.now().Forgotten > after {
		return basetable.ErrForgotten
	}
	return nil
}

// KeptLeavers implements basetable.Leavers. Those of a delete are for Compact to free.
func (t *Table) KeptLeavers(ctx context.Context) (int64, error) {
	if len(t.now().Key) == 0 {
		return 0, nil
	}
	return t.count(ctx, t.path(leaversTable))
}

// Forget implements basetable.Leavers.
func (t *Table) Forget(ctx context.Context, upTo basetable.Batch) error { return t.forget(ctx, upTo) }

// forget removes the replaced rows, and only then their entries, which hide them.
func (l *ledger) forget(ctx context.Context, upTo basetable.Batch) error {
	if len(l.now().Key) == 0 {
		return nil
	}
	r, err := l.raiseForgotten(ctx, upTo)
	if err != nil {
		return err
	}
	old := fmt.Sprintf("_batch <= %d", upTo)
	if err := l.remove(ctx, rowsTable, l.listed(r, old)); err != nil {
		return err
	}
	return l.remove(ctx, leaversTable, old)
}

// raiseForgotten comes before leavers are removed, so that some of them are never taken for all.
func (l *ledger) raiseForgotten(ctx context.Context, upTo basetable.Batch) (*record, error) {
	r, err := l.sure(ctx)
	if err != nil || r.Forgotten >= upTo {
		return r, err
	}
	next, err := l.change(ctx, func(r *record) error {
		r.Forgotten = max(r.Forgotten, upTo)
		return nil
	})
	return &next, err
}
