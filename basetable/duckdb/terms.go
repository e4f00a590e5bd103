package duckdb

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// A term is a part of the configuration that stored rows depend on. Each is a row of stratad.terms, as JSON.
const (
	formulasTerm = "formulas"
	keyTerm      = "key"
	// rekeyedTerm is true if the table took batches before it had its key.
	rekeyedTerm = "rekeyed"
	// forgottenTerm is the batch up to which the leavers are no longer kept.
	forgottenTerm = "forgotten"
	retentionTerm = "retention"
	sourcesTerm   = "sources"
)

// readTerm returns the zero value for one that was never stored.
func readTerm[T any](ctx context.Context, t *table, term string) (value T, err error) {
	b, err := t.db.Query(ctx, fmt.Sprintf("SELECT value FROM base.stratad.terms WHERE table_name = %s AND term = %s",
		t.name, ast.Text(term)))
	if err == nil && b.Len() > 0 {
		err = json.Unmarshal(b.Column("value").Bytes(0), &value)
	}
	return value, err
}

func writeTerm[T any](ctx context.Context, c *engine.Conn, t *table, term string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf(`DELETE FROM base.stratad.terms WHERE table_name = %[1]s AND term = %[2]s;
		INSERT INTO base.stratad.terms VALUES (%[1]s, %[2]s, %[3]s)`, t.name, ast.Text(term), ast.Text(string(text))))
}

func commitTerm[T any](ctx context.Context, t *table, term string, value T) error {
	t.writes.RLock()
	defer t.writes.RUnlock()
	return t.db.Transact(ctx, func(c *engine.Conn) error { return writeTerm(ctx, c, t, term, value) })
}

func (t *table) Retention(ctx context.Context) (basetable.Retention, error) {
	return readTerm[basetable.Retention](ctx, t, retentionTerm)
}

func (t *table) SetRetention(ctx context.Context, r basetable.Retention) error {
	return commitTerm(ctx, t, retentionTerm, r)
}

func (t *table) Sources(ctx context.Context) (basetable.Sources, error) {
	return readTerm[basetable.Sources](ctx, t, sourcesTerm)
}

func (t *table) SetSources(ctx context.Context, s basetable.Sources) error {
	return commitTerm(ctx, t, sourcesTerm, s)
}
