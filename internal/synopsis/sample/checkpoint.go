package sample

import (
	"encoding/json"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// counts returns the cells as basetable.Reader counts them.
func (v *View) counts() *row.Batch {
	b := &row.Batch{}
	b.Add(basetable.StratumColumn, cellField(v.Cells, row.Int32, func(c *reservoir.Cell) reservoir.StratumID { return c.Stratum }))
	b.Add(basetable.BandColumn, row.Of(row.Int32.Type(), v.bands))
	b.Add(qcs.RowsColumn, v.cellRows())
	for m := range v.draw.Bands.Measures {
		b.Add(fmt.Sprintf("#squares%d", m), cellField(v.Cells, row.Float64, func(c *reservoir.Cell) float64 { return c.Squares[m] }))
	}
	totals := v.totals.Export(len(v.Cells))
	for i, f := range totals.Schema {
		b.Add(f.Name, totals.Columns[i])
	}
	return b
}

// Checkpoint implements synopsis.View. Its parts are the strata, the cells' counts
// with their thresholds last, and then the segments of rows.
func (v *View) Checkpoint() (state.Content, error) {
	meta, err := json.Marshal(v.draw)
	cells := v.counts()
	cells.Add(basetable.ThresholdColumn, cellField(v.Cells, row.Uint64, func(c *reservoir.Cell) reservoir.Priority { return c.Threshold }))
	parts := []state.Part{state.NewPart(v.Definition.numberStrata(v.keys, v.keyCount)), state.NewPart(cells)}
	for _, stored := range v.rows {
		parts = append(parts, stored.Part)
	}
	return state.Content{Meta: meta, Parts: parts}, err
}

// Restore implements synopsis.Definition.
func (d *Definition) Restore(content state.Content) (synopsis.Live, error) {
	var drawn draw
	if err := json.Unmarshal(content.Meta, &drawn); err != nil {
		return nil, err
	}
	counts := content.Parts[1].Batch
	s := d.assemble(drawn, content.Parts[0].Batch, counts)
	cells := s.countedCells(counts)
	for i, threshold := range row.Values[reservoir.Priority](counts.Column(basetable.ThresholdColumn)) {
		cells[i].Threshold = threshold
	}
	var rows segments
	for _, part := range content.Parts[2:] {
		rows = append(rows, segmentOf(part))
	}
	s.hold(cells, rows)
	return s, nil
}
