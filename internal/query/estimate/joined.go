package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/span"
)

// Joined tells what the tables that are joined to a block hold. A row that the sample lacks can have no other values.
type Joined interface {
	// Values returns all that an expression can give where a filter holds, or nil.
	Values(ctx context.Context, e, filter *ast.Expr) *row.Column
	// Extremes returns a joined column's least and greatest value, or nil.
	Extremes(ctx context.Context, column *ast.Expr) *row.Column
	MayBeNull(ctx context.Context, column *ast.Expr) bool
}

// findJoinedSpans bounds the joined columns that are summed or grouped by.
func (q *Query) findJoinedSpans(ctx context.Context) {
	ast.Fn("", slices.Concat(q.block.Groups, q.block.Aggregates)...).Find(func(e *ast.Expr) bool {
		if e.Kind != ast.Joined {
			return false
		}
		if extremes := q.Joined.Extremes(ctx, e); extremes != nil {
			s := span.Empty
			if !extremes.IsNull(0) {
				s = span.Between(ends(*extremes)[0], ends(*extremes)[1], false)
			}
			s.Null = q.Joined.MayBeNull(ctx, e)
			q.byColumn[e.JoinedName()] = q.everywhere(s, extremes.Type.Temporal())
		}
		return false
	})
}

func (q *Query) everywhere(s span.Span, isTime bool) span.Spans {
	return span.Spans{Each: slices.Repeat([]span.Span{s}, len(q.view.Cells)), Time: isTime}
}

func (q *Query) joinedSpans(column *ast.Expr) span.Spans {
	if known, ok := q.byColumn[column.JoinedName()]; ok {
		return known
	}
	return q.everywhere(span.Unknown, false)
}

// joined is the variable of an expression of one joined table, or nil.
func (l *lister) joined(e *ast.Expr) *variable {
	if !e.HasJoined() {
		return nil
	}
	values := l.Joined.Values(l.ctx, e, l.block.Filter)
	if values == nil {
		return nil
	}
	index := row.NewKeyIndex([]row.Type{values.Type}, math.MaxInt32)
	index.Assign([]row.Column{*values}, nil, make([]int32, values.Len()))
	if index.Len() > mostValues {
		return nil
	}
	return &variable{expr: e, values: withBothSigns(index.Keys()[0])}
}
