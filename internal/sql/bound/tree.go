// Package bound reads a query as DuckDB has bound it: every name is resolved to a position, macros are
// expanded, and every type and cast is written out. No other package resolves a column's name.
//
// The tree is made of operators, each of which yields a list of columns. An expression refers to the columns of its
// operator's input by index. A walk over the operators therefore needs only to keep, for each column, what it stands
// for: ClickHouse's translator keeps SQL, the planner keeps a Value, and WallCasts keeps whether it is a stored time.
//
// A Reader turns a bound expression into a Value, whose expression has one form for many spellings. With delay an
// INTEGER and date a TIMESTAMP:
//
//	written                               bound                                  read
//	delay > 15.5                          delay::DECIMAL > 15.5::DECIMAL         delay > 15.5
//	CAST(delay AS BIGINT) > 15            delay::BIGINT > 15::BIGINT             delay > 15
//	datetrunc('MONTH', date::TIMESTAMP)   datetrunc('MONTH', date)               date_trunc('month', date)
//
// The tree does not tell the casts that were written from those that the binder added. Keeping one is always right,
// so a cast is dropped only by a rule on types: the binder would put it back, or it cannot change the result.
//
// The binder folds constant arguments, now() among them, and leaves no trace of a macro's name. What must outlast it is
// written as a parameter: see Clock and Marked.
package bound

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/engine"
)

// Unavailable is the engine's reason for giving no tree.
type Unavailable string

func (u Unavailable) Error() string { return string(u) }

// Bind returns the tree of a SELECT, before any optimiser has seen it.
func Bind(ctx context.Context, db *engine.DB, sql string) (*Operator, error) {
	tree, err := db.Apply(ctx, "SELECT json_serialize_plan($1::VARCHAR, optimize := false, skip_null := true)", sql)
	if err != nil {
		return nil, err
	}
	return Decode(tree.Columns[0].Bytes(0))
}

// notFinite finds the numbers that JSON has no way to write, and the strings that they must not be sought in.
var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?(?i:nan|infinity)`)

// Decode reads the result of json_serialize_plan.
func Decode(text []byte) (*Operator, error) {
	if !json.Valid(text) {
		text = notFinite.ReplaceAllFunc(text, func(found []byte) []byte {
			if found[0] == '"' {
				return found
			}
			return strconv.AppendQuote(nil, string(found))
		})
	}
	var result struct {
		Message string `json:"error_message"`
		Plans   []*Operator
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return nil, fmt.Errorf("read the bound tree: %w", err)
	}
	if len(result.Plans) != 1 {
		return nil, Unavailable(result.Message)
	}
	result.Plans[0].normalize()
	return result.Plans[0], nil
}

// Operator is a step of a query. Its Type says which of the other fields it has.
type Operator struct {
	Type        string
	Children    []*Operator
	Expressions Expressions

	Names         []string
	ReturnedTypes []Type                   `json:"returned_types"`
	ReturnTypes   []Type                   `json:"return_types"`
	ColumnIndexes []struct{ Index uint64 } `json:"column_indexes"`
	Qname         QualifiedName
	FunctionData  struct{ Schema, Table string } `json:"function_data"`
	// A table function takes its arguments from Parameters, or else from the first columns of its child.
	Parameters      []*Constant
	NamedParameters []json.RawMessage `json:"named_parameters"`
	ArgumentTypes   []Type            `json:"input_table_types"`
	ProjectedInput  []int             `json:"projected_input"`
	Ordinality      string            `json:"source_ordinality"`
	// ValueTypes has a type for each column of VALUES, and ChunkTypes one for each of a reference to a CTE.
	ValueTypes []Type `json:"expr_types"`
	ChunkTypes []Type `json:"chunk_types"`

	Groups            []*Expression
	GroupingSets      [][]int                     `json:"grouping_sets"`
	GroupingFunctions [][]int                     `json:"grouping_functions"`
	DistinctType      string                      `json:"distinct_type"`
	DistinctTargets   []*Expression               `json:"distinct_targets"`
	DistinctOrder     struct{ Orders []Ordering } `json:"order_by"`

	Orders []Ordering
	Limit  Limit `json:"limit_val"`
	Offset Limit `json:"offset_val"`

	JoinType   string `json:"join_type"`
	Condition  *Expression
	Conditions []struct {
		Left, Right *Expression
		Comparison  string
	}
	// LeftKept and RightKept list the columns that a join passes on. An empty list stands for all.
	LeftKept  []int `json:"left_projection_map"`
	RightKept []int `json:"right_projection_map"`

	All           bool          `json:"setop_all"`
	RecursesAll   bool          `json:"union_all"`
	RecursionKeys []*Expression `json:"key_targets"`
	ColumnCount   int           `json:"column_count"`
	numbering
	TableIndex uint64 `json:"table_index"`
	CTEIndex   uint64 `json:"cte_index"`
	CTEName    string `json:"ctename"`
}

// Expressions are an operator's own. Those of VALUES come row after row.
type Expressions []*Expression

// UnmarshalJSON also takes a list for each row.
func (x *Expressions) UnmarshalJSON(text []byte) error {
	if len(text) < 2 || text[1] != '[' {
		return json.Unmarshal(text, (*[]*Expression)(x))
	}
	var rows [][]*Expression
	if err := json.Unmarshal(text, &rows); err != nil {
		return err
	}
	*x = slices.Concat(rows...)
	return nil
}

// Limit is a LIMIT or an OFFSET.
type Limit struct {
	Type  string
	Value uint64 `json:"constant_integer"`
}

// Ordering is a sort key.
type Ordering struct {
	Type       string
	NullOrder  string `json:"null_order"`
	Expression *Expression
}

// QualifiedName is a function's.
type QualifiedName struct{ Path []string }

// Last returns the name without its schema, in lower case.
func (n QualifiedName) Last() string {
	if n.Path == nil {
		return ""
	}
	return strings.ToLower(n.Path[len(n.Path)-1])
}

// Location is where the parser placed an expression in the text. An added cast has that of its operand.
type Location struct {
	Offset uint64 `json:"query_location"`
	Length uint64 `json:"query_location_length"`
}

// Expression is a bound expression. Its Class and Type say which of the other fields it has.
type Expression struct {
	Location
	Class      string `json:"expression_class"`
	Type       string
	ReturnType Type `json:"return_type"`
	Children   []*Expression
	Index      int
	Value      *Constant
	Identifier string
	Qname      QualifiedName

	// Body and ParameterCount are a lambda's.
	Body           *Expression `json:"lambda_expr"`
	ParameterCount int         `json:"parameter_count"`

	NamedArguments    []string `json:"named_arguments"`
	OriginalArguments []Type   `json:"original_arguments"`
	FunctionData      struct {
		TryCast   bool `json:"try_cast"`
		Quantiles []Constant
		Desc      bool
	} `json:"function_data"`

	Checks []struct {
		When *Expression `json:"when_expr"`
		Then *Expression `json:"then_expr"`
	} `json:"case_checks"`
	Else *Expression `json:"else_expr"`

	AggregateType string `json:"aggregate_type"`
	StateExport   string `json:"state_export"`
	Filter        *Expression
	OrderBys      *struct{ Orders []Ordering } `json:"order_bys"`

	Partitions  []*Expression
	Orders      []Ordering
	ArgOrders   []Ordering `json:"arg_orders"`
	Start, End  string
	StartExpr   *Expression `json:"start_expr"`
	EndExpr     *Expression `json:"end_expr"`
	Exclude     string      `json:"exclude_clause"`
	IgnoreNulls bool        `json:"ignore_nulls"`
	Distinct    bool

	// These are what the engine writes in some places for Index, Filter and Children. Decode fills those in.
	Binding      *binding
	WindowFilter *Expression `json:"filters"`
	Child        *Expression
}

// Operands returns the expressions that e takes its value from. Those of a CASE are WHEN and THEN in turn, then ELSE.
func (e *Expression) Operands() []*Expression {
	if e.Else == nil {
		return e.Children
	}
	var operands []*Expression
	for _, check := range e.Checks {
		operands = append(operands, check.When, check.Then)
	}
	return append(operands, e.Else)
}
