package compound

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// The operators that start a relation: parts, tables, table functions, CTEs and set operations.

// shape is the columns of a FROM item that come by position: the values, and then the ends of those with an interval.
type shape struct {
	sql       string
	types     []row.Type
	intervals []*interval
}

// open gives the columns of a shape names of their own.
func (w *writer) open(s shape) *relation {
	r := &relation{}
	var names, ends []string
	for i, typ := range s.types {
		name := w.name()
		names, r.columns = append(names, name), append(r.columns, bound.Value{Expr: ast.Col(name), Type: typ})
		if i < len(s.intervals) && s.intervals[i] != nil {
			ends, w.intervals[name] = append(ends, endNames(name)...), s.intervals[i].at(name)
		}
	}
	r.from = fmt.Sprintf("%s AS %s(%s)", s.sql, w.name(), strings.Join(append(names, ends...), ", "))
	return r
}

// stack returns the shape of relations that an operator such as UNION ALL puts one on another.
func (w *writer) stack(operator string, inputs ...*relation) shape {
	var s shape
	for i, column := range inputs[0].columns {
		var intervals []*interval
		for _, r := range inputs {
			intervals = append(intervals, w.intervals[r.columns[i].Expr.Name])
		}
		s.types, s.intervals = append(s.types, column.Type), append(s.intervals, merged(intervals...))
	}
	var selects []string
	for _, r := range inputs {
		w.refuseOrder(r)
		var items, ends []string
		for i, column := range r.columns {
			items = append(items, w.usable(column.Expr).SQL())
			if s.intervals[i] != nil {
				ends = append(ends, orPoint(w.intervals[column.Expr.Name], column.Expr).ends()...)
			}
		}
		selects = append(selects, "("+r.selecting(append(items, ends...)...)+")")
	}
	s.sql = "(" + strings.Join(selects, " "+operator+" ") + ")"
	return s
}

func (w *writer) combine(operator string, all bool, inputs []*relation) *relation {
	if operator != "UNION" || !all {
		w.exactColumns(inputs...)
	}
	if all {
		operator += " ALL"
	}
	return w.open(w.stack(operator, inputs...))
}

// answered returns the rows of each part, or nil if they have none.
func (w *writer) answered(parts ...*Part) (relations []*relation) {
	for i, rows := range w.sources.Parts(parts...) {
		p := parts[i]
		s := shape{sql: rows.SQL, types: p.Columns, intervals: make([]*interval, len(p.Columns))}
		for column, estimated := range rows.Estimated {
			if estimated {
				s.intervals[column] = &interval{parts: p.bit, gain: 1}
			}
		}
		relations = append(relations, w.open(s))
	}
	return relations
}

// reference writes a CTE when it is first read.
func (w *writer) reference(index uint64) *relation {
	if _, written := w.shapes[index]; !written {
		r := w.operator(w.ctes[index])
		if w.failure != "" {
			return nil
		}
		s, name := w.stack("", r), w.name()
		w.with, s.sql = append(w.with, name+" AS "+s.sql), name
		w.shapes[index] = s
	}
	return w.open(w.shapes[index])
}

func (w *writer) recursion(op *bound.Operator) *relation {
	start := w.operator(op.Children[0])
	if len(op.RecursionKeys) > 0 {
		w.fail("WITH RECURSIVE with USING KEY")
	}
	if w.failure != "" {
		return nil
	}
	own := shape{sql: w.name(), types: w.stack("", start).types}
	w.shapes[op.TableIndex] = own
	step := w.operator(op.Children[1])
	if w.failure != "" {
		return nil
	}
	w.exactColumns(start, step)
	operator := "UNION"
	if op.RecursesAll {
		operator = "UNION ALL"
	}
	w.with = append(w.with, own.sql+" AS "+w.stack(operator, start, step).sql)
	return w.open(own)
}

func (w *writer) get(op *bound.Operator, inputs []*relation) *relation {
	if op.FunctionData.Table == "" {
		return w.tableFunction(op, inputs)
	}
	r := &relation{}
	items := []string{"1 AS " + w.name()} // count(*) reads no column
	for _, c := range op.ColumnIndexes {
		column := rowID
		if c.Index < uint64(len(op.Names)) {
			var defined []string
			column, defined = w.column(ast.Ident(op.Names[c.Index]), op.ReturnedTypes[c.Index].Row(), nil)
			items = append(items, defined...)
		}
		r.columns = append(r.columns, column)
	}
	table := w.sources.Table([]string{op.FunctionData.Schema, op.FunctionData.Table})
	r.from = "(SELECT " + strings.Join(items, ", ") + " FROM " + table + ")"
	return r
}

// rowID stands for a column that the engine makes up. A statement that uses it cannot be written.
var rowID = bound.Value{Expr: &ast.Expr{Kind: ast.Parameter, Name: "rowid"}}

// tableFunction is for one that the parser's allow-list has passed.
func (w *writer) tableFunction(op *bound.Operator, inputs []*relation) *relation {
	if len(op.NamedParameters) > 0 || op.Ordinality != "WITHOUT_ORDINALITY" {
		w.fail("a table function with named arguments or WITH ORDINALITY")
	}
	var arguments []*ast.Expr
	for _, c := range op.Parameters {
		arguments = append(arguments, w.constant(c).Expr)
	}
	if inputs != nil {
		for _, column := range inputs[0].columns[:len(op.ArgumentTypes)] {
			arguments = append(arguments, w.exact(w.usable(column.Expr)))
		}
	}
	s := shape{sql: op.Qname.Last() + "(" + ast.List(arguments) + ")"}
	for _, t := range op.ReturnedTypes {
		s.types = append(s.types, t.Row())
	}
	all := w.open(s)
	r := &relation{from: all.from}
	for _, c := range op.ColumnIndexes {
		column := rowID
		if c.Index < uint64(len(all.columns)) {
			column = all.columns[c.Index]
		}
		r.columns = append(r.columns, column)
	}
	if inputs != nil {
		r.from = "(SELECT * FROM " + inputs[0].item() + ", " + all.from + ")"
	}
	for _, place := range op.ProjectedInput {
		r.columns = append(r.columns, inputs[0].columns[place])
	}
	return r
}

func (w *writer) empty(types []bound.Type) *relation {
	var nulls []bound.Value
	for _, t := range types {
		nulls = append(nulls, w.constant(&bound.Constant{Type: t, IsNull: true}))
	}
	return w.project(&relation{from: "(SELECT 1 AS " + w.name() + " WHERE false)"}, nulls)
}

func (w *writer) constant(c *bound.Constant) bound.Value {
	e := &bound.Expression{Class: "BOUND_CONSTANT", Value: c, ReturnType: c.Type}
	e.Offset = math.MaxUint64 // it has no place in the text
	return w.value(e, nil)
}

func (w *writer) rowsOfValues(op *bound.Operator) *relation {
	if op.Children[0].Type != "LOGICAL_DUMMY_SCAN" {
		w.fail("VALUES with a subquery")
		return nil
	}
	var rows []string
	for expressions := range slices.Chunk(op.Expressions, len(op.ValueTypes)) {
		var values []*ast.Expr
		for _, v := range w.valuesOf(expressions, nil) {
			values = append(values, v.Expr)
		}
		rows = append(rows, "("+ast.List(values)+")")
	}
	s := shape{sql: "(VALUES " + strings.Join(rows, ", ") + ")"}
	for _, t := range op.ValueTypes {
		s.types = append(s.types, t.Row())
	}
	return w.open(s)
}
