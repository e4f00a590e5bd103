package estimate

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/reservoir"
)

// arrange sorts the rows by group and then by cell. keys are the groups that the QCS does not settle.
func (g *grouping) arrange(stretches []sample.Stretch, keys []key, oneGroup bool) {
	cells, families := make([]int32, len(stretches)), make([]int32, len(stretches))
	for i, s := range stretches {
		cells[i], families[i] = int32(s.Cell), g.familyOf[s.Cell]
	}
	sorted := row.SortBy(row.SortBy(row.Sequence(len(stretches)), cells, len(g.cells)), families, g.families)
	if n := len(stretches); n > 0 {
		g.order = row.Borrow[int32](g.scratch, int(stretches[n-1].To))
	}
	var values []int32
	var splitter splitter
	if keys != nil {
		var count int
		splitter.cells = row.Borrow[reservoir.CellID](g.scratch, len(g.order))
		values, count = g.number(keys, len(g.order))
		splitter.groupOf = make([]int32, count)
		g.runs = row.Borrow[run](g.scratch, min(len(g.order), count*len(stretches)))[:0]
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
func (g *grouping) addFamily(stretches []sample.Stretch, chosen []int32, at int32) int32 {
	g.firstRun = append(g.firstRun, int32(len(g.runs)))
	for _, i := range chosen {
		s := stretches[i]
		if len(g.runs) == 0 || g.runs[len(g.runs)-1].cell != s.Cell {
			g.runs = append(g.runs, run{cell: s.Cell, from: at})
		}
		for k, order := 0, g.order[at:at+s.To-s.From]; k < len(order); k++ {
			order[k] = s.From + int32(k)
		}
		at += s.To - s.From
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
func (p *splitter) split(g *grouping, stretches []sample.Stretch, chosen, values []int32, at int32) int32 {
	p.values, p.next = p.values[:0], p.next[:0]
	for _, i := range chosen {
		for _, value := range values[stretches[i].From:stretches[i].To] {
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
	order, cells := g.order[at:at+size], p.cells[:size]
	for _, i := range chosen {
		s := stretches[i]
		for k, value := range values[s.From:s.To] {
			next := &p.next[p.groupOf[value]-1]
			order[*next], cells[*next] = s.From+int32(k), s.Cell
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
			g.runs, from = append(g.runs, run{cells[from], at + from, at + to}), to
		}
	}
	return at + size
}
