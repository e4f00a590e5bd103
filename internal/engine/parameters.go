package engine

import (
	"context"

	duck "github.com/duckdb/duckdb-go-bindings"
)

// namedTypes spells the types that a parameter can have and no column can hold.
var namedTypes = map[duck.Type]string{duck.TypeInterval: "INTERVAL", duck.TypeUUID: "UUID"}

// Parameters binds a SELECT that has parameters such as $name, and returns the type that each one's
// place asks for. That is zero where the place leaves it open.
func (db *DB) Parameters(ctx context.Context, sql string) (map[string]Output, error) {
	types := map[string]Output{}
	return types, db.With(func(c *Conn) error {
		return c.prepared(ctx, sql, func(statement duck.PreparedStatement) error {
			for i := range duck.NParams(statement) {
				types[duck.ParameterName(statement, i+1)] = Output{
					Type: takeType(duck.ParamLogicalType(statement, i+1)), SQLType: namedTypes[duck.ParamType(statement, i+1)],
				}
			}
			return nil
		})
	})
}
