package sketch_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/datasketches-go/hll"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/sketch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func integers(from, n int) *row.Column {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(from + i)
	}
	return new(row.Of(row.Int64.Type(), values))
}

func texts(values ...string) *row.Column {
	c := &row.Column{Type: row.String.Type()}
	for _, v := range values {
		c.AppendString(v)
	}
	return c
}

// of returns the sketch of a column, and leaves the builder with it.
func of(b sketch.Builder, c *row.Column) []byte {
	made := b.Extend(nil, b.Items(c))
	b.Reset()
	if made != nil {
		b.Merge(made)
	}
	return made
}

func count(t *testing.T, sketches ...[]byte) int64 {
	n, err := sketch.Union(sketches).Count()
	require.NoError(t, err)
	return n
}

// library returns DataSketches' own sketch of the integers from 0.
func library(t testing.TB, precision int, width hll.TgtHllType, n int) hll.HllSketch {
	s, err := hll.NewHllSketch(precision, width)
	require.NoError(t, err)
	for i := range n {
		require.NoError(t, s.UpdateInt64(int64(i)))
	}
	return s
}

func TestAnAccentedLetterCountsOnceWithDataSketchesOwn(t *testing.T) {
	theirs := library(t, 12, hll.TgtHllTypeHll4, 0)
	require.NoError(t, theirs.UpdateString("é"))
	data, err := theirs.ToCompactSlice()
	require.NoError(t, err)
	imported, err := sketch.Import(data)
	require.NoError(t, err)
	assert.EqualValues(t, 1, count(t, imported, of(sketch.NewHLL(12), texts("é"))))
}

func TestTheEmptyStringIsAValue(t *testing.T) {
	assert.EqualValues(t, 2, count(t, of(sketch.NewHLL(12), texts("", "a", ""))))
}

func TestEqualValuesHashAlike(t *testing.T) {
	h := sketch.NewHLL(12)
	assert.Equal(t, of(h, integers(-2, 3)), of(h, new(row.Of(row.Int32.Type(), []int32{0, -1, -2}))))
	assert.EqualValues(t, 2, count(t, of(h, new(row.Of(row.Float64.Type(), []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN()})))))
}

func TestEveryFormOfTheLibrarysImportsAsOurOwn(t *testing.T) {
	for _, precision := range []int{4, 7, 8, 12} {
		for _, n := range []int{0, 1, 7, 8, 24, 25, 384, 385, 30_000} {
			ours := of(sketch.NewHLL(precision), integers(0, n))
			for _, width := range []hll.TgtHllType{hll.TgtHllTypeHll4, hll.TgtHllTypeHll6, hll.TgtHllTypeHll8} {
				theirs := library(t, precision, width, n)
				for _, write := range []func() ([]byte, error){theirs.ToCompactSlice, theirs.ToUpdatableSlice} {
					data, err := write()
					require.NoError(t, err)
					imported, err := sketch.Import(data)
					require.NoError(t, err, "precision %d, %d values, width %d", precision, n, width)
					require.Equal(t, ours, imported, "precision %d, %d values, width %d", precision, n, width)
				}
				estimate, err := theirs.GetCompositeEstimate()
				require.NoError(t, err)
				assert.InDelta(t, estimate, count(t, ours), 0.501)
			}
		}
	}
}

func TestAUnionTakesTheLowestPrecisionOfItsRegisters(t *testing.T) {
	union := sketch.Union([][]byte{
		of(sketch.NewHLL(14), integers(0, 9000)), of(sketch.NewHLL(10), integers(5000, 9000)), of(sketch.NewHLL(4), integers(14_000, 3)),
	})
	assert.Equal(t, of(sketch.NewHLL(10), integers(0, 14_003)), union.Bytes())
}

func TestASketchDependsOnlyOnItsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, b := range []sketch.Builder{sketch.NewHLL(12), sketch.NewQuantiles()} {
		for _, n := range []int{5, 380, 390, 5000} {
			items := b.Items(integers(-n/3, n))
			whole := b.Extend(nil, items)
			random.Shuffle(n, func(i, j int) { items[i], items[j] = items[j], items[i] })
			var extended []byte
			var parts [][]byte
			for part := range slices.Chunk(items, 1+random.IntN(n/2)) {
				extended, parts = b.Extend(extended, part), append(parts, b.Extend(nil, part))
			}
			b.Reset()
			for _, part := range parts {
				b.Merge(part)
			}
			assert.Equal(t, whole, extended)
			assert.Equal(t, whole, b.Bytes())
		}
	}
}

func TestAFewItemsExtendQuantilesAsManyDo(t *testing.T) {
	random, q := rand.New(rand.NewPCG(3, 4)), sketch.NewQuantiles()
	var all []sketch.Item
	var extended []byte
	for round := range 3000 {
		values := row.Column{Type: row.Float64.Type()}
		for range 1 + random.IntN(6) {
			row.Append(&values, math.Round(random.NormFloat64()*math.Pow10(random.IntN(2+round/500))))
		}
		values.AppendNull()
		items := q.Items(&values)
		all, extended = append(all, items...), q.Extend(extended, items)
		if round%50 == 0 {
			require.Equal(t, q.Extend(nil, all), extended)
		}
	}
}

func TestSketchesAreSmall(t *testing.T) {
	h := sketch.NewHLL(sketch.DefaultPrecision)
	assert.Len(t, of(h, integers(0, 3)), 20)
	assert.Len(t, of(h, integers(0, 100_000)), 4136)
}

func TestDistinctCountsAreAsGoodAsClaimed(t *testing.T) {
	next := 0
	for _, c := range []struct{ values, groups int }{{100, 400}, {500, 400}, {3000, 400}, {20_000, 400}, {1_000_000, 60}} {
		var errors, covered float64
		h, truth, groups := sketch.NewHLL(sketch.DefaultPrecision), float64(c.values), float64(c.groups)
		for range c.groups {
			h.Reset()
			h.Add(h.Items(integers(next, c.values)))
			next += c.values
			e, err := h.Estimate(0.95)
			require.NoError(t, err)
			if errors += math.Abs(e.Value-truth) / truth; e.Low <= truth && truth <= e.High {
				covered++
			}
		}
		t.Logf("%d groups of %d values: mean error %.4f, covered %.3f", c.groups, c.values, errors/groups, covered/groups)
		assert.Less(t, errors/groups, 0.017)
		assert.GreaterOrEqual(t, covered/groups, 0.95-3*math.Sqrt(0.95*0.05/groups)) // three standard errors are left to chance
	}
}

func TestQuantilesAreWithinTheirBin(t *testing.T) {
	random, q := rand.New(rand.NewPCG(3, 4)), sketch.NewQuantiles()
	for _, whole := range []bool{false, true} {
		values := make([]float64, 1000)
		for i := range values {
			if values[i] = math.Exp(6*random.NormFloat64()) * float64(random.IntN(4)-1); whole {
				values[i] = math.Round(values[i])
			}
		}
		of(q, new(row.Of(row.Float64.Type(), values)))
		slices.Sort(values)
		for i, truth := range values {
			e := q.Discrete(float64(i+1)/1000, whole)
			require.True(t, e.Low <= truth && truth <= e.High && math.Abs(e.Value-truth) <= math.Abs(truth)/128, "%v for %v", e, truth)
			require.True(t, !whole || math.Abs(truth) > 127 || e.Low == e.High, "%v for %v", e, truth)
		}
	}
}

func TestQuantilesOrderTheOddDoublesAsSQLDoes(t *testing.T) {
	q := sketch.NewQuantiles()
	of(q, new(row.Of(row.Float64.Type(), []float64{-math.NaN(), math.Inf(1), math.Copysign(0, -1), math.Inf(-1)})))
	var got []float64
	for _, share := range []float64{0, 0.5, 0.75, 1} {
		got = append(got, q.Discrete(share, false).Value)
	}
	assert.Equal(t, "[-Inf 0 +Inf NaN]", fmt.Sprint(got))
}

func seeds(t testing.TB) (all [][]byte) {
	for _, n := range []int{3, 20, 3000} {
		for _, width := range []hll.TgtHllType{hll.TgtHllTypeHll4, hll.TgtHllTypeHll6, hll.TgtHllTypeHll8} {
			data, err := library(t, 8, width, n).ToCompactSlice()
			require.NoError(t, err)
			all = append(all, data)
		}
	}
	return all
}

// survives checks that bytes are refused, or else give a sketch that can be counted and imported again.
func survives(t *testing.T, data []byte) {
	imported, err := sketch.Import(data)
	if err != nil {
		require.ErrorIs(t, err, sketch.ErrDamaged)
		return
	}
	require.GreaterOrEqual(t, count(t, imported, imported), int64(0))
	again, err := sketch.Import(imported)
	require.NoError(t, err)
	require.Equal(t, imported, again)
}

func TestADamagedSketchIsAnError(t *testing.T) {
	for _, data := range seeds(t) {
		for n := range data {
			_, err := sketch.Import(data[:n])
			require.ErrorIs(t, err, sketch.ErrDamaged, "%d of %d bytes", n, len(data))
		}
		for bit := range 8 * min(len(data), 48) {
			flipped := slices.Clone(data)
			flipped[bit/8] ^= 1 << (bit % 8)
			survives(t, flipped)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, data := range seeds(f) {
		f.Add(data)
	}
	f.Fuzz(survives)
}
