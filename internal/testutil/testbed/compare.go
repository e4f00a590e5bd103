package testbed

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
)

// Lines returns an answer's rows as text.
func Lines(a *answer.Answer) []string {
	lines := make([]string, a.Len())
	for i := range lines {
		values := make([]string, len(a.Columns))
		for column := range values {
			values[column] = a.Rows.Columns[column].Text(i)
		}
		lines[i] = strings.Join(values, " | ")
	}
	return lines
}

// Compare says how an answer contradicts the truth, or returns nil. Names and types must be the same.
// Each row must have its own in the truth, equal in every exact value, with the
// true value of each estimate within slack times its interval. Order is not compared.
func Compare(got, truth *answer.Answer, slack float64) error {
	if !slices.Equal(got.Columns, truth.Columns) {
		return fmt.Errorf("the columns are %v and should be %v", got.Columns, truth.Columns)
	}
	if got.AllGroups && got.Len() != truth.Len() {
		return fmt.Errorf("there are %d rows and should be %d", got.Len(), truth.Len())
	}
	// Rows are looked up by the columns that must match to the letter.
	var keys []int
	for column, c := range got.Rows.Columns[:len(got.Columns)] {
		if !c.Type.Float() && (got.Bounds == nil || got.Bounds[column] == nil) {
			keys = append(keys, column)
		}
	}
	key := func(a *answer.Answer, i int) (text string) {
		for _, column := range keys {
			text += fmt.Sprint(a.Rows.Columns[column].IsNull(i), a.Rows.Columns[column].Text(i), "\x00")
		}
		return text
	}
	unmatched := map[string][]int{}
	for t := range truth.Len() {
		unmatched[key(truth, t)] = append(unmatched[key(truth, t)], t)
	}
	for i := range got.Len() {
		rows := unmatched[key(got, i)]
		at := slices.IndexFunc(rows, func(t int) bool {
			for column := range got.Columns {
				if !agrees(&got.Rows.Columns[column], i, got.Bound(column, i), &truth.Rows.Columns[column], t, slack) {
					return false
				}
			}
			return true
		})
		if at < 0 {
			lines := Lines(truth)
			return fmt.Errorf("no true row agrees with\n%s\nThe first are\n%s", Lines(got)[i], strings.Join(lines[:min(len(lines), 20)], "\n"))
		}
		unmatched[key(got, i)] = slices.Delete(rows, at, at+1)
	}
	return nil
}

func agrees(got *row.Column, i int, in contract.Interval, truth *row.Column, t int, slack float64) bool {
	switch {
	case in.Certainty == contract.Unbounded:
		return true
	case got.IsNull(i) || truth.IsNull(t):
		return got.IsNull(i) == truth.IsNull(t)
	case in.Certainty == contract.Bounded:
		return in.Value-slack*(in.Value-in.Low) <= truth.Float(t) && truth.Float(t) <= in.Value+slack*(in.High-in.Value)
	}
	if same := got.Text(i) == truth.Text(t); same || !got.Type.Float() || math.IsInf(truth.Float(t), 0) {
		return same
	}
	// Doubles depend on the order in which they were added.
	return math.Abs(got.Float(i)-truth.Float(t)) <= 1e-9*max(1, math.Abs(truth.Float(t)))
}
