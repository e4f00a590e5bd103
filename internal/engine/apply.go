package engine

import (
	"context"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// Apply runs a statement whose one parameter is a text. Each connection keeps it prepared, which saves most
// of a short statement's time, so it must be one of a few that name no table.
func (db *DB) Apply(ctx context.Context, sql, text string) (result *row.Batch, err error) {
	err = db.With(func(c *Conn) error {
		end, err := c.begin(ctx)
		if err != nil {
			return err
		}
		defer end()
		statement, err := c.keptStatement(sql)
		if err == nil && duck.BindVarcharLength(statement, 1, text, duck.IdxT(len(text))) == duck.StateError {
			err = newError("Invalid Input Error: the statement is not valid UTF-8")
		}
		if err == nil {
			result, err = c.execute(ctx, statement, duck.ExecutePrepared, whole(ctx))
		}
		return failure(ctx, err)
	})
	return result, err
}

func (c *Conn) keptStatement(sql string) (duck.PreparedStatement, error) {
	statement, kept := c.kept[sql]
	if kept {
		return statement, nil
	}
	if duck.Prepare(c.handle, sql, &statement) == duck.StateError {
		defer duck.DestroyPrepare(&statement)
		return statement, newError(duck.PrepareError(statement))
	}
	c.kept[sql] = statement
	return statement, nil
}

func (c *Conn) disconnect() {
	for _, statement := range c.kept {
		duck.DestroyPrepare(&statement)
	}
	duck.Disconnect(&c.handle)
}
