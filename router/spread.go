package router

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
)

// keySpread counts a table's rows in each tenth of the range of keys, as of a position.
type keySpread struct {
	key     string
	at      basetable.Position
	buckets [10]int64
}

// statusPatience keeps status quick while a large table's keys are yet to be counted. A query with SAMPLE counts them all.
const statusPatience = 2 * time.Second

// TableWarnings returns what status should say of a table's sample key.
func (r *Router) TableWarnings(table *catalog.Table) []string {
	ctx, cancel := context.WithTimeout(context.Background(), statusPatience)
	defer cancel()
	if warning, err := r.keyWarning(ctx, table); err == nil && warning != "" {
		return []string{warning}
	}
	return nil
}

// keyWarning returns "" unless the table's sample key spreads its rows badly. It reads only the batches that it has not seen.
func (r *Router) keyWarning(ctx context.Context, table *catalog.Table) (string, error) {
	if table.Config.SampleKey == "" {
		return "", nil
	}
	spread, now := r.spreads.get(table.Config.Name), table.Keeper.Snapshot().Position
	if spread.key != table.Config.SampleKey || spread.outdated(now) {
		spread = keySpread{key: table.Config.SampleKey}
	}
	if err := spread.advance(ctx, r.options.Base, table.Base, now); err != nil {
		return "", err
	}
	r.spreads.byName.Store(table.Config.Name, spread)
	return spread.warning(), nil
}

// keySpreads holds the latest keySpread of each table. The zero value is ready to use.
type keySpreads struct{ byName sync.Map }

func (s *keySpreads) get(table string) keySpread {
	stored, _ := s.byName.Load(table)
	spread, _ := stored.(keySpread)
	return spread
}

// outdated reports whether the keys are to be counted anew. Rows that updates have replaced may stay in the counts
// until they are as many as the table's, since a scan for each batch would cost more than the warning is worth.
func (s *keySpread) outdated(now basetable.Position) bool {
	var counted int64
	for _, n := range s.buckets {
		counted += n
	}
	return s.at.ID != now.ID || s.at.Generation != now.Generation || s.at.LastDelete != now.LastDelete || counted > 2*now.Rows
}

func (s *keySpread) advance(ctx context.Context, db *engine.DB, base basetable.Reader, to basetable.Position) error {
	if to.Batch <= s.at.Batch {
		return nil
	}
	counts, err := db.Query(ctx, fmt.Sprintf("SELECT %s // %d::UBIGINT, count(*) FROM %s WHERE %s > %d GROUP BY 1", row.SampleKeyColumn,
		uint64(math.MaxUint64/10+1), base.Relation(to.Batch, []string{row.SampleKeyColumn, row.BatchColumn}), row.BatchColumn, s.at.Batch))
	if err != nil {
		return err
	}
	for i := range counts.Len() {
		s.buckets[counts.Columns[0].Int64(i)] += counts.Columns[1].Int64(i)
	}
	s.at = to
	return nil
}

func (s *keySpread) warning() string {
	var rows, worst float64
	for _, n := range s.buckets {
		rows += float64(n)
	}
	shares := make([]string, len(s.buckets))
	for i, n := range s.buckets {
		worst, shares[i] = max(worst, math.Abs(float64(n)/rows-0.1)), fmt.Sprintf("%.1f%%", 100*float64(n)/rows)
	}
	// A bucket must be off by a fifth, and by more than chance would put distinct keys.
	if rows == 0 || worst <= max(0.02, 5*math.Sqrt(0.1*0.9/rows)) {
		return ""
	}
	return fmt.Sprintf("the sample key spreads badly, so SAMPLE 0.1 is not a tenth of the rows: its ten buckets hold %s; "+
		"give sample_key more distinct values, or remove it", strings.Join(shares, ", "))
}
