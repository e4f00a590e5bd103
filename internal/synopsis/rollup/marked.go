package rollup

import (
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// spoilt reports whether rows that have left a group have spoilt anything that a source reads of it.
func (v *View) spoilt(s *source, group int32) bool {
	switch s.family {
	case distinctSketch:
		return isMarked(v.marked, s.column, group)
	case keptTotals:
		for _, call := range s.calls {
			if v.totals.Marked(group, s.column, callStats[call.Name]) {
				return true
			}
		}
	case rowCounts, groupValues, quantileSketch:
	}
	return false
}

func (v *View) disturbed() bool {
	return v.totals.Disturbed() || slices.ContainsFunc(v.marked, func(p pages[bool]) bool { return p.len() > 0 })
}

// markedColumns says which of a group's columns of stored.NAME are spoilt.
func (v *View) markedColumns(group int32) []bool {
	marked := slices.Repeat([]bool{false}, len(v.dictionaries)+1)
	for k, f := range v.Definition.Config.Totals {
		for _, stat := range f.Type.Stats() {
			marked = append(marked, v.totals.Marked(group, k, stat))
		}
	}
	for k := range v.sketches {
		marked = append(marked, isMarked(v.marked, k, group))
	}
	return marked
}

func (v *View) anyMarked(group int32) bool {
	untouched := len(v.Definition.Config.Totals) > 0 && !v.totals.Left(group)
	return !untouched && slices.Contains(v.markedColumns(group), true)
}

// Marked reports whether any value of stored.NAME is spoilt. If so, a repair is asked for.
func (v *View) Marked() bool {
	for g := v.Outlived; g < v.Groups && v.disturbed(); g++ {
		if v.anyMarked(int32(g)) {
			v.Miss()
			return true
		}
	}
	return false
}

var errMarked = errors.New("rows that have left may have held a value that the query needs, and it is being repaired")

// avoidMarked has the groups with spoilt values read from the base table, as the edges are.
func (q *Query) avoidMarked() error {
	if !q.disturbed() {
		return nil
	}
	if q.edges == nil {
		q.cut = slices.IndexFunc(q.dictionaries, func(d dictionary) bool { return d.bucketed() })
	}
	for g := range q.passing {
		if !slices.ContainsFunc(q.sources, func(s *source) bool { return q.spoilt(s, g) }) {
			continue
		}
		q.Miss()
		switch {
		case q.cut >= 0 && slices.Contains(q.edges, q.codes[q.cut][g]):
		case q.cut >= 0 && len(q.edges) < mostEdges:
			q.edges = append(q.edges, q.codes[q.cut][g])
		case q.scope.Alone: // it has no other route
			q.edges, q.allRows = []int32{row.NoKey}, true
			return nil
		default:
			return errMarked
		}
	}
	return nil
}
