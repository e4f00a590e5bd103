package row

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomKeys has strings of every length around a word's, with NUL bytes, and NULLs in some batches only.
func randomKeys(r *rand.Rand, rows int) *Batch {
	b := NewBatch(Schema{{"s", String.Type()}, {"n", Int32.Type()}, {"b", Int8.Type()}, {"h", HugeInt.Type()}})
	nulls := r.IntN(2) == 0
	for range rows {
		for k := range b.Columns {
			switch c := &b.Columns[k]; {
			case nulls && r.IntN(6) == 0:
				c.AppendNull()
			case k == 0:
				c.AppendString(strings.Repeat("a", r.IntN(10)) + []string{"", "\x00", "\xff"}[r.IntN(3)])
			default:
				c.AppendInt(Wide(r.Int64N(3) - 1))
			}
		}
	}
	return b
}

func spell(columns []Column, i int) (text string) {
	for k := range columns {
		text += columns[k].Text(i) + "|"
	}
	return text
}

func TestKeyIndexNumbersKeysAsAMapWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for width := range 5 {
		index, numbers := NewKeyIndex(Types(randomKeys(r, 0).Columns[:width]), 1<<20), map[string]int32{}
		for range 20 {
			b := randomKeys(r, r.IntN(1200))
			ids := make([]int32, b.Len())
			index.Assign(b.Columns[:width], nil, ids)
			keys := index.Keys()
			for i, id := range ids {
				key := spell(b.Columns[:width], i)
				if _, seen := numbers[key]; !seen {
					numbers[key] = int32(len(numbers))
				}
				require.Equal(t, numbers[key], id)
				require.Equal(t, key, spell(keys, int(id)))
			}
		}
	}
}

func TestAppendRowsIsAppendFromForEach(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		together, singly := randomKeys(r, 0), randomKeys(r, 0)
		for range 3 {
			src, rows := randomKeys(r, 20), make([]int32, r.IntN(12))
			for i := range rows {
				rows[i] = r.Int32N(21) - 1
				for k := range src.Columns {
					singly.Columns[k].AppendFrom(&src.Columns[k], int(rows[i]))
				}
			}
			together.AppendRows(src, rows)
		}
		require.Equal(t, singly, together)
	}
}
