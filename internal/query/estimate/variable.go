package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/span"
)

// variable is a part of a key, and all the values that it can take.
type variable struct {
	expr   *ast.Expr
	values row.Column
	// ordered is true for a column of integers or times.
	ordered bool
	// For a time, each of the first so many values stands for a step of so many seconds, which ends has the
	// last moment of.
	steps int
	step  int64
	ends  row.Column
}

// mostValues is the most that one variable may have.
const mostValues = 1 << 13

// variableFor returns nil unless an expression's values are few and known.
func (l *lister) variableFor(e *ast.Expr) *variable {
	typ, ok := l.typeOf(e)
	if !ok {
		return nil
	}
	if v := l.named(e, typ); v != nil {
		return v
	}
	if v := l.joined(e); v != nil {
		return v
	}
	s := l.extent(e)
	rounded := typ.Numeric() && e.Is(ast.Call, "floor", "ceil", "round", "trunc") && len(e.Args) == 1
	var v *variable
	switch {
	case typ.Kind == row.Bool:
		v = &variable{values: row.Of(typ, []bool{false, true})}
	case !s.Finite():
	case typ.Temporal() && e.Kind == ast.Column:
		v = l.timeSteps(e, typ, s)
	case typ.Integer() || rounded:
		v = wholeNumbers(typ, s)
	}
	if v == nil {
		return l.listedElsewhere(e, typ)
	}
	v.values = withBothSigns(v.values)
	v.expr, v.ordered = e, e.Kind == ast.Column && typ.Kind != row.Bool
	if s.Null {
		v.values.AppendNull()
	}
	if s.Null && v.step > 0 {
		v.ends.AppendNull()
	}
	return v
}

func (l *lister) typeOf(e *ast.Expr) (row.Type, bool) {
	if e.Kind == ast.Column {
		return l.columnType(e.Name), true
	}
	none, err := l.evaluator.Select(eval.Of(row.NewBatch(l.view.Definition.Schema)), nil, []*ast.Expr{e})
	if err != nil {
		return row.Type{}, false
	}
	return none.Columns[0].Type, true
}

// extent returns an expression's span over all the cells that the list is for.
func (l *lister) extent(e *ast.Expr) span.Span {
	whole := span.Empty
	for cell, s := range l.spansOf(e).Each {
		if l.matches[cell] != none && (l.withWhole || !l.view.Cells[cell].Whole()) {
			whole = whole.Union(s)
		}
	}
	return whole
}

func wholeNumbers(typ row.Type, s span.Span) *variable {
	v := &variable{values: row.Column{Type: typ}}
	if !s.HasValues() {
		return v
	}
	unit := math.Pow10(int(typ.Scale))
	if s.High-s.Low >= mostValues || max(-s.Low, s.High)*unit >= 1<<53 || typ.Kind == row.Float32 {
		return nil
	}
	for n := math.Ceil(s.Low); n <= s.High; n++ {
		if typ.Float() {
			row.Append(&v.values, n)
		} else {
			v.values.AppendInt(row.Wide(int64(n * unit)))
		}
	}
	return v
}

// timeSteps cuts a time's range into steps within which no key changes.
func (l *lister) timeSteps(column *ast.Expr, typ row.Type, s span.Span) *variable {
	v := &variable{values: row.Column{Type: typ}, ends: row.Column{Type: typ}}
	length, unit := microsPerDay, microsPerDay
	if typ.Kind == row.Timestamp {
		seconds, ok := l.QCS.Step(ast.Fn("", l.keys...), column.Name)
		if !ok {
			return nil
		}
		length, unit = float64(seconds)*1e6, 1
	}
	if (s.High-s.Low)/length >= mostValues {
		return nil
	}
	v.step = int64(length / 1e6)
	for start := math.Floor(s.Low/length) * length; s.HasValues() && start <= s.High; start += length {
		v.values.AppendInt(row.Wide(int64(start / unit)))
		v.ends.AppendInt(row.Wide(int64((start+length)/unit) - 1))
		v.steps++
	}
	return v
}

// branches is the variable of a CASE that gives only constants, or nil for any other expression.
func (l *lister) branches(e *ast.Expr) *variable {
	if e.Kind != ast.Case {
		return nil
	}
	results := []*ast.Expr{e.Args[len(e.Args)-1]}
	for i := 1; i < len(e.Args); i += 2 {
		results = append(results, e.Args[i])
	}
	if ast.Fn("", results...).Columns() != nil {
		return nil
	}
	typ, ok := l.typeOf(e)
	if !ok {
		return nil
	}
	v := l.ofConstants(e, typ, results)
	// An ELSE that was left out is most often never reached, which only the conditions' parts can show.
	if v != nil && v.values.Nulls != nil {
		before := len(l.variables)
		covered := !slices.ContainsFunc(e.Args, func(arg *ast.Expr) bool { return !l.cover(arg) }) && l.combine() != nil
		l.variables = l.variables[:before]
		if covered {
			return nil
		}
	}
	return v
}

// named is the variable of an expression whose values the filter names, with = or IN.
func (l *lister) named(e *ast.Expr, typ row.Type) *variable {
	for _, part := range l.block.Filter.Conjuncts() {
		names := (part.Kind == ast.In || part.Is(ast.Infix, "=")) && part.Args[0].Equal(e)
		// Only a literal of the same kind is equal to no other value than its own.
		if names && !slices.ContainsFunc(part.Args[1:], func(value *ast.Expr) bool {
			return (value.Kind != ast.String || typ.Kind != row.String) && (value.Kind != ast.Number || !typ.Integer())
		}) {
			return l.ofConstants(e, typ, part.Args[1:])
		}
	}
	return nil
}

func (l *lister) ofConstants(e *ast.Expr, typ row.Type, constants []*ast.Expr) *variable {
	items := make([]*ast.Expr, len(constants))
	for i, constant := range constants {
		items[i] = ast.CastTo(constant, typ.String())
	}
	oneRow := &row.Batch{}
	oneRow.Add("#row", row.Of(row.Bool.Type(), []bool{true}))
	values, err := l.evaluator.Select(eval.Of(oneRow), nil, items)
	if err != nil {
		return nil
	}
	v := &variable{expr: e, values: row.Column{Type: typ}}
	for i := range values.Columns {
		v.values.AppendFrom(&values.Columns[i], 0)
	}
	return v
}

// listedElsewhere asks the table's other synopses.
func (l *lister) listedElsewhere(e *ast.Expr, typ row.Type) *variable {
	if l.List == nil {
		return nil
	}
	values := l.List(l.ctx, e)
	if values == nil || values.Type != typ {
		return nil
	}
	return &variable{expr: e, values: withBothSigns(*values)}
}

// withBothSigns adds the opposite of each zero and NaN. A list has one for both, and an expression can tell them apart.
func withBothSigns(values row.Column) row.Column {
	if !values.Type.Float() {
		return values
	}
	both := values.Take(row.Sequence(values.Len()))
	for i := range values.Len() {
		switch v := values.Float(i); {
		case values.IsNull(i) || math.Abs(v) > 0:
		case values.Type.Kind == row.Float32:
			row.Append(&both, float32(-v))
		default:
			row.Append(&both, -v)
		}
	}
	return both
}
