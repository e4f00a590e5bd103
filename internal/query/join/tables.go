package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis"
)

// FewRows is the size up to which a joined table is quick to read.
const FewRows = 200_000

// Options are what one query's joins are read with.
type Options struct {
	Cache         *Cache
	Compute, Base *engine.DB
	// Find resolves a table that the query names. Snapshots has each of those.
	Find      func(path []string) *catalog.Entry
	Snapshots map[*catalog.Table]*synopsis.Snapshot
	// Fact is the table that must not be scanned.
	Fact *catalog.Table
	// Admit waits until so many rows of base tables may be read.
	Admit func(ctx context.Context, rows int64) error
	// Exactly answers a subquery from totals or a rollup. It returns no rows if none can.
	Exactly func(ctx context.Context, subquery *plan.Aggregation) (*row.Batch, answer.Route, error)
}

// Tables is what is joined to one block. It reads a table when that is first needed. One goroutine uses it.
type Tables struct {
	Options
	planned *plan.Aggregation
	joins   []*joined
}

// joined is a join, and what came of reading it.
type joined struct {
	*plan.Join
	table   *table
	failure error
	// routes has the synopses that gave its subqueries.
	routes []answer.Route
}

// Of returns the tables of an aggregation. It reads none.
func Of(a *plan.Aggregation, o Options) *Tables {
	t := &Tables{Options: o, planned: a}
	for _, j := range a.Joins {
		t.joins = append(t.joins, &joined{Join: j})
	}
	return t
}

// Open returns a context under which joined columns can be evaluated, and the aggregation with literals for those
// that are the same in every row. It reads at once what is quick to read, so that a refusal is known
// before any synopsis has been built in vain.
func (t *Tables) Open(ctx context.Context) (context.Context, *plan.Aggregation, error) {
	const fewerThanFact = 8
	ctx = eval.WithJoins(ctx, t)
	var failure error
	for _, j := range t.joins {
		if t.readsFact(j) || t.rowsOf(j) <= min(FewRows, t.Snapshots[t.Fact].Rows/fewerThanFact) {
			_, err := t.table(ctx, j.Name)
			failure = cmp.Or(failure, err)
		}
	}
	if failure != nil || len(t.Snapshots[t.Find(t.planned.Table).Table].Members) == 0 {
		return ctx, t.planned, failure
	}
	a := t.planned.Mapped(func(e *ast.Expr) *ast.Expr {
		return e.Replace(func(part *ast.Expr) *ast.Expr {
			if part.Kind != ast.Joined || part.Columns() != nil || failure != nil {
				return nil
			}
			var literal *ast.Expr
			literal, failure = t.literal(ctx, part)
			return literal
		})
	})
	return ctx, a, failure
}

// literal returns the value of a joined column whose keys, if it has any, are constant.
func (t *Tables) literal(ctx context.Context, column *ast.Expr) (*ast.Expr, error) {
	source, err := t.table(ctx, column.Qualifier)
	switch {
	case err != nil:
		return nil, err
	case column.Name == plan.EmptyColumn:
		return truth(source.rows == 0), nil
	case column.Name == plan.HasNullColumn:
		return truth(source.hasNull), nil
	case len(column.Args) > 0:
		return nil, Refusal(column.Qualifier + " is joined only to constants")
	}
	value, err := t.Take(ctx, column, []int32{int32(source.rows) - 1})
	if err != nil {
		return nil, err
	}
	if value.Type.Kind == row.Blob {
		return nil, Refusal("a subquery gives a BLOB")
	}
	literal := eval.Literal(&value, 0)
	if literal.Kind != ast.Cast {
		literal = ast.CastTo(literal, value.Type.String())
	}
	return literal, nil
}

func truth(b bool) *ast.Expr {
	if b {
		return ast.True
	}
	return ast.False
}

// Check reads all that has not been. No answer stands before that: a table whose columns
// are not used would still multiply the rows, if its keys repeat.
func (t *Tables) Check(ctx context.Context) error {
	for _, j := range t.joins {
		if _, err := t.table(ctx, j.Name); err != nil {
			return err
		}
	}
	return nil
}

// Failure returns why a table that was needed could not be read, or nil.
func (t *Tables) Failure() (failure error) {
	for _, j := range t.joins {
		failure = cmp.Or(failure, j.failure)
	}
	return failure
}

// Refused reports whether a failure is one that no synopsis could mend.
func Refused(err error) bool { return errors.As(err, new(Refusal)) }

func (t *Tables) table(ctx context.Context, name string) (*table, error) {
	j := t.joins[slices.IndexFunc(t.joins, func(j *joined) bool { return j.Name == name })]
	if j.table == nil && j.failure == nil {
		j.table, j.failure = t.read(ctx, j)
		if j.failure == nil && j.table.refusal != "" {
			j.failure = j.table.refusal
		}
	}
	return j.table, j.failure
}

// Match is eval.Joins's.
func (t *Tables) Match(ctx context.Context, name string, keys []row.Column) ([]int32, error) {
	source, err := t.table(ctx, name)
	if err != nil {
		return nil, err
	}
	return source.index.find(keys, keys[0].Len())
}

// Take is eval.Joins's.
func (t *Tables) Take(ctx context.Context, column *ast.Expr, rows []int32) (row.Column, error) {
	source, err := t.table(ctx, column.Qualifier)
	if err != nil {
		return row.Column{}, err
	}
	if at := source.columns.Schema.Index(column.Name); at >= 0 {
		return source.columns.Columns[at].Take(rows), nil
	}
	if column.Name != plan.FoundColumn {
		return row.Column{}, fmt.Errorf("%s has not been read", column)
	}
	found := row.Of(row.Bool.Type(), make([]bool, len(rows)))
	found.Nulls = make([]bool, len(rows))
	for i, at := range rows {
		row.Values[bool](&found)[i], found.Nulls[i] = at != row.NoKey, at == row.NoKey
	}
	return found, nil
}

// Relation returns the block's rows for a FROM clause of the base engine, as of the query's snapshots.
func (t *Tables) Relation() string { return t.planned.RowsSQL(plan.OverTables(t.relationOf)) }

func (t *Tables) relationOf(path []string) string {
	read := t.Find(path).Table
	return read.Base.Relation(t.Snapshots[read].Batch, nil)
}

// Rows counts those of the joined tables.
func (t *Tables) Rows() (rows int64) {
	for _, j := range t.joins {
		rows += t.rowsOf(j)
	}
	return rows
}

func (t *Tables) rowsOf(j *joined) (rows int64) {
	for _, path := range j.Tables() {
		rows += t.Snapshots[t.Find(path).Table].Rows
	}
	return rows
}
