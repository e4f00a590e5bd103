package bound

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

func number(text string) *ast.Expr { return &ast.Expr{Kind: ast.Number, Name: text} }

func quoted(text string) Value {
	return Value{Expr: &ast.Expr{Kind: ast.String, Name: text}, Type: row.String.Type()}
}

// literal writes a constant so that the engine reads it back with the same value and type.
func literal(c *Constant) Value {
	typ := c.Type.Row()
	switch {
	case c.IsNull && c.Type.ID == "NULL":
		return Value{Expr: ast.Null}
	case c.IsNull:
		return castTo(Value{Expr: ast.Null}, c.Type)
	case typ.Kind == row.Bool:
		return Value{Expr: &ast.Expr{Kind: ast.Keyword, Name: c.Digits()}, Type: typ}
	case typ.Integer():
		return integerLiteral(c)
	case typ.Kind == row.Decimal:
		return decimalLiteral(c)
	case typ.Float():
		return floatLiteral(c)
	case typ.Temporal(), typ.Kind == row.TimestampTZ:
		return timeLiteral(c)
	case c.Type.ID == "LIST" && c.Type.Info.Element != nil:
		return listLiteral(c)
	}
	if text, ok := c.Text(); ok {
		return castTo(quoted(text), c.Type)
	}
	if length, ok := c.Interval(); ok {
		return castTo(quoted(length.String()), c.Type)
	}
	return unknown("a constant of type " + c.Type.ID)
}

func integerLiteral(c *Constant) Value {
	n, ok := c.Integer()
	switch {
	case !ok || n == math.MinInt64 || n == math.MinInt32:
		return castTo(quoted(c.Digits()), c.Type)
	case n == int64(int32(n)):
		return castTo(Value{Expr: number(c.Digits()), Type: row.Int32.Type()}, c.Type)
	}
	return castTo(Value{Expr: number(c.Digits()), Type: row.Int64.Type()}, c.Type)
}

func decimalLiteral(c *Constant) Value {
	digits, negative := strings.CutPrefix(c.Digits(), "-")
	scale := int(c.Type.Info.Scale)
	// A literal's type counts its digits, a leading zero among them.
	width := max(len(digits), min(scale+1, int(c.Type.Info.Width)))
	digits = strings.Repeat("0", width-len(digits)) + digits
	text := digits[:width-scale] + "." + digits[width-scale:]
	if negative {
		text = "-" + text
	}
	if scale == 0 {
		return castTo(quoted(strings.TrimSuffix(text, ".")), c.Type)
	}
	written := row.Type{Kind: row.Decimal, Precision: uint8(width), Scale: uint8(scale)}
	return castTo(Value{Expr: number(text), Type: written}, c.Type)
}

func floatLiteral(c *Constant) Value {
	f, err := strconv.ParseFloat(c.Digits(), 64)
	if err != nil || math.IsNaN(f) {
		return unknown("a constant that is not a number") // the tree has lost its sign
	}
	if math.IsInf(f, 0) || (f == 0 && math.Signbit(f)) {
		return castTo(quoted(c.Digits()), c.Type)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent) // as FormatFloat wrote it
	return castTo(Value{Expr: number(fmt.Sprint(mantissa, "e", power)), Type: row.Float64.Type()}, c.Type)
}

// InstantLayout writes a time in UTC so that it names the same instant in any zone.
const InstantLayout = "2006-01-02 15:04:05.999999+00"

func timeLiteral(c *Constant) Value {
	n, err := strconv.ParseInt(c.Digits(), 10, 64)
	t, layout := time.UnixMicro(n).UTC(), InstantLayout
	switch c.Type.Row().Kind {
	case row.Date:
		t, layout = time.Unix(n*86400, 0).UTC(), time.DateOnly
	case row.Timestamp:
		layout = strings.TrimSuffix(layout, "+00")
	}
	if err != nil || t.Year() < 1 || t.Year() > 9999 {
		return unknown("a time outside the years 1 to 9999")
	}
	return castTo(quoted(t.Format(layout)), c.Type)
}

func listLiteral(c *Constant) Value {
	var list struct{ Children []*Constant }
	if json.Unmarshal(c.Value, &list) != nil || len(list.Children) == 0 {
		return unknown("an empty list")
	}
	call := ast.Fn("list_value")
	for _, element := range list.Children {
		element.Type = *c.Type.Info.Element
		call.Args = append(call.Args, literal(element).Expr)
	}
	return Value{Expr: call}
}

// String writes the interval in its largest whole units, as "90 minutes".
func (i Interval) String() string {
	var parts []string
	add := func(count int64, unit string) {
		switch count {
		case 0:
		case 1:
			parts = append(parts, "1 "+unit)
		default:
			parts = append(parts, fmt.Sprint(count, " ", unit, "s"))
		}
	}
	add(i.Months, "month")
	add(i.Days, "day")
	switch {
	case i.Micros%3600e6 == 0:
		add(i.Micros/3600e6, "hour")
	case i.Micros%60e6 == 0:
		add(i.Micros/60e6, "minute")
	case i.Micros%1e6 == 0:
		add(i.Micros/1e6, "second")
	default:
		add(i.Micros, "microsecond")
	}
	return cmp.Or(strings.Join(parts, " "), "0 seconds")
}
