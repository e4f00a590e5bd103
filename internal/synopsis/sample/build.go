package sample

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/reservoir"
)

// Build counts the base table's cells and draws each one's exact share. The result
// depends only on the rows, their priorities and the definition.
func (d *Definition) Build(ctx context.Context, base basetable.Reader, at basetable.Position) (synopsis.Live, error) {
	strata, err := base.Strata(ctx, at.Batch, d.Config.QCS, d.Config.MaxStrata)
	if err != nil {
		return nil, err
	}
	return d.drawFrom(ctx, base, at, strata, nil)
}

// Refill implements synopsis.Refiller. It is Build, but counts only for other bands than
// the view has, and draws only the cells that are short of their share.
func (v *View) Refill(ctx context.Context, base basetable.Reader, at basetable.Position) (synopsis.Live, error) {
	if v.OverflowRows() > 0 || v.Disturbed() {
		return v.Definition.Build(ctx, base, at) // other strata may be the largest by now, or the totals be marked
	}
	rows := make([]int64, v.keyCount)
	for i := range v.Cells {
		rows[v.Cells[i].Stratum-1] += v.Cells[i].Rows
	}
	strata := &row.Batch{Columns: append([]row.Column{row.Of(row.Int64.Type(), rows)}, v.keys...)}
	return v.Definition.drawFrom(ctx, base, at, strata, v)
}

// drawFrom chooses the bands and draws, given each stratum's rows and keys. known is the sample as it stands, or nil.
func (d *Definition) drawFrom(ctx context.Context, base basetable.Reader, at basetable.Position, strata *row.Batch, known *View) (synopsis.Live, error) {
	drawn := draw{Rows: at.Rows}
	if known != nil {
		drawn.MostRows = known.draw.MostRows
	}
	for {
		s, err := d.drawWithin(ctx, base, at, strata, known, drawn)
		over, passed := errors.AsType[tooLarge](err)
		if !passed {
			return s, err
		}
		if drawn.MostRows > 0 && over.fitting >= drawn.MostRows*9/10 {
			return nil, d.cannotFit(strata.Len()) // it is the least rows of each cell that take the room
		}
		drawn.MostRows = over.fitting
	}
}

func (d *Definition) drawWithin(
	ctx context.Context, base basetable.Reader, at basetable.Position, strata *row.Batch, known *View, drawn draw,
) (synopsis.Live, error) {
	layouts, err := d.layouts(ctx, base, at, &drawn)
	if err != nil {
		return nil, err
	}
	// Bands are too fine where their cells' floors take over half of the budget.
	room := d.policy(drawn).Budget(at.Rows) / 2
	if layouts != nil && floors(&strata.Columns[0]) > room {
		layouts, drawn.Coarse = nil, true
	}
	cells := d.cells(strata.Columns[1:], strata.Len())
	var counts *row.Batch
	for _, cells.Bands = range append(layouts, band.Layout{}) {
		limit := d.Config.MaxStrata + 1
		if cells.Bands.Measures != nil {
			limit = int(room) + 1
		}
		if known != nil && known.draw.Bands.Equal(cells.Bands) {
			counts = known.counts()
		} else if counts, err = base.Count(ctx, at.Batch, cells, limit); err != nil {
			return nil, err
		}
		if cells.Bands.Measures == nil || floors(&counts.Columns[2]) <= room {
			break
		}
		drawn.Coarse = true
	}
	drawn.Bands = cells.Bands
	s := d.assemble(drawn, cells.Strata, counts)
	if known != nil && known.draw.Bands.Equal(cells.Bands) {
		return s, s.drawRows(ctx, base, at.Batch, cells, known.Cells, known.rows)
	}
	return s, s.drawRows(ctx, base, at.Batch, cells, s.countedCells(counts), nil)
}

func floors(rows *row.Column) (total int64) {
	for _, n := range row.Values[int64](rows) {
		total += min(n, reservoir.CellFloor)
	}
	return total
}

// skewed is the root mean square over the mean magnitude above which a column
// is worth banding. A normal column has 1.25 at most, and an exponential one 1.41.
const skewed = 1.5

// layouts returns the bands to try, finest first.
func (d *Definition) layouts(ctx context.Context, base basetable.Reader, at basetable.Position, drawn *draw) ([]band.Layout, error) {
	measures := d.Config.Measures
	if d.Config.AutoMeasures {
		for _, f := range d.Schema {
			if f.Type.Numeric() {
				measures = append(measures, f.Name)
			}
		}
	}
	if drawn.Undecided = measures != nil && at.Rows <= d.policy(*drawn).Budget(at.Rows); drawn.Undecided || measures == nil {
		return nil, nil
	}
	var layouts []band.Layout
	if d.Config.AutoMeasures {
		skews, err := base.Skews(ctx, at.Batch, measures)
		if err != nil {
			return nil, err
		}
		if measures = mostSkewed(measures, skews); measures == nil {
			return nil, nil
		}
		// Fine bands on the worst column do more good than wide ones on several.
		for ; len(measures) > 1; measures = measures[:len(measures)-1] {
			layouts = append(layouts, band.Layout{Measures: measures, Bits: 2})
		}
	}
	for _, bits := range []int{2, 4, 8} {
		layouts = append(layouts, band.Layout{Measures: measures, Bits: bits})
	}
	return layouts, nil
}

func mostSkewed(columns []string, skews []float64) (chosen []string) {
	order := row.Sequence(len(columns))
	// Rounded, so that the order in which the engine added the values cannot break a tie.
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(float32(skews[b]), float32(skews[a])) })
	for _, i := range order[:min(len(order), reservoir.MaxMeasures)] {
		if skews[i] >= skewed {
			chosen = append(chosen, columns[i])
		}
	}
	return chosen
}

// cells returns how rows fall into n strata with the given keys, before any bands are chosen.
func (d *Definition) cells(keys []row.Column, n int) basetable.Cells {
	return basetable.Cells{QCS: d.Config.QCS, Strata: d.numberStrata(keys, n), Computed: d.Config.Computed}
}

// numberStrata returns n strata as basetable.Cells wants them.
func (d *Definition) numberStrata(keys []row.Column, n int) *row.Batch {
	strata := &row.Batch{}
	strata.Add(basetable.StratumColumn, row.Of(row.Int32.Type(), row.Sequence(n + 1)[1:]))
	for i, f := range d.Config.QCS.Keys() {
		strata.Add(f.Name, keys[i])
	}
	return strata
}

// assemble returns a sample of the counted cells that has no rows yet.
func (d *Definition) assemble(drawn draw, strata, counts *row.Batch) *live {
	s := &live{
		def: d, draw: drawn, dictionaries: &dictionaries{}, strata: row.NewKeyIndex(row.Types(strata.Columns[1:]), d.Config.MaxStrata),
		cellIDs: newCellIndex(16), bands: slices.Clone(row.Values[band.ID](&counts.Columns[1])),
		totals: row.ImportTotals(d.Schema, counts.Columns[3+len(drawn.Bands.Measures):]),
	}
	s.strata.Assign(strata.Columns[1:], nil, make([]int32, strata.Len()))
	for i, stratum := range row.Values[reservoir.StratumID](&counts.Columns[0]) {
		s.cellIDs.add(stratum, s.bands[i])
	}
	return s
}

func (s *live) countedCells(counts *row.Batch) []reservoir.Cell {
	cells := make([]reservoir.Cell, counts.Len())
	for i := range cells {
		cells[i] = reservoir.Cell{Stratum: reservoir.StratumID(counts.Columns[0].Int64(i)), Rows: counts.Columns[2].Int64(i)}
		for m := range s.draw.Bands.Measures {
			cells[i].Squares[m] = counts.Columns[3+m].Float(i)
		}
	}
	return cells
}

// hold makes rows the sample's, as far as the cells' thresholds admit them.
func (s *live) hold(cells []reservoir.Cell, rows segments) {
	s.reservoir, s.rows = reservoir.Restore(s.def.policy(s.draw), cells, s.draw.Rows), rows
	for _, part := range rows {
		priorities := prioritiesOf(part.Batch)
		for _, stretch := range part.stretches {
			for _, priority := range priorities[stretch.From:stretch.To] {
				s.reservoir.Keep(stretch.Cell, priority)
			}
		}
	}
}

// drawRows brings each cell to its share, from the rows that the cells hold already. Where those are
// too few it draws one row more than the share: evicting that row sets the threshold.
func (s *live) drawRows(ctx context.Context, base basetable.Reader, upTo basetable.Batch, layout basetable.Cells, cells []reservoir.Cell, held segments) error {
	cells = slices.Clone(cells)
	shares := s.def.policy(s.draw).Allocate(cells)
	limits := make([]int64, len(cells))
	var short []int32
	for i, share := range shares {
		if cells[i].Kept < share {
			short, limits[i], cells[i].Threshold = append(short, int32(i)), share+1, 0
		}
	}
	if short != nil {
		held = held.rewrite(cells)
	}
	// A first threshold spares the engine from ranking every row. One cell in a billion falls short of it.
	for _, margin := range []float64{1, 10, math.Inf(1)} {
		for _, i := range short {
			share := float64(shares[i])
			cells[i].Threshold = reservoir.Unlimited
			if rate := (share + margin*(6*math.Sqrt(share)+15)) / float64(cells[i].Rows); rate < 1 {
				cells[i].Threshold = reservoir.Priority(rate * 0x1p64)
			}
		}
		rows := slices.Clone(held)
		if short != nil {
			var drawn, bytes int64
			take := func(b *row.Batch) error {
				rows = append(rows, segmentOf(state.NewPart(b)))
				drawn, bytes = drawn+int64(b.Len()), bytes+int64(b.Size()+priorityBytes*b.Len())
				if bytes > s.def.Config.MemoryLimit {
					return tooLarge{s.def.fitting(drawn, bytes)}
				}
				return nil
			}
			wanted := quotas(cells, s.bands, limits).Take(short)
			if err := base.Draw(ctx, upTo, basetable.Draw{Cells: layout, Quotas: wanted, Take: take}); err != nil {
				return err
			}
		}
		s.hold(cells, rows)
		s.reservoir.Trim(shares)
		if slices.EqualFunc(s.reservoir.Cells(), shares, func(c reservoir.Cell, share int64) bool { return c.Kept == share }) {
			s.rows = rows.rewrite(s.reservoir.Cells())
			return s.holdLimit()
		}
	}
	return errors.New("the base table changed between the count and the draw")
}

func quotas(cells []reservoir.Cell, bands []band.ID, limits []int64) *row.Batch {
	b := &row.Batch{}
	b.Add(basetable.CellColumn, row.Of(row.Int32.Type(), row.Sequence(len(cells))))
	b.Add(basetable.StratumColumn, cellField(cells, row.Int32, func(c *reservoir.Cell) reservoir.StratumID { return c.Stratum }))
	b.Add(basetable.BandColumn, row.Of(row.Int32.Type(), bands))
	b.Add(basetable.ThresholdColumn, cellField(cells, row.Uint64, func(c *reservoir.Cell) reservoir.Priority { return c.Threshold }))
	b.Add(basetable.LimitColumn, row.Of(row.Int64.Type(), limits))
	return b
}

func cellField[T row.Fixed](cells []reservoir.Cell, kind row.Kind, field func(*reservoir.Cell) T) row.Column {
	values := make([]T, len(cells))
	for i := range cells {
		values[i] = field(&cells[i])
	}
	return row.Of(kind.Type(), values)
}
