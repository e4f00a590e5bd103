//go:build bench

package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type table struct {
	title  string
	header []string
	rows   [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) markdown() string {
	if t.rows == nil {
		return ""
	}
	text := "\n### " + t.title + "\n\n"
	for _, cells := range slices.Concat([][]string{t.header, slices.Repeat([]string{"---"}, len(t.header))}, t.rows) {
		text += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return text
}

func (s *suite) detail(title string, header ...string) *table {
	s.details = append(s.details, &table{title: title, header: header})
	return s.details[len(s.details)-1]
}

var verdicts = map[bool]string{true: "yes", false: "**no**"}

// atLeast and atMost add a ratio to the table of measures.
func (s *suite) atLeast(reach, ratio float64, measure, figures string) {
	s.measures.add(measure, figures, times(ratio), "≥ "+times(reach), verdicts[ratio >= reach])
}

func (s *suite) atMost(reach, ratio float64, measure, figures string) {
	s.measures.add(measure, figures, times(ratio), "≤ "+times(reach), verdicts[ratio <= reach])
}

func digits(v float64) string {
	if v >= 100 {
		return humanize.Comma(int64(math.Round(v)))
	}
	return fmt.Sprintf("%.3g", v)
}

func times(ratio float64) string       { return digits(ratio) + "×" }
func ms(d time.Duration) string        { return digits(d.Seconds()*1000) + " ms" }
func size(bytes int64) string          { return digits(float64(bytes)/1e6) + " MB" }
func versus(ours, other string) string { return ours + " against " + other }

func ratio[T time.Duration | int64](a, b T) float64 { return float64(a) / float64(b) }

func percentile(ds []time.Duration, p float64) time.Duration {
	return slices.Sorted(slices.Values(ds))[min(int(p*float64(len(ds))), len(ds)-1)]
}

func geometricMean(ds []time.Duration) time.Duration {
	var logs float64
	for _, d := range ds {
		logs += math.Log(float64(d))
	}
	return time.Duration(math.Exp(logs / float64(len(ds))))
}
