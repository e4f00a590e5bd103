package tune

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/span"
)

// Bands cuts a numeric column at each multiple of 10^Step, up to ±10^Top. A column such as a duration has too many
// values to be a key, but the limits that people test it against have few digits, and so fall between such bands.
type Bands struct {
	Column string `json:"column"`
	Top    int    `json:"top"`
	Step   int    `json:"step"`
	// Reach is twice, five or ten times a power of ten, and above each limit. Bands of mostDigits end there.
	Reach float64 `json:"reach"`
	// Whole is true for a column of integers.
	Whole bool `json:"whole,omitempty"`
}

// Bands have at least leastDigits and at most mostDigits. Two kinds are merged where that leaves commonDigits.
const leastDigits, commonDigits, mostDigits = 2, 3, 4

// bandsFor returns the fewest bands that a limit falls between. It reports false if that is no constant of few digits.
func bandsFor(column string, whole bool, limit *ast.Expr) (Bands, bool) {
	bounds := span.Of(limit, 1, func(*ast.Expr) (span.Spans, bool) { return span.Spans{}, false }).Each[0]
	size := math.Abs(bounds.Low/2 + bounds.High/2)
	const rounding, farthest = 1e-9, 1e15
	if !bounds.Finite() || !bounds.HasValues() || bounds.High-bounds.Low > rounding*max(size, 1) || size > farthest {
		return Bands{}, false
	}
	b := Bands{Column: column, Top: 1, Whole: whole}
	if size < 1/farthest {
		return b, true
	}
	b.Top = int(math.Floor(math.Log10(size)+rounding)) + 1
	for _, lead := range []float64{10, 5, 2} {
		if reach := lead * math.Pow10(b.Top-1); reach > size {
			b.Reach = reach
		}
	}
	for b.Step = b.Top - 1; b.digits() <= mostDigits; b.Step-- {
		if whole && b.Step <= 0 {
			b.Top, b.Step = max(b.Top, 1), 0
			return b, true
		}
		if steps := size / math.Pow10(b.Step); math.Abs(steps-math.Round(steps)) < rounding*steps {
			return b, true
		}
	}
	return Bands{}, false
}

func (b Bands) digits() int { return b.Top - b.Step }

// roomy leaves room for larger limits, where that costs few bands.
func (b Bands) roomy() Bands {
	b.Top = max(b.Top, b.Step+leastDigits)
	return b
}

func (b Bands) with(other Bands) Bands {
	b.Top, b.Step, b.Reach = max(b.Top, other.Top), min(b.Step, other.Step), max(b.Reach, other.Reach)
	return b
}

// key gives each multiple of the step a band of its own, so that both > and >= are settled.
func (b Bands) key() string {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 32) }
	power := func(n int) string { return number(math.Pow10(n)) }
	column, end := ast.Name(b.Column), power(b.Top)
	if b.digits() == mostDigits {
		end = number(b.Reach)
	}
	steps := "CAST(" + column + " AS DOUBLE)"
	if b.Step > 0 {
		steps += " / " + power(b.Step)
	} else if b.Step < 0 {
		steps = fmt.Sprintf("round(%s * %s, 6)", steps, power(-b.Step)) // 1.1 × 100 is just over 110
	}
	inside := fmt.Sprintf("floor(%s) + ceil(%[1]s)", steps)
	if b.Whole && b.Step == 0 {
		inside = column
	}
	return fmt.Sprintf("CASE WHEN %[1]s > %[2]s THEN %[3]s WHEN %[1]s < -%[2]s THEN -%[3]s ELSE %[4]s END",
		column, end, power(b.digits()+1), inside)
}

// mostBandings bounds the kinds of bands that one table is known to need.
const mostBandings = 200

// bandsLike returns the workload's bands that serve for some others, which it may have widened.
// It is nil if there is no room.
func (w *Workload) bandsLike(b Bands) *Bands {
	i := slices.IndexFunc(w.bandings, func(known *Bands) bool {
		return known.Column == b.Column && known.with(b).digits() <= max(known.digits(), b.digits(), commonDigits)
	})
	switch {
	case i >= 0:
		*w.bandings[i] = w.bandings[i].with(b)
		return w.bandings[i]
	case len(w.bandings) == mostBandings:
		return nil
	}
	w.bandings = append(w.bandings, &b)
	return &b
}

// worthBanding reports whether bands leave clearly fewer values than their column has.
// The column itself is the better key otherwise: it gives its own totals and quantiles.
func (t *Table) worthBanding(b Bands) bool {
	const fewValues = 2000
	values, ok := t.Count([]string{ast.Name(b.Column)})
	if !ok || values <= fewValues {
		return false
	}
	bands, ok := t.Count([]string{b.key()})
	return ok && 3*bands <= 2*values
}
