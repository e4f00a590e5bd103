package source

import (
	"context"
	"fmt"
	"math/bits"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// Rows mostly come in order of time, so that a range of it leaves the others unread. But a table
// has other times too, such as when an order is due, and a range of those spares a scan nothing.

// Disorders remembers how far tables are from the order of their times. It is safe for concurrent use.
type Disorders struct{ known *lru.Cache[timeKey, float64] }

type timeKey struct {
	table, column string
	// size changes each time that the table doubles.
	size int
}

// NewDisorders returns one that knows none.
func NewDisorders() *Disorders {
	known, _ := lru.New[timeKey, float64](256) // fails only for a size below 1
	return &Disorders{known}
}

// timesTested lists the columns of times that the filter compares.
func (q *Query) timesTested() (columns []string) {
	schema := q.Fact.Config.Schema()
	for _, condition := range q.Filter.Conjuncts() {
		for _, e := range condition.Args {
			if e.Kind == ast.Column && schema[schema.Index(e.Name)].Type.Temporal() {
				columns = append(columns, e.Name)
			}
		}
	}
	return columns
}

// measureDisorder finds how much of a large table a scan would read for the shortest range of time.
func (q *Query) measureDisorder(ctx context.Context, v *sample.View) {
	const largeRows = 1_000_000
	if _, distant := q.Fact.Base.(basetable.Distant); distant || q.Disorders == nil || q.Snapshot.Rows < largeRows {
		return
	}
	q.disorder = 1
	for _, column := range q.timesTested() {
		key := timeKey{q.Snapshot.ID, column, bits.Len64(uint64(q.Snapshot.Rows))}
		share, known := q.Disorders.known.Get(key)
		if !known {
			share = q.firstRowsShare(ctx, v, column)
			q.Disorders.known.Add(key, share)
		}
		q.disorder = min(q.disorder, share)
	}
}

// firstRowsShare returns how much of a column's range lies between its ends in the table's first rows, or 0.
func (q *Query) firstRowsShare(ctx context.Context, v *sample.View, column string) float64 {
	const firstRows = 20_000
	ends, err := q.BaseEngine.Query(ctx, fmt.Sprintf("SELECT min(%[1]s), max(%[1]s) FROM (SELECT %[1]s FROM %s LIMIT %d)",
		ast.Ident(column), q.Fact.Base.Relation(q.Snapshot.Batch, nil), firstRows))
	if err != nil {
		return 0
	}
	first, whole := width(ends.Columns...), width(v.Total(column, row.StatMin), v.Total(column, row.StatMax))
	if whole == 0 {
		return 0
	}
	return first / whole
}

// width returns the distance from the least of some times to the greatest.
func width(columns ...row.Column) float64 {
	var least, greatest int64
	seen := false
	for _, c := range columns {
		for i := range c.Len() {
			switch {
			case c.IsNull(i):
			case seen:
				least, greatest = min(least, c.Int64(i)), max(greatest, c.Int64(i))
			default:
				least, greatest, seen = c.Int64(i), c.Int64(i), true
			}
		}
	}
	return float64(greatest) - float64(least)
}
