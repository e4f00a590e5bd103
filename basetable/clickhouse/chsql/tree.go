package chsql

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// The bound tree, as far as we read it from json_serialize_plan.

// notFinite finds the numbers that JSON has no way to write, and the strings that they must not be sought in.
var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?(?i:nan|infinity)`)

func readTree(text []byte) (*operator, error) {
	if !json.Valid(text) {
		text = notFinite.ReplaceAllFunc(text, func(found []byte) []byte {
			if found[0] == '"' {
				return found
			}
			return strconv.AppendQuote(nil, string(found))
		})
	}
	var bound struct {
		Message string `json:"error_message"`
		Plans   []*operator
	}
	err := json.Unmarshal(text, &bound)
	switch shape, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case shape != nil && shape.Value == "array" && strings.HasSuffix(strings.ToLower(shape.Field), "expressions"): // a list for each row
		return nil, refusal("VALUES")
	case err != nil:
		return nil, fmt.Errorf("read the bound tree: %w", err)
	case len(bound.Plans) != 1:
		return nil, refusal("this query (" + bound.Message + ")")
	}
	return bound.Plans[0], nil
}

type operator struct {
	Type        string
	Children    []*operator
	Expressions []*expression

	Names         []string
	ReturnedTypes []sqlType                `json:"returned_types"`
	ReturnTypes   []sqlType                `json:"return_types"`
	ColumnIndexes []struct{ Index uint64 } `json:"column_indexes"`
	Qname         qualifiedName
	FunctionData  struct{ Table string } `json:"function_data"`

	Groups            []*expression
	GroupingSets      [][]int           `json:"grouping_sets"`
	GroupingFunctions []json.RawMessage `json:"grouping_functions"`
	DistinctType      string            `json:"distinct_type"`
	DistinctTargets   []json.RawMessage `json:"distinct_targets"`

	Orders []ordering
	Limit  bound `json:"limit_val"`
	Offset bound `json:"offset_val"`

	JoinType   string `json:"join_type"`
	Condition  *expression
	Conditions []struct {
		Left, Right *expression
		Comparison  string
	}

	All        bool   `json:"setop_all"`
	TableIndex uint64 `json:"table_index"`
	CTEIndex   uint64 `json:"cte_index"`
}

type bound struct {
	Type  string
	Value uint64 `json:"constant_integer"`
}

type ordering struct {
	Type       string
	NullOrder  string `json:"null_order"`
	Expression *expression
}

type qualifiedName struct{ Path []string }

func (n qualifiedName) last() string {
	if n.Path == nil {
		return ""
	}
	return strings.ToLower(n.Path[len(n.Path)-1])
}

type expression struct {
	Class      string `json:"expression_class"`
	Type       string
	ReturnType sqlType `json:"return_type"`
	Children   []*expression
	Index      int
	Value      *constant
	Qname      qualifiedName

	FunctionData struct {
		TryCast   bool `json:"try_cast"`
		Quantiles []constant
		Desc      bool
	} `json:"function_data"`

	Checks []struct {
		When *expression `json:"when_expr"`
		Then *expression `json:"then_expr"`
	} `json:"case_checks"`
	Else *expression `json:"else_expr"`

	AggregateType string `json:"aggregate_type"`
	Filter        *expression
	OrderBys      json.RawMessage `json:"order_bys"`

	Partitions  []*expression
	Orders      []ordering
	ArgOrders   []ordering `json:"arg_orders"`
	Start, End  string
	StartExpr   *expression `json:"start_expr"`
	EndExpr     *expression `json:"end_expr"`
	Exclude     string      `json:"exclude_clause"`
	IgnoreNulls bool        `json:"ignore_nulls"`
	Distinct    bool
}

type sqlType struct {
	ID   string
	Info struct {
		Width, Scale uint8
		Collation    string
		Fields       []struct{ First string } `json:"child_types"`
	} `json:"type_info"`
}

// row returns a type whose kind is Invalid if no column can hold the values.
func (t sqlType) row() row.Type {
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

type constant struct {
	Type   sqlType
	IsNull bool `json:"is_null"`
	Value  json.RawMessage
}

// UnmarshalJSON also takes a bare number, which is how approx_quantile's share is written.
func (c *constant) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		c.Type.ID, c.Value = "DOUBLE", slices.Clone(text)
		return nil
	}
	type fields constant
	return json.Unmarshal(text, (*fields)(c))
}

// digits returns a number as it was written, or a decimal's unscaled digits.
func (c *constant) digits() string {
	var wide struct {
		Upper int64
		Lower uint64
	}
	if json.Unmarshal(c.Value, &wide) == nil {
		return row.Int128{Hi: wide.Upper, Lo: wide.Lower}.Big().String()
	}
	return strings.Trim(string(c.Value), `"`)
}

func (c *constant) text() (text string, ok bool) {
	ok = c != nil && !c.IsNull && c.Type.ID == "VARCHAR" && json.Unmarshal(c.Value, &text) == nil
	return text, ok
}

func (c *constant) integer() (int64, bool) {
	if c == nil || c.IsNull || !c.Type.row().Integer() {
		return 0, false
	}
	n, err := strconv.ParseInt(c.digits(), 10, 64)
	return n, err == nil
}

type interval struct{ Months, Days, Micros int64 }

func (c *constant) interval() (i interval, ok bool) {
	ok = c != nil && !c.IsNull && c.Type.ID == "INTERVAL" && json.Unmarshal(c.Value, &i) == nil
	return i, ok
}
