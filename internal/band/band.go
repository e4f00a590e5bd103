// Package band sorts measures by sign and order of magnitude, in Go for a batch and in
// SQL for a scan. The two must agree on every value, so both first round it to a
// float32: a logarithm then never falls within rounding error of a band's edge.
package band

import (
	"fmt"
	"math"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// ID names one band of each measure, in a byte apiece.
type ID int32

// Layout says how a sample divides each stratum into cells. The zero value does not divide them.
type Layout struct {
	Measures []string `json:"measures"`
	// Bits is the width of a band: 2, 4 or 8 for powers of 4, 16 or 256.
	Bits int `json:"bits"`
}

const (
	null = iota
	zero
	notFinite
	firstMagnitude

	// Magnitudes beyond these share the outermost bands.
	smallest, largest = 1e-30, 1e30
	// bias makes every exponent positive. It is a multiple of every width.
	bias = 104
)

// Assign returns the bands of a batch's rows, and their measures with NULL as 0.
func (l Layout) Assign(b *row.Batch) (ids []ID, measures [][]float64) {
	ids = make([]ID, b.Len())
	for _, name := range l.Measures {
		c := b.Column(name)
		values := c.Floats()
		for i, v := range values {
			if ids[i] <<= 8; !c.IsNull(i) {
				ids[i] |= l.of(v)
			}
		}
		measures = append(measures, values)
	}
	return ids, measures
}

func (l Layout) of(v float64) ID {
	size := math.Abs(v)
	switch {
	case v == 0:
		return zero
	case !(size <= math.MaxFloat64):
		return notFinite
	}
	exponent := int(math.Float32bits(float32(min(max(size, smallest), largest)))>>23) - 127
	return ID(firstMagnitude + 2*((exponent+bias)>>(l.Bits/4+1)) + int(math.Float64bits(v)>>63))
}

// SQL returns an INTEGER expression for what Assign computes.
func (l Layout) SQL() string {
	sql := "0"
	for _, name := range l.Measures {
		one := fmt.Sprintf(`CASE WHEN $v IS NULL THEN %d WHEN $v = 0 THEN %d WHEN NOT isfinite($v) THEN %d
			ELSE %d + 2 * ((floor(log2(least(greatest(abs($v), %g), %g)::FLOAT::DOUBLE))::INTEGER + %d) // %d) + ($v < 0)::INTEGER END`,
			null, zero, notFinite, firstMagnitude, smallest, largest, bias, l.Bits)
		sql = "(" + sql + " * 256 + " + strings.ReplaceAll(one, "$v", engine.Ident(name)+"::DOUBLE") + ")"
	}
	return sql
}
