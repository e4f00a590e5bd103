package eval

import (
	"context"
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Joins has the tables that ast.Joined expressions read.
type Joins interface {
	// Match returns the table's row that has each of some keys, or row.NoKey.
	Match(ctx context.Context, table string, keys []row.Column) ([]int32, error)
	// Take returns a joined column's values in such rows.
	Take(ctx context.Context, column *ast.Expr, rows []int32) (row.Column, error)
}

type joinsKey struct{}

// WithJoins lets the evaluators that are made under the returned context read joined columns.
func WithJoins(ctx context.Context, joins Joins) context.Context {
	return context.WithValue(ctx, joinsKey{}, joins)
}

func anyJoined(exprs ...*ast.Expr) bool { return slices.ContainsFunc(exprs, (*ast.Expr).HasJoined) }

// Attach returns the rows with the joined columns that some expressions read, and the expressions as ones of those.
func (v *Evaluator) Attach(rows *row.Batch, exprs ...*ast.Expr) (*row.Batch, []*ast.Expr, error) {
	a := &attacher{Evaluator: v, rows: rows.Head(len(rows.Schema)), found: map[string][]int32{}}
	plain := make([]*ast.Expr, len(exprs))
	for i, e := range exprs {
		plain[i] = a.plain(e)
	}
	return a.rows, plain, a.failure
}

type attacher struct {
	*Evaluator
	rows *row.Batch
	// found has each table's matches, by its name.
	found   map[string][]int32
	failure error
}

func (a *attacher) plain(e *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Kind != ast.Joined {
			return nil
		}
		if a.failure == nil && a.rows.Schema.Index(part.JoinedName()) < 0 {
			a.failure = a.add(part)
		}
		return ast.Col(part.JoinedName())
	})
}

func (a *attacher) add(column *ast.Expr) error {
	joins, ok := a.ctx.Value(joinsKey{}).(Joins)
	if !ok || len(column.Args) == 0 {
		return errors.New(column.Qualifier + " has not been read")
	}
	matches, known := a.found[column.Qualifier]
	if !known {
		var exprs []*ast.Expr
		for _, key := range column.Args {
			exprs = append(exprs, a.plain(key))
		}
		if a.failure != nil {
			return a.failure
		}
		keys, err := a.Select(Of(a.rows), nil, exprs)
		if err != nil {
			return err
		}
		if matches, err = joins.Match(a.ctx, column.Qualifier, keys.Columns); err != nil {
			return err
		}
		a.found[column.Qualifier] = matches
	}
	values, err := joins.Take(a.ctx, column, matches)
	if err == nil {
		a.rows.Add(column.JoinedName(), values)
	}
	return err
}

// Gather returns the given rows of each batch end to end, in the columns that some expressions read.
func (r Rows) Gather(passed [][]int32, exprs ...*ast.Expr) *row.Batch {
	gathered := &row.Batch{}
	for _, name := range ast.Fn("", slices.DeleteFunc(slices.Clone(exprs), isAbsent)...).Columns() {
		at := r.Schema.Index(name)
		if at < 0 {
			continue // evaluating it then fails
		}
		column := row.Column{Type: r.Schema[at].Type}
		for k, b := range r.Batches {
			column.AppendRows(&b.Columns[at], passed[k])
		}
		gathered.Add(name, column)
	}
	return gathered
}

func isAbsent(e *ast.Expr) bool { return e == nil }

func (r Rows) all() (passed [][]int32) {
	for _, b := range r.Batches {
		passed = append(passed, row.Sequence(b.Len()))
	}
	return passed
}

// narrowJoined is Narrow for a filter that reads joined columns. They are found only for the rows that pass the rest.
func (v *Evaluator) narrowJoined(from Rows, rows [][]int32, filter *ast.Expr) bool {
	own := slices.DeleteFunc(filter.Conjuncts(), (*ast.Expr).HasJoined)
	joined := ast.And(slices.DeleteFunc(filter.Conjuncts(), func(e *ast.Expr) bool { return !e.HasJoined() })...)
	if !v.Narrow(from, rows, ast.And(own...)) {
		return false
	}
	wide, plain, err := v.Attach(from.Gather(rows, joined), joined)
	if err != nil {
		return false
	}
	passed, ok := v.Filter(Of(wide), plain[0])
	if !ok {
		return false
	}
	rest, first := passed[0], int32(0)
	for k, places := range rows {
		kept, end := places[:0], first+int32(len(places))
		for ; len(rest) > 0 && rest[0] < end; rest = rest[1:] {
			kept = append(kept, places[rest[0]-first])
		}
		rows[k], first = kept, end
	}
	return true
}
