package rollup

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sketch"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat/distuv"
)

// shareOf returns the share that a call asks for, if it is a quantile at one constant share.
func shareOf(call *ast.Expr) (float64, bool) {
	switch {
	case call.Distinct:
		return 0, false
	case call.Name == "median":
		return 0.5, len(call.Args) == 1
	case !call.Is(ast.Call, "quantile_cont", "quantile_disc", "approx_quantile") || len(call.Args) != 2:
		return 0, false
	}
	given := call.Args[1]
	literal, double := given.Kind == ast.Number, strings.ContainsAny(given.Name, "eE")
	if given.Is(ast.Cast, "DOUBLE") { // as a driver's parameter is
		given = given.Args[0]
		literal, double = given.Kind == ast.Number || given.Kind == ast.String, true
	}
	share, err := strconv.ParseFloat(given.Name, 64)
	// The engine rounds a double's rank in its own way, and the next rank's value may be far off.
	return share, literal && err == nil && share >= 0 && share <= 1 && (!double || call.Name != "quantile_disc")
}

// sketched is the distinct counts or the quantiles of a column. Only a few of a query's
// groups are merged at a time, so that its memory does not grow with their number.
type sketched struct {
	*View
	*source
	confidence   float64
	groups, into []int32
	ofEdges      pages[[]byte]
	runs         row.Runs
	// keyValues is for a column that is a key, and so has no sketches. listed is what it has counted in the end.
	keyValues    *pairs
	keyEntries   []int32
	room, listed weighed
}

func (m *sketched) merge(groups, into []int32, n int) {
	if m.keyValues == nil {
		m.groups, m.into = append(m.groups, groups...), append(m.into, into...)
		return
	}
	m.keyValues.add(m.room.weigh(m.View, m.keyEntries, groups, into), n)
}

func (m *sketched) absorb(other measure, into []int32, n int) {
	if o := other.(*sketched); m.keyValues == nil {
		m.groups, m.into = append(m.groups, o.groups...), gather(m.into, into, o.into)
	} else {
		m.keyValues.absorb(o.keyValues, into, n)
	}
}

func (m *sketched) add(values *row.Column, into []int32, n int) {
	m.ofEdges.grow(n)
	m.runs.Reset(into, n)
	m.Definition.withBuilder(m.column, func(builder sketch.Builder) {
		extend(&m.ofEdges, builder, builder.Items(values), &m.runs)
	})
}

// sketchesPerWorker is as many as are worth a goroutine.
const sketchesPerWorker = 4096

func (m *sketched) read(ctx context.Context, n int) ([]result, error) {
	if m.keyValues != nil {
		m.listed = m.keyValues.list()
		m.into = m.listed.into
	}
	m.ofEdges.grow(n)
	m.runs.Reset(m.into, n)
	members := make([][]int32, n)
	for group, places := range m.runs.Each {
		members[group] = places
	}
	// Each worker takes a run of the groups with its share of the sketches.
	workers := min(runtime.GOMAXPROCS(0), 1+len(m.into)/sketchesPerWorker)
	parts := make([][]result, workers)
	var running errgroup.Group
	for w, end, taken := 0, 0, 0; w < workers; w++ {
		from := end
		for ; end < n && (w == workers-1 || taken*workers < (w+1)*len(m.into)); end++ {
			taken += len(members[end])
		}
		own := members[from:end]
		running.Go(func() (err error) {
			m.Definition.withBuilder(m.column, func(builder sketch.Builder) { parts[w], err = m.readGroups(ctx, builder, from, own) })
			return err
		})
	}
	err := running.Wait()
	for _, part := range parts[1:] {
		for i, r := range part {
			parts[0][i].values.AppendAll(&r.values)
			parts[0][i].bounds = append(parts[0][i].bounds, r.bounds...)
		}
	}
	return parts[0], err
}

func (m *sketched) readGroups(ctx context.Context, builder sketch.Builder, first int, members [][]int32) (results []result, err error) {
	column := m.typeOf(m.arg.Name)
	for _, call := range m.calls {
		results = append(results, result{values: row.Column{Type: resultType(call, column)}})
	}
	merge := m.merger(builder)
	for i := 0; i < len(members) && err == nil; i++ {
		merge(m.ofEdges.at(int32(first+i)), members[i])
		err = ctx.Err()
		for k := 0; k < len(m.calls) && err == nil; k++ {
			switch merged := builder.(type) {
			case *sketch.HLL:
				err = results[k].addDistinct(merged, m.confidence)
			case *sketch.Quantiles:
				results[k].addQuantile(merged, m.calls[k], column)
			}
		}
	}
	return results, err
}

// merger returns what leaves the builder with one sketch and some of the rollup's groups, by their places.
func (m *sketched) merger(builder sketch.Builder) func(ofEdges []byte, places []int32) {
	if quantiles, ok := builder.(*sketch.Quantiles); ok && m.value != nil {
		items := builder.Items(&m.value.values)
		return func(ofEdges []byte, places []int32) {
			mergeAll(builder, [][]byte{ofEdges})
			for _, place := range places {
				quantiles.Add(items[m.listed.entries[place]], m.listed.rows[place])
			}
		}
	}
	var sketches [][]byte
	return func(ofEdges []byte, places []int32) {
		sketches = append(sketches[:0], ofEdges)
		for _, place := range places {
			sketches = append(sketches, m.sketches[m.column].at(m.groups[place]))
		}
		mergeAll(builder, sketches)
	}
}

// mergeAll leaves the builder with these sketches alone.
func mergeAll(builder sketch.Builder, sketches [][]byte) {
	builder.Reset()
	for some := range slices.Chunk(sketches, 32) {
		// They lie all over the heap. Touching a few first lets their cache misses overlap.
		var touched byte
		for _, s := range some {
			if len(s) > 0 {
				touched |= s[0] | s[len(s)-1]
			}
		}
		runtime.KeepAlive(touched)
		for _, s := range some {
			builder.Merge(s)
		}
	}
}

func continuous(call *ast.Expr) bool { return call.Is(ast.Call, "median", "quantile_cont") }

func resultType(call *ast.Expr, column row.Type) row.Type {
	switch {
	case call.Name == accumulate:
		return row.Blob.Type()
	case countsDistinct(call):
		return row.Int64.Type()
	case continuous(call) && (column.Integer() || call.Args[0].Is(ast.Cast, "DOUBLE")):
		return row.Float64.Type()
	}
	return column
}

func (r *result) bound(e sketch.Estimate) {
	in := contract.Interval{Certainty: contract.Bounded, Value: e.Value, Low: min(e.Low, e.Value), High: max(e.High, e.Value)}
	if in.Low == in.High {
		in.Certainty = contract.Exact
	}
	r.bounds = append(r.bounds, in)
}

// estimates returns the bounds with their reach at each rung, or nil for an exact result.
// A quantile's bin surely holds it. A distinct count's error is normal, in the count's reciprocal.
func (r *result) estimates(from family, confidence float64) []contract.Estimate {
	if r.bounds == nil {
		return nil
	}
	var factors [contract.Rungs]float64
	for rung := range factors {
		factors[rung] = 1
		if from == distinctSketch {
			factors[rung] = distuv.UnitNormal.Quantile(contract.Tail(confidence, rung)) / distuv.UnitNormal.Quantile(contract.Tail(confidence, 0))
		}
	}
	estimates := make([]contract.Estimate, len(r.bounds))
	for i, in := range r.bounds {
		estimates[i] = contract.Estimate{Interval: in, Reach: func(rung int) contract.Reach {
			factor := factors[rung]
			if factor == 1 {
				return contract.Reach{Below: in.Value - in.Low, Above: in.High - in.Value}
			}
			above := in.Value/max(1-factor*(1-in.Value/in.High), 0) - in.Value
			return contract.Reach{Below: factor * (in.Value - in.Low), Above: above}
		}}
	}
	return estimates
}

func (r *result) addDistinct(merged *sketch.HLL, confidence float64) error {
	if r.values.Type.Kind == row.Blob {
		r.values.AppendBytes(merged.Bytes())
		return nil
	}
	e, err := merged.Estimate(confidence)
	row.Append(&r.values, int64(e.Value))
	r.bound(e)
	return err
}

// capAt keeps distinct counts to their groups' rows, so that count(*) - count(DISTINCT x) is never negative.
func (r *result) capAt(rows []int64) {
	counts := row.Values[int64](&r.values)
	for i := range r.bounds {
		in, most := &r.bounds[i], float64(rows[i])
		if in.Value > most {
			// The low end moves too, or it could pass the count.
			counts[i], in.Value, in.Low = rows[i], most, math.Floor(in.Low*most/in.Value)
		}
		if in.High = min(in.High, most); in.Low == in.High {
			in.Certainty = contract.Exact // each row has a hash of its own
		}
	}
}

func (r *result) addQuantile(merged *sketch.Quantiles, call *ast.Expr, column row.Type) {
	if merged.Empty() {
		r.values.AppendNull()
		r.bound(sketch.Estimate{})
		return
	}
	share, _ := shareOf(call)
	e := merged.Discrete(share, !column.Float())
	if continuous(call) {
		e = merged.Continuous(share, !column.Float())
	}
	unit := math.Pow10(int(column.Scale))
	if r.values.Type.Float() {
		e.Value, e.Low, e.High = e.Value/unit, e.Low/unit, e.High/unit
		row.Append(&r.values, e.Value)
		r.bound(e)
		return
	}
	// The middle of the last bin may lie outside the type.
	end := math.Exp2(float64(8*column.Width() - 1))
	if column.Kind == row.Decimal {
		end = math.Pow10(int(column.Precision))
	}
	largest := math.Floor(math.Nextafter(end, 0))
	digits := min(max(math.Trunc(e.Value), -largest), largest)
	r.values.AppendInt(row.WideFloat(digits))
	r.bound(sketch.Estimate{Value: digits / unit, Low: math.Floor(e.Low) / unit, High: math.Ceil(e.High) / unit})
}
