package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Draw ranks the priorities alone, and then streams the rows that made the cut.
// The engine cannot rank or sort wide rows in bounded memory. Each of the two scans serves all the draws.
func (s scanner) Draw(ctx context.Context, upTo basetable.Batch, draws ...basetable.Draw) error {
	draws = slices.Clone(draws)
	lasts, err := s.rank(ctx, upTo, draws)
	if err != nil || lasts.Len() == 0 {
		return err
	}
	for i := range draws {
		draws[i].Quotas = cutAt(draws[i].Quotas, lasts, i)
	}
	items := ast.Idents(s.schema.Prioritised().Names())
	for i := range draws {
		items += ", " + ofDraw(basetable.CellColumn, i)
	}
	from, release := s.offered(upTo, draws)
	defer release()
	return s.db.Stream(ctx, "SELECT "+items+" FROM "+from, func(b *row.Batch) error {
		width := len(b.Columns) - len(draws)
		for i, draw := range draws {
			own, cells := b.Head(width), b.Columns[width+i]
			own.Add(basetable.CellColumn, cells)
			if cells.Nulls != nil {
				own = own.Take(slices.DeleteFunc(row.Sequence(b.Len()), func(k int32) bool { return cells.Nulls[k] }))
			}
			if own.Len() == 0 {
				continue
			}
			if err := draw.Take(own); err != nil {
				return err
			}
		}
		return nil
	})
}

// ofDraw names one draw's own column.
func ofDraw(column string, draw int) string { return ast.Ident(fmt.Sprint(column, draw)) }

// offered returns the rows that are under a threshold of any draw, with their cell and its limit in each, or NULL.
func (s scanner) offered(upTo basetable.Batch, draws []basetable.Draw) (from string, release func()) {
	var inputs []*engine.Input
	var highest uint64
	var anyDraw []string
	from, columns := s.prioritised(upTo), s.schema.Prioritised().Names()
	for i, draw := range draws {
		strata, quotas := engine.InputOf(draw.Cells.Strata), engine.InputOf(draw.Quotas)
		inputs = append(inputs, strata, quotas)
		highest = slices.Max(append([]uint64{highest}, row.Values[uint64](draw.Quotas.Column(basetable.ThresholdColumn))...))
		// An inner join leaves out the other cells' rows sooner.
		join, cell := "JOIN", ofDraw(basetable.CellColumn, i)
		if len(draws) > 1 {
			join = "LEFT JOIN"
		}
		from = fmt.Sprintf(`(SELECT %s, CASE WHEN _priority < "#threshold" THEN "#cell" END AS %s, "#limit" AS %s
			FROM %s %s %s USING ("#stratum", "#band"))`, ast.Idents(columns), cell, ofDraw(basetable.LimitColumn, i),
			placed(from, columns, draw.Cells, strata), join, quotas.SQL())
		columns = append(columns, fmt.Sprint(basetable.CellColumn, i), fmt.Sprint(basetable.LimitColumn, i))
		anyDraw = append(anyDraw, cell+" IS NOT NULL")
	}
	// A base that is sorted by priority need read nothing past the highest threshold.
	from = fmt.Sprintf("(FROM %s WHERE _priority < %d::UBIGINT AND (%s))", from, highest, strings.Join(anyDraw, " OR "))
	return from, func() {
		for _, in := range inputs {
			in.Release()
		}
	}
}

// rank returns the last priority within the limit of each draw's cells: the draw's number, the cell, and that priority.
func (s scanner) rank(ctx context.Context, upTo basetable.Batch, draws []basetable.Draw) (*row.Batch, error) {
	from, release := s.offered(upTo, draws)
	defer release()
	numbers := &row.Batch{}
	numbers.Add("#draw", row.Of(row.Int32.Type(), row.Sequence(len(draws))))
	each := engine.InputOf(numbers)
	defer each.Release()
	own := func(column string) string {
		cases := `CASE "#draw"`
		for i := range draws {
			cases += fmt.Sprintf(" WHEN %d THEN %s", i, ofDraw(column, i))
		}
		return cases + " END AS " + ast.Ident(column)
	}
	return s.db.Query(ctx, fmt.Sprintf(`SELECT "#draw", "#cell", max(_priority) FROM (
		SELECT "#draw", "#cell", _priority FROM (SELECT "#draw", %s, %s, _priority FROM %s CROSS JOIN %s) WHERE "#cell" IS NOT NULL
		QUALIFY row_number() OVER (PARTITION BY "#draw", "#cell" ORDER BY _priority) <= "#limit") GROUP BY 1, 2`,
		own(basetable.CellColumn), own(basetable.LimitColumn), from, each.SQL()))
}

// cutAt returns a draw's quotas with thresholds just past the last priorities that rank has found.
func cutAt(quotas, lasts *row.Batch, draw int) *row.Batch {
	cuts := map[int64]uint64{}
	for i, last := range row.Values[uint64](&lasts.Columns[2]) {
		if lasts.Columns[0].Int64(i) == int64(draw) {
			cuts[lasts.Columns[1].Int64(i)] = last + 1
		}
	}
	cut, cells := quotas.Take(row.Sequence(quotas.Len())), quotas.Column(basetable.CellColumn)
	thresholds := row.Values[uint64](cut.Column(basetable.ThresholdColumn))
	for i := range thresholds {
		thresholds[i] = cuts[cells.Int64(i)]
	}
	return cut
}
