package rollup

import (
	"context"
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
	set   qcs.Set
	index *row.KeyIndex
	// step is a time in which the bucket cannot change. Only one row of each new step goes to the engine.
	step   int64
	byStep map[int64]int32
}

const (
	dayMicros = 86400e6
	mostSteps = 1 << 14
)

func newDimension(set qcs.Set, schema row.Schema) *dimension {
	t := set.Expr(0).Type
	d := &dimension{dictionary: dictionary{values: row.Column{Type: t}}, set: set, index: row.NewKeyIndex([]row.Type{t}, math.MaxInt32)}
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

// assign returns the rows' codes, with row.NoKey where the expression fails.
func (d *dimension) assign(ctx context.Context, db *engine.DB, b *row.Batch) ([]int32, error) {
	if d.bucketed() {
		return d.assignBuckets(ctx, db, b)
	}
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
		return nil, err
	}
	// A row that fails has row.NoKey, which is -1.
	known, codes := append([]int32{row.NoKey}, d.intern(own.Column, nil)...), make([]int32, b.Len())
	for i, code := range own.Codes {
		codes[i] = known[code+1]
	}
	return codes, nil
}

func (d *dimension) evaluate(ctx context.Context, db *engine.DB, b *row.Batch) ([]int32, error) {
	values, failed, err := evaluate(ctx, db, d.set, b)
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

func (d *dimension) assignBuckets(ctx context.Context, db *engine.DB, b *row.Batch) ([]int32, error) {
	if len(d.byStep) > mostSteps {
		clear(d.byStep)
	}
	steps, firstRows, spans, stepOf := d.findSteps(b.Column(d.time.Name))
	var unknown, rows []int32
	for i, step := range steps {
		if _, ok := d.byStep[step]; !ok {
			unknown, rows = append(unknown, int32(i)), append(rows, firstRows[i])
		}
	}
	if unknown != nil {
		codes, err := d.evaluate(ctx, db, b.Take(rows))
		if err != nil {
			return nil, err
		}
		for k, i := range unknown {
			d.byStep[steps[i]] = codes[k]
		}
	}
	codes := make([]int32, len(steps))
	for i, step := range steps {
		if codes[i] = d.byStep[step]; codes[i] != row.NoKey {
			d.widen(codes[i], spans[i])
		}
	}
	return gather(stepOf[:0], codes, stepOf), nil
}

func (d *dimension) widen(code int32, by span) { *d.spans.edit(code) = d.spans.at(code).with(by) }

// findSteps returns the steps that the times fall in, each with its first row and its span, and which of them each row is in.
func (d *dimension) findSteps(times *row.Column) (steps []int64, firstRows []int32, spans []span, stepOf []int32) {
	const nullStep = math.MinInt64
	numbers, current := map[int64]int32{}, int32(-1)
	stepOf = make([]int32, times.Len())
	var start int64 // of the current step
	for i, t := range micros(times) {
		if null := times.IsNull(i); null || current < 0 || !spans[current].seen || uint64(t-start) >= uint64(d.step) {
			start = t - (t%d.step+d.step)%d.step
			step := start
			if null {
				step = nullStep
			}
			var known bool
			if current, known = numbers[step]; !known {
				current, numbers[step] = int32(len(steps)), int32(len(steps))
				steps, firstRows, spans = append(steps, step), append(firstRows, int32(i)), append(spans, span{t, t, !null})
			}
		}
		s := &spans[current]
		stepOf[i], s.first, s.last = current, min(s.first, t), max(s.last, t)
	}
	return steps, firstRows, spans, stepOf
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
