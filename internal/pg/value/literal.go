package value

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/sql/ast"
)

// casts names the engine's type for each one whose literal is a cast of a string.
var casts = map[OID]string{
	pgtype.BoolOID: "BOOLEAN", pgtype.DateOID: "DATE", pgtype.TimeOID: "TIME", pgtype.TimestampOID: "TIMESTAMP",
	pgtype.TimestamptzOID: "TIMESTAMPTZ", pgtype.IntervalOID: "INTERVAL", pgtype.UUIDOID: "UUID",
}

var (
	decimalText = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`)
	// timeOffset finds what PostgreSQL ignores in a value of a type that has no zone. JDBC always sends it.
	timeOffset = regexp.MustCompile(`(\d\d:\d\d(?::\d\d(?:\.\d+)?)?|^\d{4}-\d\d-\d\d ) ?(?:Z|[-+]\d\d(?::?\d\d){0,2})$`)
)

// Literal returns SQL for a parameter's value, which is nil for NULL. Numbers and strings
// are bare, as a person would write them, so that the planner takes them as it takes those.
func (c *Codec) Literal(oid OID, format int16, value []byte) (string, error) {
	if value == nil {
		return "NULL", nil
	}
	if c.IsArray(oid) {
		items, err := c.Elements(oid, format, value)
		return "[" + strings.Join(items, ", ") + "]", err
	}
	if oid == pgtype.ByteaOID {
		var blob []byte
		err := c.types.Scan(oid, format, value, &blob)
		return fmt.Sprintf("from_hex('%x')", blob), err
	}
	text, err := c.text(oid, format, value)
	if err != nil {
		return "", err
	}
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		return signed(strconv.FormatInt(n, 10)), err
	case pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		return number(oid, strings.TrimSpace(text))
	case pgtype.DateOID, pgtype.TimeOID, pgtype.TimestampOID:
		text = strings.TrimSpace(timeOffset.ReplaceAllString(text, "$1"))
	}
	if name := casts[oid]; name != "" {
		return "CAST(" + ast.Text(strings.Replace(text, " BC", " (BC)", 1)) + " AS " + name + ")", nil
	}
	return ast.Text(text), nil
}

func number(oid OID, text string) (string, error) {
	if oid == pgtype.NumericOID && decimalText.MatchString(text) {
		if !strings.ContainsAny(text, ".eE") {
			text += "." // or it would be divided as an integer
		}
		return signed(text), nil
	}
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return fmt.Sprintf("CAST('%v' AS DOUBLE)", strings.TrimPrefix(fmt.Sprint(v), "+")), err
	case oid == pgtype.Float4OID:
		v = float64(float32(v))
	}
	// With an exponent it is a DOUBLE, and not a DECIMAL.
	return signed(strconv.FormatFloat(v, 'e', -1, 64)), err
}

// signed keeps a sign from joining an operator before it, or yielding to a cast after it.
func signed(number string) string {
	if number = strings.TrimPrefix(number, "+"); number[0] == '-' {
		return "(" + number + ")"
	}
	return number
}

func (c *Codec) text(oid OID, format int16, value []byte) (string, error) {
	if format == pgtype.BinaryFormatCode && oid != pgtype.JSONOID {
		t, known := c.types.TypeForOID(oid)
		if !known {
			return "", fmt.Errorf("type %d cannot be sent in binary; send it as text", oid)
		}
		decoded, err := t.Codec.DecodeValue(c.types, oid, format, value)
		if err == nil {
			value, err = c.types.Encode(oid, pgtype.TextFormatCode, decoded, []byte{})
		}
		if err != nil {
			return "", err
		}
	}
	if strings.Contains(string(value), "\x00") {
		return "", errors.New("text cannot hold a NUL byte")
	}
	return string(value), nil
}

// IsArray reports whether a type is an array.
func (c *Codec) IsArray(oid OID) bool { return c.element(oid) != 0 }

func (c *Codec) element(oid OID) OID {
	if t, ok := c.types.TypeForOID(oid); ok {
		if array, ok := t.Codec.(*pgtype.ArrayCodec); ok {
			return array.ElementType.OID
		}
	}
	return 0
}

// arraySpace finds the blanks around an array's elements, which PostgreSQL drops and pgtype would keep.
var arraySpace = regexp.MustCompile(`(?s)("(?:\\.|[^"\\])*"|\\.)|\s*([{},])\s*`)

// Elements returns a literal for each element of an array.
func (c *Codec) Elements(oid OID, format int16, value []byte) (literals []string, err error) {
	// Read as an array of the type whose codec leaves this format's bytes alone.
	carrier := OID(pgtype.TextArrayOID)
	if format == pgtype.BinaryFormatCode {
		carrier = pgtype.ByteaArrayOID
	} else {
		value = arraySpace.ReplaceAll(value, []byte("$1$2"))
	}
	var elements [][]byte
	if err := c.types.Scan(carrier, format, value, &elements); err != nil {
		return nil, err
	}
	literals = make([]string, len(elements))
	for i, element := range elements {
		if literals[i], err = c.Literal(c.element(oid), format, element); err != nil {
			return nil, err
		}
	}
	return literals, nil
}

// examples holds a value of each type that suits the functions which look at a constant
// argument when they are bound, such as date_trunc, round and quantile_cont.
var examples = map[OID]string{
	pgtype.Int2OID: "1", pgtype.Int4OID: "1", pgtype.OIDOID: "1", pgtype.Int8OID: "CAST(1 AS BIGINT)", pgtype.NumericOID: "0.5",
	pgtype.Float4OID: "5e-1", pgtype.Float8OID: "5e-1", pgtype.BoolOID: "true", pgtype.ByteaOID: "from_hex('00')",
	pgtype.DateOID: "DATE '2000-01-01'", pgtype.TimeOID: "TIME '00:00:00'", pgtype.TimestampOID: "TIMESTAMP '2000-01-01'",
	pgtype.TimestamptzOID: "TIMESTAMPTZ '2000-01-01'", pgtype.IntervalOID: "INTERVAL '1 day'", pgtype.UUIDOID: "CAST(NULL AS UUID)",
}

// Example returns a literal that stands for any value of a type, so that a statement can be described.
func (c *Codec) Example(oid OID) string {
	if c.IsArray(oid) {
		return "[" + c.Example(c.element(oid)) + "]"
	}
	if example := examples[oid]; example != "" {
		return example
	}
	return "'day'"
}
