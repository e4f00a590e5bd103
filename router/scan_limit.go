package router

import (
	"context"
	"errors"
	"fmt"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// checkScan refuses a query that would take in more rows of the base tables than max_scan_rows.
func (r *run) checkScan(ctx context.Context, route answer.Route) error {
	limit, rows := r.router.limiter.MaxScanRows, int64(0)
	for _, e := range r.entries {
		if e.Schema == catalog.MainSchema {
			rows += r.snapshots[e.Table].Rows
		}
	}
	if limit == 0 || rows <= limit || r.planned.Peeks {
		return nil
	}
	if filter := r.rowFilter(); filter != nil {
		table := r.entries[0].Table
		// The count stops at the limit, so a refusal is quick.
		passed, err := r.router.options.Base.Query(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s WHERE %s LIMIT %d)",
			table.Base.Relation(r.snapshots[table].Batch, nil), filter.SQL(), limit+1))
		if err != nil && !errors.As(err, new(*engine.Error)) {
			return err
		}
		if err == nil && passed.Columns[0].Int64(0) <= limit {
			return nil
		}
	}
	return answer.TooLarge.Fail("the query would read more rows of %s than engine.max_scan_rows (%d); allow more error, %s. It needs the base table because: %s",
		r.entries[0].Name, limit, remedies, route.Reason)
}

// rowFilter returns the condition that a query of one table puts on its rows, or nil if none is known.
func (r *run) rowFilter() *ast.Expr {
	filter := r.planned.RowFilter(r.values())
	isVolatile := func(e *ast.Expr) bool { return e.Kind == ast.Call && parse.ClassOf(e.Name) == ast.Volatile }
	if len(r.entries) != 1 || filter.Find(isVolatile) != nil {
		return nil
	}
	return filter
}
