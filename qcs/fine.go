package qcs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Census is how a QCS divides a table.
type Census struct {
	Rows, Strata int64
	// Distinct counts the values of each expression.
	Distinct []int64
	// Spans has the time from each time column's first value to its last.
	Spans map[string]time.Duration
}

// Census counts the strata of a relation that has the table's columns.
func (s Set) Census(ctx context.Context, db *engine.DB, from string) (Census, error) {
	var keys []string
	items := []string{"count(*)", "1"}
	for i, f := range s.Keys() {
		keys = append(keys, ast.Ident(f.Name))
		// Hashed, so that NULL counts.
		items = append(items, "count(DISTINCT hash("+keys[i]+"))")
		items[1] = "count(DISTINCT hash(" + strings.Join(keys, ", ") + "))"
	}
	times := slices.DeleteFunc(slices.Clone(s.schema), func(f row.Field) bool { return !f.Type.Temporal() })
	for _, f := range times {
		items = append(items, fmt.Sprintf("coalesce(epoch(max(%[1]s)) - epoch(min(%[1]s)), 0)::DOUBLE",
			ast.Ident(f.Name)))
	}
	rows := fmt.Sprintf("(SELECT %s, 0::UBIGINT AS _priority FROM %s)", ast.Idents(s.schema.Names()), from)
	b, err := db.Query(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+s.Keyed(rows))
	if err != nil {
		return Census{}, err
	}
	c := Census{Rows: b.Columns[0].Int64(0), Strata: b.Columns[1].Int64(0), Spans: map[string]time.Duration{}}
	for i := range keys {
		c.Distinct = append(c.Distinct, b.Columns[2+i].Int64(0))
	}
	for i, f := range times {
		// A Duration ends at 292 years.
		c.Spans[f.Name] = time.Duration(min(b.Columns[2+len(keys)+i].Float(0), 9e9)) * time.Second
	}
	return c, nil
}

// TooFine reports whether the strata would leave a sample with the given budget under 5 rows for each.
// A table that is still kept whole can only be judged by its own rows: most must share their stratum.
func (c Census) TooFine(budget int64) bool {
	if budget >= c.Rows {
		return c.Strata >= 100 && 2*c.Strata > c.Rows
	}
	return c.Strata >= 100 && 5*c.Strata > budget
}

// coarseUnits are the buckets that Coarser offers, finest first.
var coarseUnits = []struct {
	name   string
	length time.Duration
}{{"hour", time.Hour}, {"day", 24 * time.Hour}, {"month", 730 * time.Hour}, {"year", 8766 * time.Hour}}

// Coarser returns a QCS whose strata would each get some 10 rows or more of the budget. While there are too many,
// the expression with most values is cut to wider buckets if it is a time, and otherwise left out.
func (s Set) Coarser(c Census, budget int64) []string {
	texts, distinct := s.Texts(), slices.Clone(c.Distinct)
	for len(texts) > 0 {
		strata := 1.0
		for _, n := range distinct {
			strata *= float64(n)
		}
		i := slices.Index(distinct, slices.Max(distinct))
		// Where the QCS is as counted, its own count is known to be too many.
		if distinct[i] <= 1 || (10*strata <= float64(budget) && !slices.Equal(distinct, c.Distinct)) {
			break
		}
		texts[i], distinct[i] = s.wider(s.keys[i].Expr, c, distinct[i])
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// wider returns the finest buckets of e's time column that have under half as many values, or else no expression.
func (s Set) wider(e *ast.Expr, c Census, values int64) (string, int64) {
	g, ok := s.grainGiven(e)
	if !ok {
		g, ok = s.on(e, units["second"])
	}
	for _, unit := range coarseUnits {
		if buckets := int64(c.Spans[g.column]/unit.length) + 1; ok && 2*buckets <= values {
			return fmt.Sprintf("date_trunc('%s', %s)", unit.name, ast.Col(g.column).Plain()), buckets
		}
	}
	return "", 1
}

// Texts returns the expressions as a definition can give them.
func (s Set) Texts() []string {
	texts := s.Names()
	for i, k := range s.keys {
		if texts[i] != k.SQL {
			texts[i] = k.Written.Plain()
		}
	}
	return texts
}
