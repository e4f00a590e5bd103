package bound

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// Type is a type of the engine's.
type Type struct {
	ID   string
	Info struct {
		Width, Scale     uint8
		Collation, Alias string
		Fields           []struct{ First string } `json:"child_types"`
		Element          *Type                    `json:"child_type"`
	} `json:"type_info"`
}

// Row returns a type whose kind is Invalid if no column can hold the values.
func (t Type) Row() row.Type {
	if t.ID == "DECIMAL" {
		return row.Type{Kind: row.Decimal, Precision: t.Info.Width, Scale: t.Info.Scale}
	}
	for kind := row.Bool; kind <= row.Blob; kind++ {
		if kind != row.Time && kind.Type().String() == t.ID {
			return kind.Type()
		}
	}
	return row.Type{}
}

// sql returns the type as a cast names it, or "" if that takes more than we read of it.
func (t Type) sql() string {
	switch {
	case t.Info.Alias == "JSON":
		return "JSON"
	case t.Info.Alias != "":
		return ""
	case t.ID == "LIST" && t.Info.Element != nil && t.Info.Element.sql() != "":
		return t.Info.Element.sql() + "[]"
	case slices.Contains([]string{"TIME", "TIME WITH TIME ZONE", "INTERVAL", "UUID", "UHUGEINT", "BIT"}, t.ID):
		return t.ID
	case t.Row().Kind == row.Invalid:
		return ""
	}
	return t.Row().String()
}

// Constant is a literal, or what the binder has folded.
type Constant struct {
	Type   Type
	IsNull bool `json:"is_null"`
	Value  json.RawMessage
}

// UnmarshalJSON also takes a bare number, which is how approx_quantile's share is written.
func (c *Constant) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		c.Type.ID, c.Value = "DOUBLE", slices.Clone(text)
		return nil
	}
	type fields Constant
	return json.Unmarshal(text, (*fields)(c))
}

// Digits returns a number as it was written, or a decimal's unscaled digits.
func (c *Constant) Digits() string {
	var wide struct {
		Upper int64
		Lower uint64
	}
	if json.Unmarshal(c.Value, &wide) == nil {
		return row.Int128{Hi: wide.Upper, Lo: wide.Lower}.Big().String()
	}
	return strings.Trim(string(c.Value), `"`)
}

// Text returns the value of a string. Like Integer and Interval, it reports false for nil.
func (c *Constant) Text() (text string, ok bool) {
	ok = c != nil && !c.IsNull && c.Type.ID == "VARCHAR" && json.Unmarshal(c.Value, &text) == nil
	return text, ok
}

// Integer returns the value of an integer that fits.
func (c *Constant) Integer() (int64, bool) {
	if c == nil || c.IsNull || !c.Type.Row().Integer() {
		return 0, false
	}
	n, err := strconv.ParseInt(c.Digits(), 10, 64)
	return n, err == nil
}

// Interval is a length of time, in the engine's three parts.
type Interval struct{ Months, Days, Micros int64 }

// Interval returns the value of an interval.
func (c *Constant) Interval() (i Interval, ok bool) {
	ok = c != nil && !c.IsNull && c.Type.ID == "INTERVAL" && json.Unmarshal(c.Value, &i) == nil
	return i, ok
}
