package rollup

import (
	"context"
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

var errNeverCounted = errors.New("a row has left that it had not counted")

// distinctValue is a value in one of a group's distinct sketches.
type distinctValue struct {
	group, sketch int32
	item          sketch.Item
}

// mostLeaving bounds the values that wait to see whether they come back.
const mostLeaving = 1 << 20

// Remove implements synopsis.Live.
func (l *live) Remove(ctx context.Context, b *row.Batch) error {
	if l.Over {
		l.misses.Miss() // it may fit now
		return nil
	}
	failed := l.Failed
	b, err := l.sortIntoGroups(ctx, b)
	l.Failed = failed - (l.Failed - failed)
	if err != nil || b.Len() == 0 {
		return err
	}
	l.totals.Subtract(l.totalled(b), &l.runs)
	for g, rows := range l.runs.Each {
		count := l.rows.edit(g)
		*count -= int64(len(rows))
		if *count < 0 {
			return errNeverCounted
		}
		if *count == 0 {
			l.Empty++
		}
	}
	for k, f := range l.def.sketched() {
		l.def.withBuilder(k, func(builder sketch.Builder) { l.reduce(k, builder, b.Column(f.Name)) })
	}
	if len(l.leaving) > mostLeaving {
		l.markDistinct()
	}
	return nil
}

// reduce takes values out of sketch k of their groups.
func (l *live) reduce(k int, builder sketch.Builder, values *row.Column) {
	items, sketches := builder.Items(values), &l.sketches[k]
	quantiles, subtracts := builder.(*sketch.Quantiles)
	var own []sketch.Item
	for g, rows := range l.runs.Each {
		own = gather(own[:0], items, rows)
		switch {
		case l.rows.at(g) == 0:
			l.sketchBytes += replace(sketches, g, nil)
			l.setMarked(k, g, false)
		case subtracts:
			l.sketchBytes += replace(sketches, g, quantiles.Without(sketches.at(g), own))
		case !isMarked(l.marked, k, g):
			for _, item := range own {
				if item != 0 {
					l.leaving[distinctValue{g, int32(k), item}] = struct{}{}
				}
			}
		}
	}
}

// welcomeBack notes the values that have left a group and come again, as those of an update that keeps them do.
func (l *live) welcomeBack(k int, items []sketch.Item) {
	if len(l.leaving) == 0 || k >= len(l.marked) {
		return
	}
	for g, rows := range l.runs.Each {
		for _, i := range rows {
			delete(l.leaving, distinctValue{g, int32(k), items[i]})
		}
	}
}

// markDistinct marks the distinct sketches that may hold a value which no row has any longer.
func (l *live) markDistinct() {
	for value := range l.leaving {
		l.setMarked(int(value.sketch), value.group, l.rows.at(value.group) > 0)
	}
	if len(l.leaving) > 0 {
		l.leaving = map[distinctValue]struct{}{}
	}
}

func (l *live) setMarked(k int, group int32, marked bool) {
	if k < len(l.marked) && marked != isMarked(l.marked, k, group) {
		l.marked[k].grow(int(group) + 1)
		*l.marked[k].edit(group) = marked
	}
}

func isMarked(marked []pages[bool], k int, group int32) bool {
	return k < len(marked) && int(group) < marked[k].len() && marked[k].at(group)
}

// doubtsColumn ends a segment of a checkpoint. It has a byte for each distinct sketch, and then the totals' doubts.
const doubtsColumn = "#doubts"

// withDoubts returns export's columns and doubtsColumn.
func (v *View) withDoubts(groups []int32) *row.Batch {
	b, doubts := v.export(groups), row.Column{Type: row.Blob.Type()}
	var own []byte
	for _, g := range groups {
		own = append(own[:0], make([]byte, len(v.marked))...)
		for k := range v.marked {
			if isMarked(v.marked, k, g) {
				own[k] = 1
			}
		}
		doubts.AppendBytes(v.totals.AppendDoubts(own, g))
	}
	b.Add(doubtsColumn, doubts)
	return b
}

func (l *live) takeDoubts(b *row.Batch, groups []int32) {
	if b.Schema.Index(doubtsColumn) < 0 {
		return
	}
	doubts := b.Column(doubtsColumn)
	for i, g := range groups {
		own := doubts.Bytes(i)
		for k := range l.marked {
			l.setMarked(k, g, own[k] == 1)
		}
		l.totals.SetDoubts(g, own[len(l.marked):])
	}
}

// present returns the groups from one number up to another that have rows.
func (v *View) present(from, to int) []int32 {
	groups := make([]int32, 0, to-from)
	for g := int32(from); g < int32(to); g++ {
		if v.Empty == 0 || v.rows.at(g) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

// adopt takes in some of a view's groups.
func (l *live) adopt(v *View, groups []int32, outlived bool) {
	for some := range slices.Chunk(groups, segmentGroups) {
		l.absorb(v.withDoubts(some), outlived)
	}
}

// successor returns a rollup with no groups that is to take this one's place.
func (l *live) successor() *live {
	next := l.def.newLive(l.limit)
	next.Failed, next.RowsSeen, next.BytesSeen, next.misses = l.Failed, l.RowsSeen, l.BytesSeen, l.misses
	return next
}

// dropEmpty frees the groups whose rows have all left.
func (l *live) dropEmpty() {
	v, next := l.view(), l.successor()
	next.Lost = l.Lost
	next.adopt(v, v.present(0, v.Outlived), true)
	next.adopt(v, v.present(v.Outlived, v.Groups), false)
	*l = *next
}
