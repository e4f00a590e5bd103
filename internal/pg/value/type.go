// Package value maps the engine's types and values to PostgreSQL's, in text and in binary.
package value

import (
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// OID is PostgreSQL's number for a type.
type OID = uint32

// Type is one of PostgreSQL's types.
type Type struct {
	OID, Array OID
	// Name is the catalog's, and SQLName the standard's.
	Name, SQLName string
	// Size is -1 where it varies.
	Size int16
}

// The SQLType of an output that only the catalog gives, and whose values come as text.
const (
	CharType = `"char"`
	OIDsType = "oid array"
)

// Types lists those that a result can have.
var Types = []Type{
	{pgtype.BoolOID, pgtype.BoolArrayOID, "bool", "boolean", 1},
	{pgtype.ByteaOID, pgtype.ByteaArrayOID, "bytea", "bytea", -1},
	{pgtype.Int2OID, pgtype.Int2ArrayOID, "int2", "smallint", 2},
	{pgtype.Int4OID, pgtype.Int4ArrayOID, "int4", "integer", 4},
	{pgtype.Int8OID, pgtype.Int8ArrayOID, "int8", "bigint", 8},
	{pgtype.Float4OID, pgtype.Float4ArrayOID, "float4", "real", 4},
	{pgtype.Float8OID, pgtype.Float8ArrayOID, "float8", "double precision", 8},
	{pgtype.NumericOID, pgtype.NumericArrayOID, "numeric", "numeric", -1},
	{pgtype.TextOID, pgtype.TextArrayOID, "text", "text", -1},
	{pgtype.DateOID, pgtype.DateArrayOID, "date", "date", 4},
	{pgtype.TimeOID, pgtype.TimeArrayOID, "time", "time without time zone", 8},
	{pgtype.TimestampOID, pgtype.TimestampArrayOID, "timestamp", "timestamp without time zone", 8},
	{pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, "timestamptz", "timestamp with time zone", 8},
	{pgtype.IntervalOID, pgtype.IntervalArrayOID, "interval", "interval", 16},
	{pgtype.UUIDOID, pgtype.UUIDArrayOID, "uuid", "uuid", 16},
	{pgtype.JSONOID, pgtype.JSONArrayOID, "json", "json", -1},
	{pgtype.QCharOID, pgtype.QCharArrayOID, "char", CharType, 1},
	{pgtype.OIDArrayOID, 0, "_oid", OIDsType, -1},
}

// Each kind goes to the narrowest type that holds all its values.
var kindOIDs = map[row.Kind]OID{
	row.Bool: pgtype.BoolOID, row.Int8: pgtype.Int2OID, row.Int16: pgtype.Int2OID, row.Int32: pgtype.Int4OID, row.Int64: pgtype.Int8OID,
	row.HugeInt: pgtype.NumericOID, row.Uint8: pgtype.Int2OID, row.Uint16: pgtype.Int4OID, row.Uint32: pgtype.Int8OID, row.Uint64: pgtype.NumericOID,
	row.Float32: pgtype.Float4OID, row.Float64: pgtype.Float8OID, row.Decimal: pgtype.NumericOID,
	row.Date: pgtype.DateOID, row.Time: pgtype.TimeOID, row.Timestamp: pgtype.TimestampOID, row.TimestampTZ: pgtype.TimestamptzOID,
	row.String: pgtype.TextOID, row.Blob: pgtype.ByteaOID,
}

// textOIDs is for the types whose values the engine hands over as text.
var textOIDs = map[string]OID{
	CharType: pgtype.QCharOID, OIDsType: pgtype.OIDArrayOID,
	"INTERVAL": pgtype.IntervalOID, "UUID": pgtype.UUIDOID, "UHUGEINT": pgtype.NumericOID,
	"JSON": pgtype.JSONOID,
}

// Of returns the type of a result's column.
func Of(o engine.Output) Type {
	if o.Array {
		if array, ok := arrayType(o.SQLType); ok {
			return array
		}
	}
	oid := OID(pgtype.TextOID)
	switch {
	case o.Type.Kind != row.Invalid:
		oid = kindOIDs[o.Type.Kind]
	case o.Nested():
		oid = pgtype.JSONOID
	case textOIDs[o.SQLType] != 0:
		oid = textOIDs[o.SQLType]
	}
	for _, t := range Types {
		if t.OID == oid {
			return t
		}
	}
	panic("a type is missing from Types")
}

// otherArrays is by the names of elements that Types does not give.
var otherArrays = map[string]OID{
	"int": pgtype.Int4ArrayOID, "float": pgtype.Float8ArrayOID, "decimal": pgtype.NumericArrayOID,
	"varchar": pgtype.VarcharArrayOID, "character varying": pgtype.VarcharArrayOID, "bpchar": pgtype.BPCharArrayOID,
	"name": pgtype.NameArrayOID, "oid": pgtype.OIDArrayOID,
}

// ArrayOf returns the type of an array of the type so named, or 0.
func ArrayOf(name string) OID {
	name = strings.ToLower(name)
	for _, t := range Types {
		if t.Name == name || t.SQLName == name {
			return t.Array
		}
	}
	return otherArrays[name]
}

// Named returns the standard's name for a type, or nothing if it is not among Types.
func Named(oid OID) string {
	for _, t := range Types {
		if t.OID == oid {
			return t.SQLName
		}
	}
	return ""
}

// Modifier returns a decimal's precision and scale as PostgreSQL packs them, and -1 for any other type.
func Modifier(t row.Type) int32 {
	if t.Kind != row.Decimal {
		return -1
	}
	return int32(t.Precision)<<16 | int32(t.Scale) + 4
}
