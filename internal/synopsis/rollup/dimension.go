package rollup

import (
	"context"
	"fmt"
	"math"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/qcs"
)

// span is the first and the last time that a bucket has seen, in microseconds. It is empty for NULL.
type span struct {
	first, last int64
	seen        bool
}

func (s span) with(o span) span {
	switch {
	case !s.seen:
		return o
	case !o.seen:
		return s
	}
	return span{min(s.first, o.first), max(s.last, o.last), true}
}

// dictionary is one group expression's values, by code.
type dictionary struct {
	values row.Column
	// time is the column that the expression cuts into buckets, if it does. spans is then by code.
	time  row.Field
	spans pages[span]
}

func (d *dictionary) bucketed() bool { return d.time.Name != "" }

// dimension gives rows their codes.
type dimension struct {
	dictionary
	set    qcs.Set
	schema row.Schema
	index  *row.KeyIndex
	// step is a time in which the bucket cannot change. Only one time of each new step goes to the engine.
	step   int64
	byStep map[int64]int32
}

const (
	dayMicros = 86400e6
	mostSteps = 1 << 14
)

func newDimension(set qcs.Set, schema row.Schema) *dimension {
	t := set.Expr(0).Type
	d := &dimension{dictionary: dictionary{values: row.Column{Type: t}}, set: set, schema: schema}
	d.index = row.NewKeyIndex([]row.Type{t}, math.MaxInt32)
	if column, seconds, ok := set.Buckets(0); ok {
		d.time, d.step, d.byStep = schema[schema.Index(column)], seconds*1e6, map[int64]int32{}
	}
	return d
}

// intern returns the codes of values. A skipped one has row.NoKey.
func (d *dimension) intern(values row.Column, skip []bool) []int32 {
	codes := make([]int32, values.Len())
	d.index.Assign([]row.Column{values}, skip, codes)
	if d.values = d.index.Keys()[0]; d.bucketed() {
		d.spans.grow(d.index.Len())
	}
	return codes
}

// assign writes the rows' codes, with row.NoKey where the expression fails.
func (d *dimension) assign(ctx context.Context, db *engine.DB, b *row.Batch, codes []int32) error {
	distinguish := d.distinctValues
	if d.bucketed() {
		distinguish = d.distinctSteps
	}
	known, of, err := distinguish(ctx, db, b)
	// A row that fails has row.NoKey, which is -1.
	known = append([]int32{row.NoKey}, known...)
	for i, value := range of {
		codes[i] = known[value+1]
	}
	return err
}

// distinctValues returns the codes of the values that the rows have, and each row's place among those.
func (d *dimension) distinctValues(ctx context.Context, db *engine.DB, b *row.Batch) (codes, of []int32, err error) {
	own, err := synopsis.Once(ctx, b, "codes of "+d.set.Expr(0).SQL, func() (synopsis.Values, error) {
		values, failed, err := evaluate(ctx, db, d.set, b)
		if err != nil {
			return synopsis.Values{}, err
		}
		index, codes := row.NewKeyIndex([]row.Type{values.Type}, math.MaxInt32), make([]int32, b.Len())
		index.Assign([]row.Column{values}, failed, codes)
		return synopsis.Values{Column: index.Keys()[0], Codes: codes}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	return d.intern(own.Column, nil), own.Codes, nil
}

// bucketsOf returns the codes of some times.
func (d *dimension) bucketsOf(ctx context.Context, db *engine.DB, times row.Column) ([]int32, error) {
	b := row.NewBatch(d.schema.Prioritised())
	for i := range b.Columns {
		for range times.Len() {
			b.Columns[i].AppendNull()
		}
	}
	*b.Column(d.time.Name) = times
	values, failed, err := compute(ctx, db, d.set, b)
	if err != nil {
		return nil, err
	}
	return d.intern(values, failed), nil
}

// evaluate returns the values of a set's one expression, and which rows it fails on, if any may.
func evaluate(ctx context.Context, db *engine.DB, set qcs.Set, b *row.Batch) (row.Column, []bool, error) {
	if b.Schema.Index(row.PriorityColumn) < 0 {
		return compute(ctx, db, set, b)
	}
	values, err := synopsis.Once(ctx, b, set.Expr(0).SQL, func() (v synopsis.Values, err error) {
		v.Column, v.Failed, err = compute(ctx, db, set, b)
		return v, err
	})
	return values.Column, values.Failed, err
}

func compute(ctx context.Context, db *engine.DB, set qcs.Set, b *row.Batch) (values row.Column, failed []bool, err error) {
	// It seldom fails, and the statement that allows for that takes several times as long.
	if e := set.Expr(0); e.Expr.Kind != ast.Column && e.Expr.Find(func(part *ast.Expr) bool { return part.Kind == ast.Unknown }) == nil {
		if computed, err := eval.New(ctx, db).Select(eval.Of(b), nil, []*ast.Expr{e.Expr}); err == nil && computed.Columns[0].Type == e.Type {
			return computed.Columns[0], nil, nil
		}
	}
	columns, failed, err := set.Evaluate(ctx, db, b)
	if err != nil {
		return values, nil, err
	}
	return columns[0], failed, nil
}

// distinctSteps returns the codes of the steps that the rows' times fall in, and each row's place among those.
func (d *dimension) distinctSteps(ctx context.Context, db *engine.DB, b *row.Batch) (codes, of []int32, err error) {
	if len(d.byStep) > mostSteps {
		clear(d.byStep)
	}
	own, _ := synopsis.Once(ctx, b, fmt.Sprint("steps of ", d.time.Name, " by ", d.step), func() (synopsis.Values, error) {
		return d.findSteps(b.Column(d.time.Name)), nil
	})
	ends := micros(&own.Column)
	spanOf := func(i int32) span { return span{ends[2*i], ends[2*i+1], !own.IsNull(int(2 * i))} }
	var unknown, firsts []int32
	for i := range int32(len(ends) / 2) {
		if _, ok := d.byStep[d.stepOf(spanOf(i))]; !ok {
			unknown, firsts = append(unknown, i), append(firsts, 2*i)
		}
	}
	if unknown != nil {
		if codes, err = d.bucketsOf(ctx, db, own.Take(firsts)); err != nil {
			return nil, nil, err
		}
		for k, i := range unknown {
			d.byStep[d.stepOf(spanOf(i))] = codes[k]
		}
	}
	codes = make([]int32, len(ends)/2)
	for i := range int32(len(codes)) {
		if codes[i] = d.byStep[d.stepOf(spanOf(i))]; codes[i] != row.NoKey {
			d.widen(codes[i], spanOf(i))
		}
	}
	return codes, own.Codes, nil
}

func (d *dimension) widen(code int32, by span) { *d.spans.edit(code) = d.spans.at(code).with(by) }

// stepOf returns the start of the step that a span lies in.
func (d *dimension) stepOf(s span) int64 {
	if !s.seen {
		return math.MinInt64
	}
	if s.first < math.MinInt64+d.step {
		return s.first // -infinity, whose step would wrap around to infinity's
	}
	return s.first - (s.first%d.step+d.step)%d.step
}

// findSteps returns the first and the last time of each step that the times fall in, and which step each row is in.
func (d *dimension) findSteps(times *row.Column) synopsis.Values {
	numbers, current := map[int64]int32{}, int32(-1)
	stepOf, all := make([]int32, times.Len()), micros(times)
	var ends []int32 // rows
	var start int64  // of the current step
	seen := false
	for i, t := range all {
		if null := times.IsNull(i); null || !seen || uint64(t-start) >= uint64(d.step) {
			start, seen = d.stepOf(span{t, t, !null}), !null
			var known bool
			if current, known = numbers[start]; !known {
				current, numbers[start] = int32(len(numbers)), int32(len(numbers))
				ends = append(ends, int32(i), int32(i))
			}
		}
		if stepOf[i] = current; t < all[ends[2*current]] {
			ends[2*current] = int32(i)
		} else if t > all[ends[2*current+1]] {
			ends[2*current+1] = int32(i)
		}
	}
	return synopsis.Values{Column: times.Take(ends), Codes: stepOf}
}

// micros returns dates or timestamps as timestamps.
func micros(times *row.Column) []int64 {
	if times.Type.Kind != row.Date {
		return row.Values[int64](times)
	}
	const mostDays = math.MaxInt64/int64(dayMicros) - 1 // dates reach further than timestamps
	out := make([]int64, times.Len())
	for i, days := range row.Values[int32](times) {
		out[i] = min(max(int64(days), -mostDays), mostDays) * dayMicros
	}
	return out
}

// ends returns the first or the last time of each of the buckets, in the time column's own type.
func (d *dictionary) ends(codes []int32, last bool) row.Column {
	out := row.Column{Type: d.time.Type}
	out.Grow(len(codes))
	for _, code := range codes {
		s := d.spans.at(code)
		if last {
			s.first = s.last
		}
		switch {
		case !s.seen:
			out.AppendNull()
		case d.time.Type.Kind == row.Date:
			row.Append(&out, int32(s.first/dayMicros))
		default:
			row.Append(&out, s.first)
		}
	}
	return out
}
