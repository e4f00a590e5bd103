package router

import (
	"context"
	"slices"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/parse"
)

// withViewsPasted returns a query with the text of each declared view in the place of its name. It keeps the columns
// that it was bound with. From here on nothing knows of views, so they take any route that their text would.
func (r *Router) withViewsPasted(ctx context.Context, q *boundQuery, listing *catalog.Listing) (*boundQuery, error) {
	isView := func(e *catalog.Entry) bool { return e.Declared != nil }
	if !slices.ContainsFunc(q.entries, isView) {
		return q, nil
	}
	relations := make([]parse.Relation, len(q.entries))
	for i, e := range q.entries {
		switch {
		case !isView(e):
		case q.Tables[i].Sample != nil:
			return nil, answer.CannotAnswer.Fail(
				"SAMPLE reads base tables, and %s is a view; remove SAMPLE, or name a table", e.Name)
		default:
			relations[i].SQL = e.Declared.Relation
		}
	}
	if q.Describes() {
		return q, nil
	}
	statement, err := q.Paste(relations)
	if err != nil {
		return nil, err
	}
	return r.resolve(ctx, statement, listing)
}
