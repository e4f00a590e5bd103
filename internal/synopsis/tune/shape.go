package tune

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// shape is a block's needs, part by part.
type shape struct {
	groups, filter, values *needs
	// ranges has the columns that the filter only compares with limits. They are not among its needs.
	ranges map[string]*Bands
}

// needs puts the parts together. The column of a range is a key, unless the table, which may be nil, calls for bands.
func (s *shape) needs(t *Table) *needs {
	if s == nil {
		return nil
	}
	n := s.groups.withGroupsOf(s.filter).withGroupsOf(s.values)
	for column := range s.filter.buckets {
		if t != nil && t.longDays(column) {
			n.bucket(column, hour)
		}
	}
	for column, bands := range s.ranges {
		own := newTerm([]string{column}, 0)
		if bands == nil || t == nil || !t.worthBanding(bands.roomy()) {
			n.keys[ast.Name(column)] = own
			continue
		}
		n.totals[column] = own // the rollup tells a band's ends by them
		own.bands = new(bands.roomy())
		n.keys[own.bands.key()] = own
	}
	return n.withValuesOf(s.values)
}

// longDays reports whether a range that began within a day would leave many rows to be read from the base table.
// A dashboard's range that happens to start at midnight is soon followed by one that does not.
func (t *Table) longDays(column string) bool {
	days := newNeeds()
	days.bucket(column, day)
	count, ok := t.Count(days.groupBy())
	return ok && t.Rows > rollup.CheapEdgeRows*count
}

// name is the same for shapes whose needs always will be, given the workload's bands. It is empty for nil.
func (s *shape) name(bandings []*Bands) string {
	text := s.needs(nil).String()
	if s != nil {
		for _, column := range slices.Sorted(maps.Keys(s.ranges)) {
			text += fmt.Sprint(" ", column, slices.Index(bandings, s.ranges[column]))
		}
	}
	return text
}
