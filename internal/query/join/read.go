package join

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Refusal is why no synopsis could answer a block, while its joined tables are as they are.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// read returns a join's table, which may be a refusal.
func (t *Tables) read(ctx context.Context, j *joined) (*table, error) {
	if j.Subquery != nil {
		rows, err := t.fromSynopsis(ctx, j, j.Subquery)
		if rows != nil {
			return t.ofRows(ctx, j, rows)
		} else if err != nil {
			return nil, err
		}
	}
	whole, err := t.cached(ctx, j, j.Filter)
	own := t.ownFilter(j)
	if err != nil || whole.refusal == "" || own == nil {
		return whole, err
	}
	// The rows that the query takes of it may yet be unique, as a table of versions has one current row for a key.
	return t.cached(ctx, j, ast.And(j.Filter, own))
}

// ownFilter returns what the block's filter asks of an inner join's columns alone.
func (t *Tables) ownFilter(j *joined) (filter *ast.Expr) {
	if !t.isInner(j.Name) {
		return nil
	}
	for _, part := range t.planned.Filter.Conjuncts() {
		own, ok := overTable(part, j.Name)
		if ok && !own.HasJoined() && !slices.Contains(own.Columns(), plan.FoundColumn) {
			filter = ast.And(filter, own)
		}
	}
	return filter
}

// fromSynopsis returns no rows and no error where the base engine is to be asked.
func (t *Tables) fromSynopsis(ctx context.Context, j *joined, s *plan.Subquery) (*row.Batch, error) {
	if s.Table == nil || s.Ungrouped {
		return nil, nil
	}
	rows, route, err := t.Exactly(ctx, s.Aggregation)
	if rows == nil {
		return nil, err
	}
	j.routes = append(j.routes, route)
	named := &row.Batch{}
	for i, column := range rows.Columns {
		named.Add(plan.OutputColumn(i), column)
	}
	return named, nil
}

func (t *Tables) ofRows(ctx context.Context, j *joined, rows *row.Batch) (*table, error) {
	selected, err := eval.New(ctx, t.Compute).Select(eval.Of(rows), j.Filter, j.items(j.Columns))
	if err != nil {
		return nil, err
	}
	return j.tableOf(selected, j.Columns), nil
}

// items returns the select list of its keys and some columns.
func (j *joined) items(names []string) (items []*ast.Expr) {
	for _, key := range j.Keys {
		items = append(items, key.Own)
	}
	for _, name := range names {
		items = append(items, ast.Col(name))
	}
	if items == nil {
		return []*ast.Expr{ast.True}
	}
	return items
}

// tableOf indexes rows that were selected by items.
func (j *joined) tableOf(selected *row.Batch, names []string) *table {
	keys := selected.Columns[:len(j.Keys)]
	t := &table{names: names, columns: &row.Batch{}, rows: selected.Len(), index: newIndex(j.Keys, keys, selected.Len())}
	switch {
	case !t.index.repeats || j.Repeats:
	case len(keys) == 0:
		return &table{refusal: Refusal(j.Name + " has several rows, and is joined by no key")}
	default:
		return &table{refusal: Refusal(fmt.Sprintf("%s is joined by %s, which is not unique there", j.Name, j.keyNames()))}
	}
	t.hasNull = len(keys) > 0 && slices.Contains(keys[0].Nulls, true)
	for i, name := range names {
		t.columns.Add(name, selected.Columns[len(keys)+i])
	}
	return t
}

// cached returns the rows of a join's source that pass a filter, from the base engine.
func (t *Tables) cached(ctx context.Context, j *joined, filter *ast.Expr) (*table, error) {
	var versions []version
	for _, path := range j.Tables() {
		e := t.Find(path)
		at := t.Snapshots[e.Table]
		versions = append(versions, version{e, at.Generation, at.Batch})
	}
	key := fmt.Sprintf("%s %q %t %s WHERE %s", j.Name, engine.Zone(ctx), j.Repeats,
		plan.OverTables(ast.Idents)(j.Source), filter.SQL())
	for _, k := range j.Keys {
		key += fmt.Sprint(", ", k.Own.SQL(), k.NullsMatch)
	}
	read := func(names []string) (*table, error) { return t.fromBase(ctx, j, filter, names) }
	// Then some of it comes from a synopsis, which the route must name and the tuner must see used.
	if t.readsFact(j) {
		return read(j.Columns)
	}
	// Constants change from query to query, and would push the tables out.
	if versions == nil {
		return read(j.Columns)
	}
	return t.Cache.get(ctx, key, versions, j.Columns, read)
}

func (t *Tables) readsFact(j *joined) bool {
	return slices.ContainsFunc(j.Tables(), func(path []string) bool { return t.Find(path).Table == t.Fact })
}

func (t *Tables) fromBase(ctx context.Context, j *joined, filter *ast.Expr, names []string) (*table, error) {
	s := &statement{Tables: t, join: j}
	defer s.release()
	from := s.relation(ctx, j.Source, false)
	if s.failure != nil {
		return nil, s.failure
	}
	if err := t.Admit(ctx, s.rows); err != nil {
		return nil, err
	}
	limited := engine.WithResultLimit(ctx, engine.ResultLimit{Rows: t.Cache.limit, Bytes: t.Cache.limit})
	selected, err := t.Base.Query(limited, "SELECT "+ast.List(j.items(names))+" FROM "+from+" WHERE "+filter.SQL())
	if err != nil && !errors.Is(err, engine.ErrTooLarge) {
		return nil, err
	}
	for _, read := range s.scanned {
		if read.Keeper.Overtaken(ctx, t.Snapshots[read]) {
			return nil, fmt.Errorf("rows of %s were deleted while it was read", read.Config.Name)
		}
	}
	if err == nil {
		if made := j.tableOf(selected, names); made.bytes() <= t.Cache.limit {
			return made, nil
		}
	}
	why := fmt.Sprintf("%s would take more than the %s of engine.memory_limit that joined tables may",
		j.Name, humanize.Bytes(uint64(t.Cache.limit)))
	return &table{refusal: Refusal(why), tooLarge: true, names: names}, nil
}

// statement gathers what one statement on the base engine reads.
type statement struct {
	*Tables
	join    *joined
	scanned []*catalog.Table
	rows    int64
	inputs  []*engine.Input
	failure error
}

// relation writes a source for a FROM clause. Where it is inside another, a synopsis may give it.
func (s *statement) relation(ctx context.Context, source plan.Source, inside bool) string {
	if source.Subquery == nil {
		read := s.Find(source.Table).Table
		if read == s.Fact {
			s.failure = errScansFact
		}
		s.scanned, s.rows = append(s.scanned, read), s.rows+s.Snapshots[read].Rows
		return s.relationOf(source.Table)
	}
	if inside {
		rows, err := s.fromSynopsis(ctx, s.join, source.Subquery)
		if err != nil {
			s.failure = err
		}
		if rows != nil {
			s.inputs = append(s.inputs, engine.InputOf(rows))
			return s.inputs[len(s.inputs)-1].SQL()
		}
	}
	return source.Subquery.SQL(func(own plan.Source) string { return s.relation(ctx, own, true) })
}

var errScansFact = errors.New("it reads its largest table twice, and no totals or rollup give the second reading")

func (s *statement) release() {
	for _, in := range s.inputs {
		in.Release()
	}
}

// Describe returns the route with what was joined in its reason. It is mixed if a subquery's was.
func (t *Tables) Describe(route answer.Route) answer.Route {
	for _, j := range t.joins {
		switch {
		case j.Subquery == nil:
			route.Reason += fmt.Sprintf("; joined to %s by its unique key %s", j.Name, j.keyNames())
		case j.Tables() == nil:
			route.Reason += "; joined to constants"
		case j.routes == nil:
			route.Reason += "; a subquery is exact, from base " + j.Tables()[0][1]
		}
		for _, own := range j.routes {
			route.Reason += fmt.Sprintf("; a subquery is exact, from %s %s", own.Kind, own.Name)
			if own.Kind == answer.Mixed {
				route.Kind = answer.Mixed
			}
		}
	}
	return route
}

func (j *joined) keyNames() string { return ast.Fn("", j.items(nil)[:len(j.Keys)]...).String() }
