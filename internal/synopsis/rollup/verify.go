package rollup

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// maxDifferences keeps a report short: the first few say what is wrong.
const maxDifferences = 10

// Verify implements synopsis.View. It builds the rollup anew, and compares every total and every sketch.
func (v *View) Verify(ctx context.Context, base basetable.Reader, upTo basetable.Batch) ([]string, error) {
	if v.Over {
		return nil, nil // it holds nothing, and status says so
	}
	// Sketches made in other batches may take a little more room.
	rebuilt, err := v.Definition.build(ctx, base, upTo, 2*min(v.Definition.Config.MemoryLimit, noLimit/2))
	if err != nil {
		return nil, err
	}
	var differences []string
	count := 0
	report := func(format string, args ...any) {
		if count++; count <= maxDifferences {
			differences = append(differences, fmt.Sprintf(format, args...))
		}
	}
	if rebuilt.Failed != v.Failed {
		report("its expressions fail on %d rows in the base table, and it has counted %d", rebuilt.Failed, v.Failed)
	}
	truth, matched := rebuilt.view(), 0
	for own := range slices.Chunk(v.present(0, v.Groups), segmentGroups) {
		ours := v.export(own)
		groups := rebuilt.find(ours, v.Outlived-int(own[0]))
		for o, g := range groups {
			if g == row.NoKey {
				report("group %s: the base table has no such rows", v.label(ours, o))
			}
		}
		matched += v.compare(ours, own, truth, groups, report)
	}
	if matched < truth.Groups {
		report("it lacks %d of the base table's groups", truth.Groups-matched)
	}
	if count > maxDifferences {
		differences = append(differences, fmt.Sprintf("and %d more", count-maxDifferences))
	}
	return differences, nil
}

// find returns the numbers of exported groups, of which the first so many are outlived, or row.NoKey.
func (l *live) find(b *row.Batch, outlived int) []int32 {
	codes, groups := make([][]int32, len(l.dimensions)), make([]int32, b.Len())
	for i, d := range l.dimensions {
		codes[i] = d.intern(b.Columns[i], nil)
	}
	for i := range groups {
		first, last := l.Outlived, l.index.count
		if i < outlived {
			first, last = 0, l.Outlived-1
		}
		groups[i] = l.index.find(codes, i, int32(first), int32(last))
	}
	return groups
}

// compare sets each of our exported groups against its own in the truth, and returns how many have one.
// It passes over marked values, which are never served.
func (v *View) compare(ours *row.Batch, own []int32, truth *View, groups []int32, report func(string, ...any)) int {
	var rows, theirGroups []int32
	for o, g := range groups {
		if g != row.NoKey {
			rows, theirGroups = append(rows, int32(o)), append(theirGroups, g)
		}
	}
	theirs, marked := truth.export(theirGroups), make([][]bool, len(rows))
	for t, o := range rows {
		marked[t] = v.markedColumns(own[o])
	}
	for k, f := range v.Definition.StoredSchema() {
		a, b := &ours.Columns[k], &theirs.Columns[k]
		for t, o := range rows {
			switch o := int(o); {
			case marked[t][k]:
			case a.IsNull(o) == b.IsNull(t) && bytes.Equal(a.Bytes(o), b.Bytes(t)):
			case a.IsNull(o) == b.IsNull(t) && f.Type.Float() && a.Float(o) == b.Float(t): // either of 0 and -0 may be the least
			case f.Type.Kind == row.Blob:
				report("group %s: %s is not the sketch of the base table's rows", v.label(ours, o), f.Name)
			case !f.Type.Float() || !strings.HasSuffix(f.Name, "_sum") || !sameSum(ours.Columns[k-1:], o, b.Float(t)):
				report("group %s: %s is %s in the rollup and %s in the base table", v.label(ours, o), f.Name, a.Text(o), b.Text(t))
			}
		}
	}
	return len(rows)
}

// sameSum allows for the order in which doubles were added. stats starts with their count, sum, minimum and maximum.
func sameSum(stats []row.Column, i int, sum float64) bool {
	largest := stats[0].Float(i) * max(math.Abs(stats[2].Float(i)), math.Abs(stats[3].Float(i)))
	return math.IsInf(largest, 0) || math.IsNaN(largest) || math.Abs(stats[1].Float(i)-sum) <= 1e-9*largest
}

func (v *View) label(b *row.Batch, i int) string {
	values := make([]string, len(v.dictionaries))
	for k := range values {
		values[k] = b.Columns[k].Text(i)
	}
	return "(" + strings.Join(values, ", ") + ")"
}
