// Package row holds typed column batches: the one form in which rows travel
// between the decoders, the SQL engine, the samples and the checkpoints.
package row

import (
	"fmt"
	"strings"
)

// Kind is a family of SQL types. Checkpoints store these numbers: add at the end.
type Kind uint8

// The kinds that a Column can hold. The engine turns any other type into text.
const (
	Invalid Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	HugeInt
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Decimal
	Date        // days since 1970
	Time        // microseconds since midnight
	Timestamp   // microseconds since 1970
	TimestampTZ // microseconds since 1970, UTC
	String
	Blob
)

var kinds = [...]struct {
	sql   string
	width int
}{
	Invalid: {"INVALID", 0}, Bool: {"BOOLEAN", 1},
	Int8: {"TINYINT", 1}, Int16: {"SMALLINT", 2}, Int32: {"INTEGER", 4}, Int64: {"BIGINT", 8}, HugeInt: {"HUGEINT", 16},
	Uint8: {"UTINYINT", 1}, Uint16: {"USMALLINT", 2}, Uint32: {"UINTEGER", 4}, Uint64: {"UBIGINT", 8},
	Float32: {"FLOAT", 4}, Float64: {"DOUBLE", 8}, Decimal: {"DECIMAL", 0},
	Date: {"DATE", 4}, Time: {"TIME", 8}, Timestamp: {"TIMESTAMP", 8}, TimestampTZ: {"TIMESTAMP WITH TIME ZONE", 8},
	String: {"VARCHAR", 0}, Blob: {"BLOB", 0},
}

// Type is an SQL type. Precision and Scale are for decimals only.
type Type struct {
	Kind             Kind
	Precision, Scale uint8
}

// Type returns the kind's only type; it does not suit Decimal.
func (k Kind) Type() Type { return Type{Kind: k} }

// String returns the type as SQL spells it.
func (t Type) String() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	}
	return kinds[t.Kind].sql
}

// Width returns the bytes of one value, as DuckDB lays it out, or 0 if that varies.
func (t Type) Width() int {
	switch {
	case t.Kind != Decimal:
		return kinds[t.Kind].width
	case t.Precision <= 4:
		return 2
	case t.Precision <= 9:
		return 4
	case t.Precision <= 18:
		return 8
	}
	return 16
}

// Integer reports whether t is a whole-number type.
func (t Type) Integer() bool { return t.Kind >= Int8 && t.Kind <= Uint64 }

// Float reports whether t is a floating-point type.
func (t Type) Float() bool { return t.Kind == Float32 || t.Kind == Float64 }

// Numeric reports whether t is an integer, floating-point or decimal type.
func (t Type) Numeric() bool { return t.Kind >= Int8 && t.Kind <= Decimal }

// Temporal reports whether t is a date or a timestamp without a zone.
func (t Type) Temporal() bool { return t.Kind == Date || t.Kind == Timestamp }

// SumType returns the type that SQL gives to a sum of numeric type t.
func (t Type) SumType() Type {
	switch {
	case t.Float():
		return Float64.Type()
	case t.Kind == Decimal:
		return Type{Kind: Decimal, Precision: 38, Scale: t.Scale}
	}
	return HugeInt.Type()
}

// Field is a named column.
type Field struct {
	Name string
	Type Type
}

// Schema lists a relation's columns.
type Schema []Field

// Index finds a column as SQL does, whatever the letter case, or returns -1.
func (s Schema) Index(name string) int {
	for i, f := range s {
		if strings.EqualFold(f.Name, name) {
			return i
		}
	}
	return -1
}

// Names returns the columns' names in order.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// With returns a copy of s followed by more columns.
func (s Schema) With(more ...Field) Schema {
	return append(s[:len(s):len(s)], more...)
}
