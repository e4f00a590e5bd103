package dialect

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Types asks an engine for the types of expressions, and remembers them. It is safe for concurrent use.
type Types struct {
	db    *engine.DB
	known *lru.Cache[string, string]
}

// NewTypes returns one that asks db.
func NewTypes(db *engine.DB) *Types {
	known, _ := lru.New[string, string](1024) // it fails only for a size below 1
	return &Types{db, known}
}

// maxKnownLength keeps the cache small.
const maxKnownLength = 512

// Of is an Environment's TypeOf. A mistake is left to be reported for the whole query.
func (t *Types) Of(ctx context.Context, sql string) string {
	if name, ok := t.known.Get(sql); ok || len(sql) > maxKnownLength {
		return name
	}
	name := t.ask(ctx, sql)
	if ctx.Err() == nil {
		t.known.Add(sql, name)
	}
	return name
}

func (t *Types) ask(ctx context.Context, sql string) string {
	statement, err := parse.Scan("SELECT " + sql)
	if err != nil {
		return ""
	}
	// Binding can evaluate constants, so the allow-list comes first.
	q, err := statement.Parse(ctx, t.db)
	if err != nil {
		return ""
	}
	outputs, err := t.db.Describe(ctx, q.Text)
	if err != nil || len(outputs) != 1 {
		return ""
	}
	return outputs[0].SQLType
}

// WithArrays marks the columns that hold lists, which PostgreSQL's clients expect as arrays.
func WithArrays(columns []engine.Output) []engine.Output {
	if !slices.ContainsFunc(columns, engine.Output.Nested) {
		return columns
	}
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i].Array = c.Nested()
	}
	return columns
}
