package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/compound"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
	"golang.org/x/sync/errgroup"
)

// boundQuery is a query whose names are resolved and whose columns are known. It never changes.
type boundQuery struct {
	*parse.Query
	// entries is by index in Tables.
	entries []*catalog.Entry
	// hidden lists the hidden columns that the query names.
	hidden  []string
	outputs []engine.Output
	// planned is the plan of marked. literals is set where those come from a template.
	planned  *plan.Query
	marked   *parse.Marked
	literals map[int]string
	// compound is nil unless the query is no single aggregation, and has blocks in it.
	compound *compound.Statement
}

type boundKey struct {
	// The binder folds constants in the session's zone.
	sql, zone string
	listing   *catalog.Listing
}

// These keep the cache of bound queries small.
const maxCachedLength, maxCachedExpressions = 8 << 10, 600

func (q *boundQuery) cacheable() bool {
	return len(q.Source) <= maxCachedLength && (q.compound == nil || q.compound.Size <= maxCachedExpressions)
}

func (r *Router) bind(ctx context.Context, statement *parse.Statement, listing *catalog.Listing) (*boundQuery, error) {
	key := boundKey{statement.Source, engine.Zone(ctx), listing}
	if q, ok := r.bound.Get(key); ok {
		return q, nil
	}
	q, err := r.resolve(ctx, statement, listing)
	if err != nil {
		return nil, err
	}
	// Each of the two takes the engine about as long as a quick answer does.
	text, written := q.overEmptyTables(), q.Text
	var outputs []engine.Output
	var describing errgroup.Group
	describing.Go(func() (err error) {
		if outputs, err = r.options.Compute.Describe(ctx, text); text != written {
			return withoutText(err)
		}
		return err
	})
	if q, err = r.withViewsPasted(ctx, q, listing); err == nil {
		err = withoutText(q.prepare(ctx, r.options.Compute))
	}
	if err := cmp.Or(describing.Wait(), err); err != nil {
		return nil, err
	}
	q.outputs = outputs
	if q.cacheable() {
		r.bound.Add(key, q)
	}
	return q, nil
}

// resolve parses a query and finds the tables that it names.
func (r *Router) resolve(
	ctx context.Context, statement *parse.Statement, listing *catalog.Listing,
) (*boundQuery, error) {
	parsed, err := statement.Parse(ctx, r.options.Compute)
	if err != nil {
		return nil, err
	}
	if err := checkWithheld(parsed, listing); err != nil {
		return nil, err
	}
	q := &boundQuery{Query: parsed}
	for _, f := range row.Hidden {
		if q.Names(f.Name) {
			q.hidden = append(q.hidden, f.Name)
		}
	}
	for _, t := range q.Tables {
		entry := listing.Find(t.Path)
		if entry == nil {
			return nil, unknownTable(statement, t, listing)
		}
		q.entries = append(q.entries, entry)
	}
	return q, nil
}

func unknownTable(statement *parse.Statement, t parse.Table, listing *catalog.Listing) error {
	var known []string
	for _, e := range listing.Entries {
		if (len(t.Path) == 1) == (e.Schema == catalog.MainSchema) {
			known = append(known, e.Path())
		}
	}
	name := strings.Join(t.Path, ".")
	return statement.Mistake(parse.UnknownTable, t.From, fmt.Sprintf("no table %q; %s", name, ast.Suggest(name, known)))
}

// overEmptyTables returns the query as the catalog's engine can bind it.
func (q *boundQuery) overEmptyTables() string {
	return q.Rewrite(q.emptyTables(func(string) string { return "NULL" }))
}

// emptyTables returns the catalog's tables, with what value gives for each hidden column that the query names.
func (q *boundQuery) emptyTables(value func(column string) string) []parse.Relation {
	relations := make([]parse.Relation, len(q.entries))
	for i, e := range q.entries {
		switch path := q.Tables[i].Path; {
		case e.Schema == catalog.MainSchema && e.Declared == nil && q.hidden != nil:
			items := "*"
			for _, name := range q.hidden {
				typ := row.Hidden[row.Hidden.Index(name)].Type
				items += fmt.Sprintf(", CAST(%s AS %s) AS %s", value(name), typ, name)
			}
			relations[i] = parse.Relation{SQL: "(SELECT " + items + " FROM " + e.SQL() + ")", Hide: q.hidden}
		case len(path) > 1 && !strings.EqualFold(path[0], e.Schema):
			relations[i].SQL = e.SQL()
		}
	}
	return relations
}

// withoutText drops an engine error's excerpt of the statement, where that is not as the user wrote it.
func withoutText(err error) error {
	if reported, ok := errors.AsType[*engine.Error](err); ok {
		message, _, _ := strings.Cut(reported.Message, "\n\nLINE ")
		return &engine.Error{Message: message}
	}
	return err
}
