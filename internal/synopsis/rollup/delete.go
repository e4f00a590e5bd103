package rollup

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// AfterDelete implements synopsis.DeleteFollower.
func (l *live) AfterDelete(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	if l.Over {
		l.misses.Miss() // it may fit now
		return nil
	}
	if err := l.redoMarkedBuckets(ctx, base, upTo); err != nil || l.Over {
		return err
	}
	if l.Outlived == 0 && l.def.Config.Retention <= l.def.Table.Retention {
		return nil
	}
	archive, err := basetable.ArchiveOf(ctx, base, l.def.Name())
	if err != nil {
		return err
	}
	v, next := l.view(), l.successor()
	if err := next.unpack(archive, true); err != nil {
		return err
	}
	if !next.Over {
		next.adopt(v, v.present(v.Outlived, v.Groups), false)
		next.enforceLimit()
	}
	*l = *next
	return nil
}

// redoMarkedBuckets reads the buckets with marked values again, if they are few and small.
// Retention leaves just one such, which its cutoff falls in.
func (l *live) redoMarkedBuckets(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	v := l.view()
	cut := slices.IndexFunc(v.dictionaries, func(d dictionary) bool { return d.bucketed() })
	// A distant base is not asked for the rows that stay. It groups them itself, when a query calls for a repair.
	if _, distant := base.(basetable.Distant); cut < 0 || distant {
		return nil
	}
	var buckets []int32
	var conditions []*ast.Expr
	groups := v.present(v.Outlived, v.Groups)
	for _, g := range groups {
		if bucket := v.codes[cut][g]; len(buckets) <= mostEdges && v.anyMarked(g) && !slices.Contains(buckets, bucket) {
			buckets, conditions = append(buckets, bucket), append(conditions, v.dictionaries[cut].within(bucket))
		}
	}
	var rows int64
	groups = slices.DeleteFunc(groups, func(g int32) bool {
		redone := slices.Contains(buckets, v.codes[cut][g])
		if redone {
			rows += v.rows.at(g)
		}
		return redone
	})
	if buckets == nil || len(buckets) > mostEdges || rows > CheapEdgeRows {
		return nil
	}
	next := l.successor()
	next.adopt(v, v.present(0, v.Outlived), true)
	next.adopt(v, groups, false)
	relation := base.Relation(upTo, []string{row.PriorityColumn})
	for _, condition := range conditions {
		sql := fmt.Sprintf("FROM %s WHERE %s", relation, condition.SQL())
		if err := l.def.Base.Stream(ctx, sql, func(b *row.Batch) error { return next.Fold(ctx, b) }); err != nil {
			return err
		}
	}
	next.Failed, next.Lost = l.Failed, l.Lost
	*l = *next
	return nil
}
