package testbed

import (
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/answer"
)

// Expected is what the promise asks of the answer to one query, whose first columns are its keys and the rest numbers.
type Expected struct {
	// All is the oracle's answer without HAVING and LIMIT.
	All  *answer.Answer
	Keys int
	// Kept is the oracle's answer to the query itself, or nil if that is All.
	Kept *answer.Answer
	// Top is true where a LIMIT takes the groups with the greatest first value, or the least if Ascending.
	Top, Ascending bool
}

// Check holds an answer to the promise. It fails if the groups are wrong, and returns the largest error relative to the truth.
func (e Expected) Check(got *answer.Answer, allowed float64) (worst float64, err error) {
	kept := e.Kept
	if kept == nil {
		kept = e.All
	}
	if !slices.Equal(got.Columns, kept.Columns) {
		return 0, fmt.Errorf("the columns are %v and should be %v", got.Columns, kept.Columns)
	}
	if got.Len() != kept.Len() {
		return 0, fmt.Errorf("there are %d groups and should be %d", got.Len(), kept.Len())
	}
	truth := kept
	if e.Top {
		truth = e.All
	}
	left := make(map[string]int, truth.Len())
	for t := range truth.Len() {
		left[e.key(truth, t)] = t
	}
	weakest := math.Inf(1)
	for i := range got.Len() {
		t, found := left[e.key(got, i)]
		if !found {
			return 0, fmt.Errorf("this group does not belong, or comes twice: %s", Lines(got)[i])
		}
		delete(left, e.key(got, i))
		for column := e.Keys; column < len(got.Columns); column++ {
			worst = max(worst, relativeError(numberAt(got, column, i), numberAt(truth, column, t)))
		}
		if e.Top {
			weakest = min(weakest, e.score(t))
		}
	}
	for _, t := range left {
		score := e.score(t)
		if score > weakest && !(score-weakest <= allowed*math.Abs(weakest)+nearZero) {
			return worst, fmt.Errorf("this group is left out, and is over the error beyond one that is shown: %s", Lines(truth)[t])
		}
	}
	return worst, nil
}

func (e Expected) key(a *answer.Answer, i int) (text string) {
	for _, c := range a.Rows.Columns[:e.Keys] {
		text += fmt.Sprint(c.IsNull(i), c.Text(i), "\x00")
	}
	return text
}

// score is a true group's first value, turned so that greater sorts first. NULL sorts last, and NaN above all numbers.
func (e Expected) score(t int) float64 {
	c := &e.All.Rows.Columns[e.Keys]
	if c.IsNull(t) {
		return math.Inf(-1)
	}
	value := c.Float(t)
	if math.IsNaN(value) {
		value = math.Inf(1)
	}
	if e.Ascending {
		return -value
	}
	return value
}

// numberAt gives NaN for NULL.
func numberAt(a *answer.Answer, column, i int) float64 {
	if c := &a.Rows.Columns[column]; !c.IsNull(i) {
		return c.Float(i)
	}
	return math.NaN()
}

// nearZero is above what doubles leave of values that cancel.
const nearZero = 1e-9

func relativeError(got, truth float64) float64 {
	switch off := math.Abs(got - truth); {
	case got == truth || off < nearZero || (math.IsNaN(got) && math.IsNaN(truth)):
		return 0
	case math.IsNaN(off / truth):
		return math.Inf(1)
	default:
		return off / math.Abs(truth)
	}
}
