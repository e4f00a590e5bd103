// Package sample is the synopsis that holds a stratified sample: its strata, its cells'
// totals and its rows. Package reservoir decides which rows those are.
package sample

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/reservoir"
)

// Definition is a sample as configured.
type Definition struct {
	Config config.Sample
	// Schema is its table's.
	Schema row.Schema
	// Engine evaluates its QCS on batches.
	Engine *engine.DB
}

// Name returns the sample's name.
func (d *Definition) Name() string { return d.Config.Name }

// SelfBuilt implements synopsis.Definition.
func (d *Definition) SelfBuilt() bool { return d.Config.SelfBuilt }

// Fingerprint covers all that decides which rows are kept and how. Checkpoints store it.
func (d *Definition) Fingerprint() string {
	c, columns := d.Config, ""
	for _, f := range d.Schema {
		columns += fmt.Sprintf(" %q %s", f.Name, f.Type)
	}
	// Leaving out the default keeps the checkpoints from before there was a limit.
	if c.MemoryLimit != config.DefaultSampleMemory {
		columns += fmt.Sprintf(" memory=%d", c.MemoryLimit)
	}
	return fmt.Sprintf("sample qcs=%s fraction=%v rows=%d..%d per_stratum=%d strata=%d measures=%q auto=%t columns=%s", c.QCS.Keyed("t"),
		c.Policy.Fraction, c.Policy.MinRows, c.Policy.MaxRows, c.Policy.MinRowsPerStratum, c.MaxStrata, c.Measures, c.AutoMeasures, columns)
}

// StoredSchema implements synopsis.Definition.
func (d *Definition) StoredSchema() row.Schema {
	return d.Schema.With(row.Field{Name: row.SampleFactorColumn, Type: row.Float64.Type()})
}

// rowSchema is that of the stored rows.
func (d *Definition) rowSchema() row.Schema {
	return d.Schema.Prioritised().With(row.Field{Name: basetable.CellColumn, Type: row.Int32.Type()})
}

// overflow is the stratum of the rows past max_strata and of those on which the QCS fails.
// The stratum of key number k is k+1.
const overflow reservoir.StratumID = 0

// draw is what a sample settles when it is drawn, and keeps until the next time.
type draw struct {
	Bands band.Layout `json:"bands"`
	// Rows is the table's size at the time.
	Rows int64 `json:"rows"`
	// Undecided means that every row fitted, so that there were no bands to choose yet.
	Undecided bool `json:"undecided"`
	// Coarse means that finer bands did not fit the budget.
	Coarse bool `json:"coarse"`
	// MostRows, unless it is 0, is how many rows fit the memory limit. A fold can lower it.
	MostRows int64 `json:"most_rows,omitzero"`
}

// live is a sample that takes in batches.
type live struct {
	def          *Definition
	draw         draw
	strata       *row.KeyIndex
	cellIDs      cellIndex
	bands        []band.ID // by cell
	reservoir    *reservoir.Sample
	totals       *row.Totals
	byCell       row.Runs
	rows         segments
	dictionaries *dictionaries
	misses       synopsis.Misses
}

// Fold implements synopsis.Live.
func (s *live) Fold(ctx context.Context, b *row.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	scratch := row.NewScratch()
	defer scratch.Release()
	cells, measures, err := s.place(ctx, b, scratch)
	if err != nil {
		return err
	}
	s.totals.Add(b.Columns, &s.byCell)
	priorities, admitted := row.Values[reservoir.Priority](b.Column(row.PriorityColumn)), row.Borrow[int32](scratch, b.Len())[:0]
	for cell, rows := range s.byCell.Each {
		admitted = s.reservoir.Offer(reservoir.CellID(cell), rows, priorities, measures, admitted)
	}
	s.reservoir.Settle()
	settled := s.reservoir.Cells()
	admitted = slices.DeleteFunc(admitted, func(i int32) bool { return !settled[cells[i]].Holds(priorities[i]) })

	placed := b.Head(len(s.def.Schema) + 1)
	placed.Add(basetable.CellColumn, row.Of(row.Int32.Type(), cells))
	s.rows = s.rows.add(placed.Take(admitted), s.reservoir)
	return s.holdLimit()
}

// place returns each row's cell and its measures, adds the cells that are new, and sorts the rows into byCell.
func (s *live) place(ctx context.Context, b *row.Batch, scratch *row.Scratch) ([]int32, [][]float64, error) {
	keys, failed, err := s.def.Config.QCS.Evaluate(ctx, s.def.Engine, b)
	if err != nil {
		return nil, nil, fmt.Errorf("evaluate the QCS: %w", err)
	}
	measured, err := s.withMeasures(ctx, b)
	if err != nil {
		return nil, nil, fmt.Errorf("evaluate the measures: %w", err)
	}
	cells := row.Borrow[int32](scratch, b.Len())
	s.strata.Assign(keys, failed, cells)
	bands, measures := s.draw.Bands.Assign(measured, scratch)
	for i, key := range cells {
		stratum := reservoir.StratumID(key + 1)
		cell := s.cellIDs.slot(stratum, bands[i]).next - 1
		if cell < 0 {
			s.cellIDs.add(stratum, bands[i])
			cell, s.bands = s.reservoir.AddCell(stratum), append(s.bands, bands[i])
		}
		cells[i] = int32(cell)
	}
	// Taking a cell's rows together touches each cell once.
	s.byCell.Reset(cells, len(s.bands))
	return cells, measures, nil
}

// withMeasures returns the batch with a column for each computed measure. It is NULL where the expression fails.
func (s *live) withMeasures(ctx context.Context, b *row.Batch) (*row.Batch, error) {
	measured := b.Head(len(b.Columns))
	for _, name := range s.draw.Bands.Measures {
		if set, computed := s.def.Config.Computed[name]; computed {
			values, _, err := set.Evaluate(ctx, s.def.Engine, b)
			if err != nil {
				return nil, err
			}
			measured.Add(name, values[0])
		}
	}
	return measured, nil
}

// Stale implements synopsis.Live.
func (s *live) Stale() synopsis.Staleness {
	r := s.reservoir
	switch {
	case s.draw.Undecided && r.Rows() > r.Budget():
		return synopsis.Staleness{Reason: "it has begun to drop rows, and is choosing its bands"}
	case s.draw.Bands.Measures != nil && overBudget(r.Kept(), r.Budget()) && r.Rows() > s.draw.Rows:
		return synopsis.Staleness{Reason: "it has too many cells for its budget, and is widening its bands"}
	case r.NeedsRefill():
		return synopsis.Staleness{Reason: "it is under its budget, or a stratum is under its share", CanWait: true}
	case s.cluttered():
		return synopsis.Staleness{Reason: "it is freeing the strata whose rows have left", CanWait: true}
	case s.draw.Coarse && r.Budget() > 2*s.def.policy(s.draw).Budget(s.draw.Rows):
		return synopsis.Staleness{Reason: "its budget has doubled, so finer bands may fit", CanWait: true}
	}
	return synopsis.Staleness{}
}

func overBudget(kept, budget int64) bool { return 50*kept > 51*budget }

// View implements synopsis.Live.
func (s *live) View() synopsis.View {
	return &View{
		Definition: s.def, Cells: slices.Clone(s.reservoir.Cells()),
		Rows: s.reservoir.Rows(), Kept: s.reservoir.Kept(), Budget: s.reservoir.Budget(),
		draw: s.draw, keys: s.strata.Keys(), keyCount: s.strata.Len(), bands: s.bands, totals: s.totals.Snapshot(), rows: s.rows,
		dictionaries: s.dictionaries.keep(s.rows), Misses: &s.misses,
	}
}
