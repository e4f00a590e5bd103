package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// ErrUnsupportedType is returned for a result with a type that no column can hold. See Readable.
var ErrUnsupportedType = errors.New("unsupported type")

var duckTypes = map[row.Kind]duck.Type{
	row.Bool: duck.TypeBoolean, row.Int8: duck.TypeTinyInt, row.Int16: duck.TypeSmallInt, row.Int32: duck.TypeInteger,
	row.Int64: duck.TypeBigInt, row.HugeInt: duck.TypeHugeInt, row.Uint8: duck.TypeUTinyInt, row.Uint16: duck.TypeUSmallInt,
	row.Uint32: duck.TypeUInteger, row.Uint64: duck.TypeUBigInt, row.Float32: duck.TypeFloat, row.Float64: duck.TypeDouble,
	row.Date: duck.TypeDate, row.Time: duck.TypeTime, row.Timestamp: duck.TypeTimestamp, row.TimestampTZ: duck.TypeTimestampTZ,
	row.String: duck.TypeVarchar, row.Blob: duck.TypeBlob,
}

func logicalType(t row.Type) duck.LogicalType {
	if t.Kind == row.Decimal {
		return duck.CreateDecimalType(t.Precision, t.Scale)
	}
	return duck.CreateLogicalType(duckTypes[t.Kind])
}

// takeType frees logical and returns its row type, whose kind is Invalid if there is none.
func takeType(logical duck.LogicalType) row.Type {
	defer duck.DestroyLogicalType(&logical)
	id := duck.GetTypeId(logical)
	if id == duck.TypeDecimal {
		return row.Type{Kind: row.Decimal, Precision: duck.DecimalWidth(logical), Scale: duck.DecimalScale(logical)}
	}
	for kind, duckType := range duckTypes {
		if duckType == id {
			return kind.Type()
		}
	}
	return row.Type{}
}

func resultSchema(result *duck.Result) (row.Schema, error) {
	schema := make(row.Schema, duck.ColumnCount(result))
	for i := range schema {
		schema[i] = row.Field{Name: duck.ColumnName(result, duck.IdxT(i)), Type: takeType(duck.ColumnLogicalType(result, duck.IdxT(i)))}
		if schema[i].Type.Kind == row.Invalid {
			return nil, fmt.Errorf("column %s: %w", schema[i].Name, ErrUnsupportedType)
		}
	}
	return schema, nil
}

// Output is one column of a query's result.
type Output struct {
	Name string
	// SQLType is the type as DuckDB spells it.
	SQLType string
	// Type has kind Invalid where no column can hold the values.
	Type row.Type
	// Array asks that a list be sent as one of PostgreSQL's arrays, and not as JSON.
	Array bool
}

// Nested reports whether the column holds lists, structs or maps, which Readable turns into JSON.
func (o Output) Nested() bool {
	return strings.HasSuffix(o.SQLType, "]") || strings.HasPrefix(o.SQLType, "STRUCT") || strings.HasPrefix(o.SQLType, "MAP")
}

// Describe binds a SELECT without running it.
func (db *DB) Describe(ctx context.Context, sql string) ([]Output, error) {
	var outputs []Output
	unnamed := false
	err := db.With(func(c *Conn) error {
		return c.prepared(ctx, sql, func(statement duck.PreparedStatement) error {
			for i := range duck.PreparedStatementColumnCount(statement) {
				t := takeType(duck.PreparedStatementColumnLogicalType(statement, i))
				outputs = append(outputs, Output{Name: duck.PreparedStatementColumnName(statement, i), SQLType: t.String(), Type: t})
				unnamed = unnamed || t.Kind == row.Invalid
			}
			return nil
		})
	})
	if err != nil || !unnamed {
		return outputs, err
	}
	// The C API cannot spell a type.
	described, err := db.Query(ctx, "DESCRIBE "+sql)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		outputs[i].SQLType = described.Column("column_type").Text(i)
	}
	return outputs, nil
}

// Readable wraps a SELECT so that outputs which no column can hold come as text.
func Readable(sql string, outputs []Output) string {
	items, wrap := make([]string, len(outputs)), false
	for i, o := range outputs {
		format := "#%d"
		switch {
		case o.Nested():
			format, wrap = "CAST(to_json(#%d) AS VARCHAR)", true
		case o.Type.Kind == row.Invalid:
			format, wrap = "CAST(#%d AS VARCHAR)", true
		}
		items[i] = fmt.Sprintf(format, i+1)
	}
	if !wrap {
		return sql
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM (" + sql + "\n)"
}
