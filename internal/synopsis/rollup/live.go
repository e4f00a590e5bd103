package rollup

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

// Standing is what a rollup knows beside its groups. Checkpoints store it.
type Standing struct {
	// Outlived counts the groups whose rows are gone from the base table.
	Outlived int `json:"outlived"`
	// Empty counts the groups whose rows have all left. They are no part of any answer.
	Empty int `json:"empty,omitzero"`
	// Failed counts the rows that are in no group because an expression fails on them.
	Failed int64 `json:"failed"`
	// Lost counts those that have expired, and so are missing from the outlived groups.
	Lost int64 `json:"lost"`
	// RowsSeen and BytesSeen measure the rows that were folded in, filtered out or not.
	RowsSeen  int64 `json:"rows_seen"`
	BytesSeen int64 `json:"bytes_seen"`
	// Over means that it passed its memory limit, and has let go of all its groups.
	Over bool `json:"over"`
}

// live is a rollup that takes in batches.
type live struct {
	Standing
	def         *Definition
	limit       int64
	dimensions  []*dimension
	index       *index
	rows        pages[int64]
	totals      *row.Totals
	sketches    []pages[[]byte]
	sketchBytes int64
	// marked says, for each distinct sketch, in which groups it may hold a value that has left.
	marked []pages[bool]
	// leaving has the values that have left since the last view, and have not come back.
	leaving map[distinctValue]struct{}
	misses  *synopsis.Misses
	// A segment of groups has a new stamp whenever it changes, and is checkpointed only then.
	stamp  string
	stamps []string
	runs   row.Runs
	// unsketched is nil but in a build.
	unsketched *unsketched
}

const segmentGroups = 4096

func (d *Definition) newLive(limit int64) *live {
	l := &live{def: d, limit: limit, totals: row.NewTotals(d.Config.Totals), sketches: make([]pages[[]byte], len(d.sketched())), stamp: rand.Text()}
	for i := range d.Config.GroupBy.Len() {
		l.dimensions = append(l.dimensions, newDimension(d.Config.GroupBy.Only(i), d.Table.Schema()))
	}
	l.index = newIndex(len(l.dimensions))
	l.marked, l.leaving = make([]pages[bool], len(d.Config.Distinct)), map[distinctValue]struct{}{}
	l.misses = &synopsis.Misses{}
	return l
}

// Fold implements synopsis.Live.
func (l *live) Fold(ctx context.Context, b *row.Batch) error {
	if l.Over || b.Len() == 0 {
		return nil
	}
	declared := len(l.def.Table.Columns)
	l.RowsSeen, l.BytesSeen = l.RowsSeen+int64(b.Len()), l.BytesSeen+int64(b.Head(declared).Size())
	known := int32(l.index.count)
	b, err := l.sortIntoGroups(ctx, b)
	if err != nil || b.Len() == 0 {
		return err
	}
	for _, g := range l.runs.GroupOf() {
		count := l.rows.edit(g)
		if *count == 0 && g < known {
			l.Empty--
		}
		*count++
	}
	l.totals.Add(l.totalled(b), &l.runs)
	for k, f := range l.def.sketched() {
		l.def.withBuilder(k, func(builder sketch.Builder) {
			items := builder.Items(b.Column(f.Name))
			if l.unsketched != nil {
				l.unsketched.items[k] = append(l.unsketched.items[k], items...)
				return
			}
			l.sketchBytes += extend(&l.sketches[k], builder, items, &l.runs)
			l.welcomeBack(k, items)
		})
	}
	l.enforceLimit()
	return nil
}

// sortIntoGroups returns the rows that are in a group, with their computed totals, and sorts them into runs.
// It adds the groups that are new, and counts the rows on which an expression fails.
func (l *live) sortIntoGroups(ctx context.Context, b *row.Batch) (*row.Batch, error) {
	b, err := l.filter(ctx, b.Head(len(l.def.Table.Columns)+1))
	if err != nil || b.Len() == 0 {
		return b, err
	}
	codes, scratch := make([][]int32, len(l.dimensions)), row.NewScratch()
	defer scratch.Release()
	for i, d := range l.dimensions {
		codes[i] = row.Borrow[int32](scratch, b.Len())
		if err := d.assign(ctx, l.def.Engine, b, codes[i]); err != nil {
			return nil, fmt.Errorf("evaluate group_by: %w", err)
		}
	}
	b, err = l.withComputed(ctx, l.dropFailed(b, codes))
	if err != nil {
		return nil, fmt.Errorf("evaluate totals: %w", err)
	}
	groups := l.place(codes, b.Len(), false)
	l.runs.Reset(groups, l.index.count)
	if l.unsketched != nil {
		l.unsketched.groups = append(l.unsketched.groups, groups...)
	}
	return b, nil
}

func (l *live) totalled(b *row.Batch) (columns []row.Column) {
	for _, f := range l.def.Config.Totals {
		columns = append(columns, *b.Column(f.Name))
	}
	return columns
}

// withComputed returns a batch with a column for each total that is an expression.
func (l *live) withComputed(ctx context.Context, b *row.Batch) (*row.Batch, error) {
	extended := b.Head(len(b.Columns))
	for name, set := range l.def.Config.Computed {
		values, failed, err := evaluate(ctx, l.def.Engine, set, b)
		if err != nil {
			return nil, err
		}
		for _, has := range failed {
			if has {
				l.Failed++
			}
		}
		extended.Add(name, values)
	}
	return extended, nil
}

// extend adds each item to its group's sketch, and returns by how many bytes the sketches grew.
func extend(sketches *pages[[]byte], builder sketch.Builder, items []sketch.Item, byGroup *row.Runs) (grown int64) {
	var own []sketch.Item
	for g, rows := range byGroup.Each {
		own = gather(own[:0], items, rows)
		grown += replace(sketches, g, builder.Extend(sketches.at(g), own))
	}
	return grown
}

func replace(sketches *pages[[]byte], group int32, next []byte) (grown int64) {
	grown = int64(cap(next) - cap(sketches.at(group)))
	*sketches.edit(group) = next
	return grown
}

// filter returns the rows that pass the rollup's condition.
func (l *live) filter(ctx context.Context, b *row.Batch) (*row.Batch, error) {
	if l.def.Config.Where.Len() == 0 {
		return b, nil
	}
	results, failed, err := evaluate(ctx, l.def.Engine, l.def.Config.Where, b)
	if err != nil {
		return nil, fmt.Errorf("evaluate where: %w", err)
	}
	rows := make([]int32, 0, b.Len())
	for i, passes := range row.Values[bool](&results) {
		if passes {
			rows = append(rows, int32(i))
		} else if failed != nil && failed[i] {
			l.Failed++
		}
	}
	if len(rows) == b.Len() {
		return b, nil
	}
	return b.Take(rows), nil
}

// dropFailed takes the rows on which a group expression fails out of a batch and its codes.
func (l *live) dropFailed(b *row.Batch, codes [][]int32) *row.Batch {
	if !slices.ContainsFunc(codes, func(of []int32) bool { return slices.Contains(of, row.NoKey) }) {
		return b
	}
	rows := slices.DeleteFunc(row.Sequence(b.Len()), func(i int32) bool {
		return slices.ContainsFunc(codes, func(of []int32) bool { return of[i] == row.NoKey })
	})
	l.Failed += int64(b.Len() - len(rows))
	for i := range codes {
		codes[i] = gather(nil, codes[i], rows)
	}
	return b.Take(rows)
}

// place returns the groups of n rows that are about to be counted, adding new ones. Outlived ones must come before all others.
func (l *live) place(codes [][]int32, n int, outlived bool) []int32 {
	groups := make([]int32, n)
	if outlived {
		l.index.assign(codes, 0, groups)
		l.Outlived = l.index.count
	} else {
		l.index.assign(codes, l.Outlived, groups)
	}
	count := l.index.count
	l.rows.grow(count)
	l.totals.Grow(count)
	for k := range l.sketches {
		l.sketches[k].grow(count)
	}
	l.stamps = grown(l.stamps, (count+segmentGroups-1)/segmentGroups)
	touched := make([]bool, len(l.stamps)) // a flag is much quicker to write than a string
	for _, g := range groups {
		touched[uint32(g)/segmentGroups] = true
	}
	for segment, is := range touched {
		if is {
			l.stamps[segment] = l.stamp
		}
	}
	return groups
}

// bytes returns the memory that the groups take.
func (l *live) bytes() int64 {
	// A value's hash and slots; a group's slots, row count and place in runs; a column's totals; a slice.
	const indexed, grouped, totalled, sketched = 8 + 20, 24 + 8 + 4, 40, 24
	total := l.index.count * (grouped + 4*len(l.dimensions) + totalled*len(l.def.Config.Totals) + sketched*len(l.sketches))
	for _, d := range l.dimensions {
		total += len(d.values.Data) + 4*len(d.values.Ends) + indexed*d.index.Len() + 24*pageLength*len(d.spans.pages)
	}
	return int64(total) + l.sketchBytes
}

func (l *live) enforceLimit() {
	if l.Empty > 0 && l.bytes() > l.limit {
		l.dropEmpty()
	}
	if l.bytes() > l.limit {
		*l = *l.def.newLive(l.limit)
		l.Over = true
	}
}

// Stale implements synopsis.Live.
func (l *live) Stale() synopsis.Staleness { return synopsis.Staleness{} }

// View implements synopsis.Live.
func (l *live) View() synopsis.View {
	if 4*l.Empty > l.index.count {
		l.dropEmpty()
	}
	return l.view()
}

func (l *live) view() *View {
	l.markDistinct()
	v := &View{
		Misses: l.misses, Standing: l.Standing, Definition: l.def, Groups: l.index.count, Bytes: l.bytes(),
		codes: slices.Clone(l.index.codes), rows: l.rows.snapshot(), totals: l.totals.Snapshot(), stamps: slices.Clone(l.stamps),
	}
	for i, d := range l.dimensions {
		v.bands = append(v.bands, sync.OnceValue(func() *bands { return v.measureBands(i) }))
		v.dictionaries = append(v.dictionaries, dictionary{values: d.values, time: d.time, spans: d.spans.snapshot()})
	}
	for k := range l.sketches {
		v.sketches = append(v.sketches, l.sketches[k].snapshot())
	}
	for k := range l.marked {
		v.marked = append(v.marked, l.marked[k].snapshot())
	}
	l.stamp = rand.Text()
	return v
}
