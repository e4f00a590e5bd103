package rollup

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

const noLimit = math.MaxInt64

// Checkpoint implements synopsis.View. Its parts are the segments of groups, in order.
func (v *View) Checkpoint() (state.Content, error) {
	meta, err := json.Marshal(v.Standing)
	content := state.Content{Meta: meta}
	for i, stamp := range v.stamps {
		content.Parts = append(content.Parts, state.Part{ID: fmt.Sprintf("%s-%d", stamp, i), Make: func() *row.Batch { return v.segment(i) }})
	}
	return content, err
}

// Restore implements synopsis.Definition.
func (d *Definition) Restore(content state.Content) (synopsis.Live, error) {
	var standing Standing
	if err := json.Unmarshal(content.Meta, &standing); err != nil {
		return nil, err
	}
	l := d.newLive(d.Config.MemoryLimit)
	for i, part := range content.Parts {
		b := part.Batch
		if outlived := min(standing.Outlived-l.index.count, b.Len()); outlived > 0 {
			all := row.Sequence(b.Len())
			l.absorb(b.Take(all[:outlived]), true)
			b = b.Take(all[outlived:])
		}
		l.absorb(b, false)
		l.stamps[i], _, _ = strings.Cut(part.ID, "-")
	}
	l.Standing = standing
	return l, nil
}

// absorb merges in groups as View.export gives them.
func (l *live) absorb(b *row.Batch, outlived bool) {
	spans := b.Columns[len(l.def.StoredSchema()):]
	codes := make([][]int32, len(l.dimensions))
	for i, d := range l.dimensions {
		if codes[i] = d.intern(b.Columns[i], nil); d.bucketed() {
			first, last := micros(&spans[0]), micros(&spans[1])
			for k, code := range codes[i] {
				d.widen(code, span{first[k], last[k], !spans[0].IsNull(k)})
			}
			spans = spans[2:]
		}
	}
	groups, columns := l.place(codes, b.Len(), outlived), b.Columns[len(codes):len(l.def.StoredSchema())]
	for i, n := range row.Values[int64](&columns[0]) {
		*l.rows.edit(groups[i]) += n
	}
	l.totals.Merge(row.ImportTotals(l.def.Config.Totals, columns[1:]), groups)
	l.takeDoubts(b, groups)
	for k, sketches := range columns[len(columns)-len(l.sketches):] {
		l.def.withBuilder(k, func(builder sketch.Builder) {
			for i, g := range groups {
				if !sketches.IsNull(i) {
					l.sketchBytes += replace(&l.sketches[k], g, union(builder, l.sketches[k].at(g), sketches.Bytes(i)))
				}
			}
		})
	}
}

func union(builder sketch.Builder, own, other []byte) []byte {
	if own == nil {
		return slices.Clone(other)
	}
	mergeAll(builder, [][]byte{own, other})
	return builder.Bytes()
}
