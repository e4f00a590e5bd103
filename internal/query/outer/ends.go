package outer

import (
	"math"
	"strconv"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/compound"
)

// The way of intervals into a compound statement and out again, as the columns that compound.Ends describes.

// WithEnds returns the rows of a block's answer, and says which columns have ends. The answer is exact, or has kept
// the promise under the terms, so all its values are within their error at once.
func WithEnds(a *answer.Answer, terms contract.Contract) (rows *row.Batch, estimated []bool) {
	rows, estimated = &row.Batch{}, make([]bool, len(a.Columns))
	add := func(c row.Column) { rows.Add("c"+strconv.Itoa(len(rows.Columns)), c) }
	for _, c := range a.Rows.Columns[:len(a.Columns)] {
		add(c)
	}
	for column, intervals := range a.Bounds {
		if intervals == nil {
			continue
		}
		estimated[column] = true
		for _, end := range endsOf(&a.Rows.Columns[column], intervals, terms) {
			add(end)
		}
	}
	return rows, estimated
}

func endsOf(values *row.Column, intervals []contract.Interval, terms contract.Contract) []row.Column {
	ends := make([]row.Column, compound.Ends)
	for i := range ends {
		ends[i].Type = row.Float64.Type()
	}
	for i, in := range intervals {
		if values.IsNull(i) {
			for end := range ends {
				ends[end].AppendNull()
			}
			continue
		}
		value := values.Float(i)
		low, high := terms.Range(value)
		if in.Certainty == contract.Exact {
			low, high, in.Low, in.High = value, value, value, value
		}
		for end, at := range [compound.Ends]float64{low, high, min(in.Low, value), max(in.High, value)} {
			row.Append(&ends[end], at)
		}
	}
	return ends
}

// TakeEnds trades the ends in a statement's answer for its bounds.
// It returns how many times too wide the worst value's are for a contract.
func TakeEnds(a *answer.Answer, estimated []bool, terms contract.Contract) (shortfall float64) {
	ends := a.Rows.Columns[len(estimated):]
	a.Rows, a.Bounds = a.Rows.Head(len(estimated)), make([][]contract.Interval, len(estimated))
	for column, values := range a.Rows.Columns {
		if !estimated[column] {
			continue
		}
		sureLow, sureHigh, low, high := &ends[0], &ends[1], &ends[2], &ends[3]
		ends, a.Bounds[column] = ends[compound.Ends:], make([]contract.Interval, values.Len())
		for i := range values.Len() {
			switch {
			case values.IsNull(i) != sureLow.IsNull(i) || values.IsNull(i) != sureHigh.IsNull(i):
				return math.Inf(1)
			case values.IsNull(i) || sureLow.Float(i) == sureHigh.Float(i):
				continue
			}
			value := values.Float(i)
			shortfall = max(shortfall, terms.Shortfall(value, sureLow.Float(i), sureHigh.Float(i)))
			a.Bounds[column][i] = contract.Interval{
				Certainty: contract.Bounded, Value: value, Low: min(low.Float(i), value), High: max(high.Float(i), value),
			}
		}
	}
	return shortfall
}
