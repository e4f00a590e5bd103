package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/reservoir"
)

// matching is the sampled rows that pass a filter.
type matching struct {
	// keys are the groups that the QCS does not settle, and values what the aggregates read.
	keys   []key
	values *row.Batch
	// stretches divides the rows by cell. Segments are sorted by cell, so they are long.
	stretches []sample.Stretch
}

// key is a column, or the numbers of its values in a dictionary.
type key struct {
	row.Column
	dictionary *row.Column
}

func (k *key) take(rows []int32) row.Column {
	taken := k.Take(rows)
	if k.dictionary == nil {
		return taken
	}
	return k.dictionary.Take(row.Values[int32](&taken))
}

// readRows filters a reading, and evaluates the keys and the values of what passes.
func (g *grouping) readRows(reading *sample.Reading) (*matching, error) {
	stored, passed := eval.Rows{Schema: reading.Schema}, make([][]int32, len(reading.Segments))
	for k, s := range reading.Segments {
		stored.Batches, passed[k] = append(stored.Batches, s.Batch), s.Places(g.scratch)
	}
	if !g.evaluator.Narrow(stored, passed, g.block.Filter) {
		return g.askEngine(stored, passed, g.narrowPartly(reading, stored, passed))
	}
	m := g.evaluate(stored, passed)
	if m == nil {
		return g.askEngine(stored, passed, nil)
	}
	m.stretches = stretchesAmong(reading.Segments, passed)
	return m, nil
}

// narrowPartly sets the rows that pass what the evaluator can test of the filter, and returns the rest of that.
func (g *grouping) narrowPartly(reading *sample.Reading, stored eval.Rows, passed [][]int32) (rest *ast.Expr) {
	for k, s := range reading.Segments {
		passed[k] = s.Places(g.scratch)
	}
	for _, part := range g.block.Filter.Conjuncts() {
		left := make([][]int32, len(passed))
		for k, rows := range passed {
			left[k] = slices.Clone(rows)
		}
		if !part.HasJoined() && g.evaluator.Narrow(stored, left, part) {
			copy(passed, left)
		} else {
			rest = ast.And(rest, part)
		}
	}
	return rest
}

// askEngine is readRows for expressions that the evaluator declines.
func (g *grouping) askEngine(stored eval.Rows, passed [][]int32, filter *ast.Expr) (*matching, error) {
	items := slices.Concat(g.arguments, g.keys, []*ast.Expr{ast.Col(basetable.CellColumn)})
	read := stored.Gather(passed, slices.Concat(items, filter.Conjuncts())...)
	rows, err := g.evaluator.Ask(eval.Of(read), filter, items)
	if err != nil {
		return nil, err
	}
	m := &matching{values: rows, stretches: sample.Stretches(row.Values[reservoir.CellID](&rows.Columns[len(items)-1]))}
	for _, column := range rows.Columns[len(g.arguments) : len(items)-1] {
		m.keys = append(m.keys, key{Column: column})
	}
	return m, nil
}

// evaluate returns nil if the evaluator declines.
func (g *grouping) evaluate(stored eval.Rows, passed [][]int32) *matching {
	m := &matching{values: g.evaluator.Values(stored, passed, g.arguments)}
	if m.values == nil {
		return nil
	}
	for _, e := range g.keys {
		k, ok := g.coded(e, stored.Schema, passed)
		if !ok {
			computed := g.evaluator.Values(stored, passed, []*ast.Expr{e})
			if computed == nil {
				return nil
			}
			k.Column = computed.Columns[0]
		}
		m.keys = append(m.keys, k)
	}
	return m
}

// coded reads a column of strings through the segments' dictionaries, if they all have one.
func (g *grouping) coded(e *ast.Expr, schema row.Schema, passed [][]int32) (k key, ok bool) {
	column, count := schema.Index(e.Name), 0
	if e.Kind != ast.Column || column < 0 || schema[column].Type.Kind != row.String {
		return k, false
	}
	for _, rows := range passed {
		count += len(rows)
	}
	index, codes := row.NewKeyIndex([]row.Type{schema[column].Type}, math.MaxInt32), row.Borrow[int32](g.scratch, count)
	rest := codes
	for segment, rows := range passed {
		d := g.view.Dictionary(segment, column)
		if d == nil {
			return k, false
		}
		numbers, own := make([]int32, d.Values.Len()), d.Codes
		index.Assign([]row.Column{d.Values}, nil, numbers)
		for i, at := range rows {
			rest[i] = numbers[own[at]]
		}
		rest = rest[len(rows):]
	}
	return key{row.Of(row.Int32.Type(), codes), &index.Keys()[0]}, true
}

// stretchesAmong divides some of each segment's read rows, end to end, by cell.
func stretchesAmong(segments []sample.Segment, passed [][]int32) (stretches []sample.Stretch) {
	var at int32
	for k, s := range segments {
		rest := passed[k]
		stretches = slices.Grow(stretches, min(len(s.Stretches), len(rest)))
		for _, whole := range s.Stretches {
			if last := whole.To - 1; len(rest) > 0 && rest[0] <= last {
				n, _ := slices.BinarySearch(rest[:min(len(rest), int(whole.To-whole.From))], last+1)
				stretches = append(stretches, sample.Stretch{Cell: whole.Cell, From: at, To: at + int32(n)})
				rest, at = rest[n:], at+int32(n)
			}
		}
	}
	return stretches
}

// number gives each of n rows a number below count, which is the same where all the keys are.
func (g *grouping) number(keys []key, n int) (numbers []int32, count int) {
	numbers, count = row.Borrow[int32](g.scratch, n), 1
	clear(numbers)
	for i := range keys {
		// Codes, months and the like are close together, and need no hashing.
		switch k := &keys[i]; {
		case count == 0 || k.Nulls != nil || n == 0:
			count = 0
		case k.Type.Kind == row.Int32 || k.Type.Kind == row.Date:
			count = addDigit(numbers, row.Values[int32](&k.Column), count)
		case k.Type.Kind == row.Int64:
			count = addDigit(numbers, row.Values[int64](&k.Column), count)
		default:
			count = 0
		}
	}
	if count > 0 {
		return numbers, count
	}
	columns := make([]row.Column, len(keys))
	for i, k := range keys {
		columns[i] = k.Column
	}
	index := row.NewKeyIndex(row.Types(columns), math.MaxInt32)
	index.Assign(columns, nil, numbers)
	return numbers, index.Len()
}

// addDigit extends numbers that are below count by one more key.
// It returns their new count, or 0 if that would be too large.
func addDigit[T int32 | int64](numbers []int32, values []T, count int) int {
	const most = 1 << 16
	least, greatest := values[0], values[0]
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	span := uint64(int64(greatest) - int64(least))
	if span >= uint64(most/count) {
		return 0
	}
	for i, v := range values[:len(numbers)] {
		numbers[i] += int32(v-least) * int32(count)
	}
	return count * int(span+1)
}
