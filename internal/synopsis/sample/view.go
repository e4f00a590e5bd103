package sample

import (
	"slices"
	"strings"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// View is a sample as of one batch. It never changes.
type View struct {
	*synopsis.Misses
	Definition *Definition
	Cells      []reservoir.Cell
	// Rows counts the base table's rows, and Kept the sample's.
	Rows, Kept, Budget int64

	draw     draw
	keys     []row.Column
	keyCount int
	bands    []band.ID
	totals   *row.Totals
	rows     segments

	// These are filled as they are needed.
	dictionaries *dictionaries
	profiles     sync.Map // by column
	warn         sync.Once
	warnings     []string
}

// Name returns the sample's name.
func (v *View) Name() string { return v.Definition.Name() }

// Measures returns the columns and the expressions that the sample bands.
func (v *View) Measures() []string { return v.draw.Bands.Measures }

// BandOf returns the band that holds a cell's values of an expression, if that is one of the computed measures.
func (v *View) BandOf(e *ast.Expr) (ofCell func(cell int) band.Range, ok bool) {
	for m, name := range v.Measures() {
		if set, computed := v.Definition.Config.Computed[name]; computed && set.Expr(0).Expr.Equal(e) {
			return func(cell int) band.Range { return v.draw.Bands.Range(v.bands[cell], m) }, true
		}
	}
	return nil, false
}

// OverflowRows returns how many of the table's rows have no stratum of their own.
func (v *View) OverflowRows() (rows int64) {
	for i := range v.Cells {
		if v.Cells[i].Stratum == overflow {
			rows += v.Cells[i].Rows
		}
	}
	return rows
}

// StrataCount returns the number of strata that have rows, the overflow stratum included.
func (v *View) StrataCount() int { return usedStrata(v.Cells, v.keyCount) }

// StratumIDs returns a number that is above that of every stratum.
func (v *View) StratumIDs() int { return v.keyCount + 1 }

// QCS returns what the cells' keys can be trusted to tell.
func (v *View) QCS() qcs.Set {
	if v.OverflowRows() > 0 {
		return v.Definition.Config.QCS.Blind()
	}
	return v.Definition.Config.QCS
}

// Stored returns the sampled rows, with their weight as _sample_factor.
func (v *View) Stored() []*row.Batch {
	batches := v.rows.rewrite(v.Cells).batches()
	for i, b := range batches {
		weights := make([]float64, b.Len())
		for k, cell := range row.Values[reservoir.CellID](b.Column(basetable.CellColumn)) {
			weights[k] = v.Cells[cell].Weight()
		}
		batches[i] = b.Head(len(v.Definition.Schema))
		batches[i].Add(row.SampleFactorColumn, row.Of(row.Float64.Type(), weights))
	}
	return batches
}

func (v *View) cellRows() row.Column {
	return cellField(v.Cells, row.Int64, func(c *reservoir.Cell) int64 { return c.Rows })
}

// Total returns one stat of one of the table's columns, by cell.
func (v *View) Total(column string, stat row.Stat) row.Column {
	return v.totals.Column(v.Definition.Schema.Index(column), stat, len(v.Cells))
}

// CellRelation returns a row for each cell, in order, with qcs.RowsColumn
// and the named ones among the columns that package qcs writes SQL for.
func (v *View) CellRelation(names []string) *row.Batch {
	b := &row.Batch{}
	b.Add(qcs.RowsColumn, v.cellRows())
	keyOf := cellField(v.Cells, row.Int32, func(c *reservoir.Cell) reservoir.StratumID { return c.Stratum - 1 })
	for i, f := range v.Definition.Config.QCS.Keys() {
		if slices.Contains(names, f.Name) {
			b.Add(f.Name, v.keys[i].Take(row.Values[int32](&keyOf)))
		}
	}
	for _, f := range v.Definition.Schema {
		for _, stat := range f.Type.Stats() {
			if name := row.StatName(f.Name, stat); slices.Contains(names, name) {
				b.Add(name, v.Total(f.Name, stat))
			}
		}
	}
	return b
}

// Stratum is one stratum's size in the table and in the sample.
type Stratum struct {
	Label      string
	Rows, Kept int64
}

// Strata returns the strata that have rows.
func (v *View) Strata() []Stratum {
	strata := make([]Stratum, v.keyCount+1)
	for _, c := range v.Cells {
		strata[c.Stratum].Rows += c.Rows
		strata[c.Stratum].Kept += c.Kept
	}
	for i := range strata {
		strata[i].Label = v.label(reservoir.StratumID(i))
	}
	return slices.DeleteFunc(strata, func(s Stratum) bool { return s.Rows == 0 })
}

func (v *View) label(stratum reservoir.StratumID) string {
	switch {
	case stratum == overflow:
		return "(overflow)"
	case len(v.keys) == 0:
		return "(all)"
	}
	values := make([]string, len(v.keys))
	for i := range v.keys {
		values[i] = v.keys[i].Text(int(stratum - 1))
	}
	return strings.Join(values, ", ")
}

// Bytes returns the memory that its rows and its cells take.
func (v *View) Bytes() int64 { return v.Definition.bytes(v.rows, v.Kept, len(v.Cells)) }
