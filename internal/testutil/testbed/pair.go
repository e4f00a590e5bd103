package testbed

import (
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
)

// Same says how an exact answer differs from the truth, or returns nil. The rows' order counts if ordered is true.
func Same(got, truth *answer.Answer, ordered bool) error {
	if err := Compare(got, truth, 0); err != nil || !ordered {
		return err
	}
	for i := range got.Len() {
		for column := range got.Columns {
			if !agrees(&got.Rows.Columns[column], i, contract.Interval{}, &truth.Rows.Columns[column], i, 0) {
				return fmt.Errorf("row %d is\n%s\nand should be\n%s", i+1, Lines(got)[i], Lines(truth)[i])
			}
		}
	}
	return nil
}

// Paired is a value beside the true one. A NULL is NaN.
type Paired struct {
	contract.Interval
	Truth float64
	// Missing means that the answer lacks the group. The value is then Unbounded.
	Missing bool
}

// Covered reports whether a bounded value's interval holds the truth.
func (p Paired) Covered() bool { return p.Low <= p.Truth && p.Truth <= p.High }

// Pair lines up the numbers of two answers whose first columns are keys, in the truth's order, row by row.
// It fails if the names or types differ, a group comes twice, or an exact value or a claim to have all groups is untrue.
func Pair(got, truth *answer.Answer, keys int) ([]Paired, error) {
	if !slices.Equal(got.Columns, truth.Columns) {
		return nil, fmt.Errorf("the columns are %v and should be %v", got.Columns, truth.Columns)
	}
	key := func(a *answer.Answer, i int) (text string) {
		for _, c := range a.Rows.Columns[:keys] {
			text += fmt.Sprint(c.IsNull(i), c.Text(i), "\x00")
		}
		return text
	}
	rows := make(map[string]int, got.Len())
	for i := range got.Len() {
		rows[key(got, i)] = i
	}
	if len(rows) != got.Len() || (got.AllGroups && got.Len() != truth.Len()) {
		return nil, fmt.Errorf("there are %d rows of %d groups, and should be %d", got.Len(), len(rows), truth.Len())
	}
	var pairs []Paired
	for t := range truth.Len() {
		i, found := rows[key(truth, t)]
		if !found && got.AllGroups {
			return nil, fmt.Errorf("the answer claims all groups and lacks\n%s", Lines(truth)[t])
		}
		for column := keys; column < len(got.Columns); column++ {
			p := Paired{Interval: contract.Interval{Certainty: contract.Unbounded}, Truth: numberAt(truth, column, t), Missing: !found}
			if found {
				p.Interval = got.Bound(column, i)
				p.Value = numberAt(got, column, i)
			}
			if p.Certainty == contract.Exact && !agrees(&got.Rows.Columns[column], i, p.Interval, &truth.Rows.Columns[column], t, 0) {
				return nil, fmt.Errorf("column %d claims to be exact in\n%s\nand should be\n%s", column+1, Lines(got)[i], Lines(truth)[t])
			}
			pairs = append(pairs, p)
		}
	}
	return pairs, nil
}
