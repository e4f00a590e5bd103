package estimate

import (
	"fmt"
	"math"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/span"
	"github.com/stratad/stratad/reservoir"
)

// spansOf bounds an expression in each cell, among the rows that pass the filter.
func (q *Query) spansOf(e *ast.Expr) span.Spans {
	return span.Of(e, len(q.view.Cells), func(part *ast.Expr) (span.Spans, bool) {
		if part.Kind == ast.Column {
			return q.columnSpans(part.Name), true
		}
		if part.Kind == ast.Joined {
			return q.joinedSpans(part), true
		}
		// A measure was computed in UTC.
		bandOf, banded := q.view.BandOf(part)
		if !banded || q.Zoned {
			return span.Spans{}, false
		}
		each := make([]span.Span, len(q.view.Cells))
		for cell := range each {
			band := bandOf(cell)
			each[cell] = span.Span{Low: band.Low, High: band.High, Null: band.Low > band.High}
		}
		return span.Spans{Each: each}, true
	})
}

func (q *Query) columnType(name string) row.Type {
	schema := q.view.Definition.Schema
	return schema[schema.Index(name)].Type
}

// columnSpans reads a column's from the totals.
func (q *Query) columnSpans(name string) span.Spans {
	if known, ok := q.byColumn[name]; ok {
		return known
	}
	typ := q.columnType(name)
	spans := span.Spans{Each: make([]span.Span, len(q.view.Cells)), Time: typ.Temporal()}
	counts := q.view.Total(name, row.StatCount)
	var least, most []float64
	if typ.Keeps(row.StatMin) {
		least, most = ends(q.view.Total(name, row.StatMin)), ends(q.view.Total(name, row.StatMax))
	}
	allowed := q.allowed(name, typ)
	for cell, count := range row.Values[int64](&counts) {
		s := span.Unknown
		switch {
		case count == 0:
			s = span.Empty
		case least != nil:
			s = span.Between(least[cell], most[cell], false)
		case typ.Kind == row.Bool:
			s = span.Span{High: 1}
		}
		s.Null = allowed.Null && count < q.view.Cells[cell].Rows
		if s.Finite() {
			s.Low, s.High = max(s.Low, allowed.Low), min(s.High, allowed.High)
		}
		if !s.HasValues() {
			s.Low, s.High = span.Empty.Low, span.Empty.High
		}
		spans.Each[cell] = s
	}
	q.byColumn[name] = spans
	return spans
}

const microsPerDay = 86400e6

// ends returns minimums or maximums as package span takes them.
func ends(c row.Column) []float64 {
	if !c.Type.Temporal() {
		return c.Floats()
	}
	// Past some 280 years from 1970 a double loses microseconds. The infinite times lie there too.
	const farthest = 1 << 53
	micros := make([]float64, c.Len())
	for i := range micros {
		micros[i] = float64(c.Int64(i))
		if c.Type.Kind == row.Date {
			micros[i] *= microsPerDay
		}
		if math.Abs(micros[i]) >= farthest {
			micros[i] = math.NaN()
		}
	}
	return micros
}

// allowed returns the values of a column that the filter's plain comparisons let through.
func (q *Query) allowed(name string, typ row.Type) span.Span {
	s := span.Unknown
	for _, part := range q.block.Filter.Conjuncts() {
		if len(part.Args) == 0 || !part.Args[0].Is(ast.Column, name) {
			continue
		}
		if part.Is(ast.Postfix, "IS NOT NULL") || part.Kind == ast.In {
			s.Null = false
		}
		if !part.Is(ast.Infix, "<", "<=", "=", "<>", ">=", ">") {
			continue
		}
		s.Null = false
		limit, err := strconv.ParseFloat(part.Args[1].Name, 64)
		if part.Args[1].Kind != ast.Number || err != nil || !typ.Numeric() {
			continue
		}
		if part.Is(ast.Infix, "<", "<=", "=") {
			s.High = min(s.High, limit)
		}
		if part.Is(ast.Infix, ">", ">=", "=") {
			s.Low = max(s.Low, limit)
		}
	}
	return s
}

// Unbounded returns an error if an aggregate's argument has no known range in any cell that is not kept whole.
// No sampled rows could then show what the others add up to.
func (q *Query) Unbounded() error {
	for _, a := range q.aggregates {
		spans := q.argumentSpans(a)
		open, known := false, false
		for cell, s := range spans {
			if a.verdicts[cell] != none && !q.view.Cells[cell].Whole() && !a.byTotals(reservoir.CellID(cell)) {
				open, known = true, known || s.Finite()
			}
		}
		if open && !known {
			return fmt.Errorf("a few rows that the sample lacks could decide %s, "+
				"since the range of %s is not known; add it to measures", a.call, a.call.Args[0])
		}
	}
	return nil
}

// argumentSpans returns them by cell, or nil for an aggregate that no one value can sway.
func (q *Query) argumentSpans(a *aggregate) []span.Span {
	if a.spans == nil && !a.counted && !a.call.Is(ast.Call, quantiles...) && !a.call.Is(ast.Call, extremes...) {
		a.spans = q.spansOf(a.call.Args[0]).Each
	}
	return a.spans
}
