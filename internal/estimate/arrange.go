package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/eval"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sqlast"
	"github.com/stratad/stratad/reservoir"
)

// readRows returns the items for the sampled rows that pass the filter, and the stretches of
// them that share a cell. Segments are sorted by cell, so those are long.
func (g *grouping) readRows(v *eval.Evaluator, filter *sqlast.Expr, items []*sqlast.Expr) (*row.Batch, []run, error) {
	var stored eval.Rows
	stored.Schema, stored.Batches = g.view.Segments()
	if passed, ok := v.Filter(stored, filter); ok {
		var stretches []run
		for k, b := range stored.Batches {
			passed[k], stretches = g.held(b, passed[k], stretches)
		}
		if rows := v.Values(stored, passed, items); rows != nil {
			return rows, stretches, nil
		}
	}
	rows, err := v.Ask(stored, filter, append(slices.Clip(items), sqlast.Col(row.PriorityColumn), sqlast.Col(basetable.CellColumn)))
	if err != nil {
		return nil, nil, err
	}
	held, stretches := g.held(rows, row.Sequence(rows.Len()), nil)
	return rows.Head(len(items)).Take(held), stretches, nil
}

// held drops the evicted rows, and adds the stretches of the rest. The batch ends with the priority and the cell.
func (g *grouping) held(b *row.Batch, rows []int32, stretches []run) ([]int32, []run) {
	priorities, cells := row.Values[reservoir.Priority](&b.Columns[len(b.Columns)-2]), row.Values[reservoir.CellID](&b.Columns[len(b.Columns)-1])
	before, n := rowsIn(stretches), 0
	for i := 0; i < len(rows); {
		id, from := cells[rows[i]], n
		for cell := g.view.Cells[id]; i < len(rows) && cells[rows[i]] == id; i++ {
			if rows[n] = rows[i]; cell.Holds(priorities[rows[i]]) {
				n++
			}
		}
		if n > from {
			stretches = append(stretches, run{id, before + int32(from), before + int32(n)})
		}
	}
	return rows[:n], stretches
}

func rowsIn(stretches []run) int32 {
	if len(stretches) == 0 {
		return 0
	}
	return stretches[len(stretches)-1].to
}

// arrange sorts the rows by group and then by cell. keys are the groups that the QCS does not settle.
func (g *grouping) arrange(stretches []run, keys []row.Column, oneGroup bool) {
	cells, families := make([]int32, len(stretches)), make([]int32, len(stretches))
	for i, s := range stretches {
		cells[i], families[i] = int32(s.cell), g.familyOf[s.cell]
	}
	sorted := row.SortBy(row.SortBy(row.Sequence(len(stretches)), cells, len(g.view.Cells)), families, g.families)
	g.order = make([]int32, rowsIn(stretches))
	var values []int32
	var splitter splitter
	if keys != nil {
		index := row.NewKeyIndex(row.Types(keys), math.MaxInt32)
		values = make([]int32, len(g.order))
		index.Assign(keys, nil, values)
		splitter.groupOf = make([]int32, index.Len())
	}
	for at := int32(0); len(sorted) > 0; {
		n, family := 1, families[sorted[0]]
		for n < len(sorted) && families[sorted[n]] == family {
			n++
		}
		if keys == nil {
			at = g.addFamily(stretches, sorted[:n], at)
		} else {
			at = splitter.split(g, stretches, sorted[:n], values, at)
		}
		g.family = append(g.family, slices.Repeat([]int32{family}, len(g.firstRun)-len(g.family))...)
		sorted = sorted[n:]
	}
	if oneGroup && g.family == nil {
		g.firstRun, g.family = []int32{0}, []int32{0}
	}
	g.firstRun = append(g.firstRun, int32(len(g.runs)))
}

// addFamily makes one group of a family's stretches, from order[at] on. It returns where the next one starts.
func (g *grouping) addFamily(stretches []run, chosen []int32, at int32) int32 {
	g.firstRun = append(g.firstRun, int32(len(g.runs)))
	for _, i := range chosen {
		s := stretches[i]
		if len(g.runs) == 0 || g.runs[len(g.runs)-1].cell != s.cell {
			g.runs = append(g.runs, run{cell: s.cell, from: at})
		}
		for k, order := 0, g.order[at:at+s.to-s.from]; k < len(order); k++ {
			order[k] = s.from + int32(k)
		}
		at += s.to - s.from
		g.runs[len(g.runs)-1].to = at
	}
	return at
}

// splitter divides a family among its groups, by a counting sort. Its buffers serve one family after another.
type splitter struct {
	// groupOf is by value, and counts the family's groups from 1. The next two are by group.
	groupOf      []int32
	values, next []int32
	cells        []reservoir.CellID
}

// split is addFamily where each row's value decides its group.
func (p *splitter) split(g *grouping, stretches []run, chosen, values []int32, at int32) int32 {
	p.values, p.next = p.values[:0], p.next[:0]
	for _, i := range chosen {
		for _, value := range values[stretches[i].from:stretches[i].to] {
			if p.groupOf[value] == 0 {
				p.values, p.next = append(p.values, value), append(p.next, 0)
				p.groupOf[value] = int32(len(p.values))
			}
			p.next[p.groupOf[value]-1]++
		}
	}
	var size int32
	for group, rows := range p.next {
		p.next[group], size = size, size+rows
	}
	p.cells = slices.Grow(p.cells[:0], int(size))[:size]
	order, cells := g.order[at:at+size], p.cells
	for _, i := range chosen {
		s := stretches[i]
		for k, value := range values[s.from:s.to] {
			next := &p.next[p.groupOf[value]-1]
			order[*next], cells[*next] = s.from+int32(k), s.cell
			*next++
		}
	}
	var from int32
	for group, end := range p.next {
		p.groupOf[p.values[group]], g.firstRun = 0, append(g.firstRun, int32(len(g.runs)))
		for from < end {
			to := from + 1
			for to < end && cells[to] == cells[from] {
				to++
			}
			if len(g.runs) == cap(g.runs) {
				g.runs = slices.Grow(g.runs, 3*len(g.runs)+64) // append alone grows large slices by only a quarter
			}
			g.runs, from = append(g.runs, run{cells[from], at + from, at + to}), to
		}
	}
	return at + size
}
