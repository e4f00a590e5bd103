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
// with their thresholds, and then the segments of rows. If rows have left, the counts
// end with the totals' doubts, and a last part has the stretches of the segments with gaps.
func (v *View) Checkpoint() (state.Content, error) {
	meta, err := json.Marshal(v.draw)
	cells := v.counts()
	cells.Add(basetable.ThresholdColumn, cellField(v.Cells, row.Uint64, func(c *reservoir.Cell) reservoir.Priority { return c.Threshold }))
	if v.Disturbed() {
		doubts := row.Column{Type: row.Blob.Type()}
		for cell := range v.Cells {
			doubts.AppendBytes(v.totals.AppendDoubts(nil, int32(cell)))
		}
		cells.Add(doubtsColumn, doubts)
	}
	parts := []state.Part{state.NewPart(v.Definition.numberStrata(v.keys, v.keyCount)), state.NewPart(cells)}
	for _, stored := range v.rows {
		parts = append(parts, stored.Part)
	}
	if v.Disturbed() {
		parts = append(parts, state.NewPart(v.rows.gappedStretches()))
	}
	return state.Content{Meta: meta, Parts: parts}, err
}

const (
	doubtsColumn  = "#doubts"
	segmentColumn = "#segment"
	fromColumn    = "#from"
	toColumn      = "#to"
)

func (s segments) gappedStretches() *row.Batch {
	var numbers, from, to []int32
	for number, part := range s {
		for i := 0; part.gapped && i < len(part.stretches); i++ {
			numbers = append(numbers, int32(number))
			from, to = append(from, part.stretches[i].From), append(to, part.stretches[i].To)
		}
	}
	b := &row.Batch{}
	b.Add(segmentColumn, row.Of(row.Int32.Type(), numbers))
	b.Add(fromColumn, row.Of(row.Int32.Type(), from))
	b.Add(toColumn, row.Of(row.Int32.Type(), to))
	return b
}

// setGaps takes in what gappedStretches gave.
func (s segments) setGaps(b *row.Batch) {
	from, to := row.Values[int32](b.Column(fromColumn)), row.Values[int32](b.Column(toColumn))
	for i, number := range row.Values[int32](b.Column(segmentColumn)) {
		part := &s[number]
		if !part.gapped {
			part.stretches, part.gapped = nil, true
		}
		part.stretches = append(part.stretches, Stretch{cellsOf(part.Batch)[from[i]], from[i], to[i]})
	}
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
	parts, disturbed := content.Parts[2:], counts.Schema.Index(doubtsColumn) >= 0
	if disturbed {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts {
		rows = append(rows, segmentOf(part))
	}
	if disturbed {
		rows.setGaps(content.Parts[len(content.Parts)-1].Batch)
		doubts := counts.Column(doubtsColumn)
		for cell := range cells {
			s.totals.SetDoubts(int32(cell), doubts.Bytes(cell))
		}
	}
	s.hold(cells, rows)
	return s, nil
}
