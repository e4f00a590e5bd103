package rollup

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
)

// View is a rollup as of one batch. It never changes.
type View struct {
	Standing
	*synopsis.Misses
	Definition *Definition
	// Groups counts the outlived and the empty ones too.
	Groups int
	// Bytes is the memory that counts toward its limit.
	Bytes int64

	dictionaries []dictionary
	codes        [][]int32 // by dimension, and then by group
	rows         pages[int64]
	totals       *row.Totals
	sketches     []pages[[]byte]
	marked       []pages[bool]
	stamps       []string
	// bands is by dimension. Each is worked out when a query first needs it.
	bands []func() *bands
}

// Name returns the rollup's name.
func (v *View) Name() string { return v.Definition.Name() }

// Unusable says why the rollup answers no query, and what to do; or is empty.
func (v *View) Unusable() string {
	switch {
	case v.Over:
		return fmt.Sprintf("it has outgrown its memory_limit of %s, and is not used; raise the limit, or choose a coarser group_by or fewer sketches",
			humanize.Bytes(uint64(v.Definition.Config.MemoryLimit)))
	case v.Failed > 0:
		parts := "where or group_by"
		if len(v.Definition.Config.Computed) > 0 {
			parts = "where, group_by or totals"
		}
		return fmt.Sprintf("its %s fails on %d rows, so it is not used; use TRY_CAST or TRY there, or delete the rows", parts, v.Failed)
	}
	return ""
}

// Reduction returns how many times smaller than a table of so many rows it is, both uncompressed; or 0 if that is not known.
func (v *View) Reduction(rows int64) float64 {
	if v.RowsSeen == 0 || v.Bytes == 0 {
		return 0
	}
	return float64(rows) * float64(v.BytesSeen) / float64(v.RowsSeen) / float64(v.Bytes)
}

// Stored implements synopsis.View.
func (v *View) Stored() []*row.Batch {
	if v.Outlived > 0 {
		// The bucket at the table's cutoff is in two parts.
		whole := v.Definition.newLive(noLimit)
		for _, segment := range v.segments() {
			whole.absorb(segment, false)
		}
		v = whole.view()
	}
	return v.segments()
}

// segments exports the groups that have rows.
func (v *View) segments() (batches []*row.Batch) {
	for groups := range slices.Chunk(v.present(0, v.Groups), segmentGroups) {
		batches = append(batches, v.export(groups))
	}
	return batches
}

// segment returns one part of a checkpoint.
func (v *View) segment(i int) *row.Batch {
	groups := row.Sequence(min(segmentGroups, v.Groups-i*segmentGroups))
	for k := range groups {
		groups[k] += int32(i * segmentGroups)
	}
	if v.disturbed() {
		return v.withDoubts(groups)
	}
	return v.export(groups)
}

// export returns groups with the columns of stored.NAME, and then each bucket's first and last time.
func (v *View) export(groups []int32) *row.Batch {
	var columns, spans []row.Column
	n := len(groups)
	for i := range v.dictionaries {
		d, codes := &v.dictionaries[i], gather(nil, v.codes[i], groups)
		if columns = append(columns, d.values.Take(codes)); d.bucketed() {
			spans = append(spans, d.ends(codes, false), d.ends(codes, true))
		}
	}
	columns = append(columns, row.Of(row.Int64.Type(), v.rowCounts(groups)))
	for k := range v.Definition.Config.Totals {
		columns = append(columns, v.totals.Regroup(k).Add(groups, row.Sequence(n), n).Totals(n).Export(n).Columns...)
	}
	for k := range v.sketches {
		sketches := row.Column{Type: row.Blob.Type()}
		for _, g := range groups {
			appendSketch(&sketches, v.sketches[k].at(g))
		}
		columns = append(columns, sketches)
	}
	b := &row.Batch{Schema: v.Definition.StoredSchema(), Columns: columns}
	for i, c := range spans {
		b.Add(fmt.Sprintf("#%s%d", [...]string{"first", "last"}[i%2], i/2), c)
	}
	return b
}

func appendSketch(c *row.Column, sketch []byte) {
	if sketch == nil {
		c.AppendNull()
	} else {
		c.AppendBytes(sketch)
	}
}

func (v *View) rowCounts(groups []int32) []int64 {
	counts := make([]int64, len(groups))
	for i, g := range groups {
		counts[i] = v.rows.at(g)
	}
	return counts
}
