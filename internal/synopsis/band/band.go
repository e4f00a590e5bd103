// Package band sorts measures by sign and order of magnitude, in Go for a batch and in
// SQL for a scan. The two must agree on every value, so both first round it to a
// float32: a logarithm then never falls within rounding error of a band's edge.
package band

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// ID names one band of each measure, in a byte apiece.
type ID int32

// Layout says how a sample divides each stratum into cells. The zero value does not divide them.
type Layout struct {
	// Measures names columns. A computed measure is a column named by its expression.
	Measures []string `json:"measures"`
	// Bits is the width of a band: 2, 4 or 8 for powers of 4, 16 or 256.
	Bits int `json:"bits"`
}

// Equal reports whether two layouts give the same bands.
func (l Layout) Equal(o Layout) bool { return l.Bits == o.Bits && slices.Equal(l.Measures, o.Measures) }

const (
	null = iota
	zero
	notFinite
	firstMagnitude

	// Magnitudes beyond these, of 1e-30 and 1e30, share the outermost bands.
	leastExponent, greatestExponent = -100, 99
	// bias makes every exponent positive. It is a multiple of every width.
	bias = 104
)

// Assign returns the bands of a batch's rows, and their measures with NULL as 0.
func (l Layout) Assign(b *row.Batch, scratch *row.Scratch) (ids []ID, measures [][]float64) {
	ids = row.Borrow[ID](scratch, b.Len())
	clear(ids)
	// Without its fraction, a float32 is a power of two in the same band.
	var byExponent [1 << 9]ID
	for i := range byExponent {
		byExponent[i] = l.positive(min(max(i&0xff-127, leastExponent), greatestExponent)) + ID(i>>8)
	}
	for _, name := range l.Measures {
		c := b.Column(name)
		values := c.FloatsIn(scratch)
		for i, v := range values {
			id := byExponent[math.Float32bits(float32(v))>>23]
			if magnitude := math.Float64bits(v) << 1; magnitude == 0 {
				id = zero
			} else if magnitude >= 0x7ff<<53 {
				id = notFinite
			}
			ids[i] = ids[i]<<8 | id
		}
		for i, isNull := range c.Nulls {
			if isNull {
				ids[i] = ids[i]&^0xff + null
			}
		}
		measures = append(measures, values)
	}
	return ids, measures
}

// positive returns the band of a power of two. That of its negative is the next.
func (l Layout) positive(exponent int) ID {
	return ID(firstMagnitude + 2*((exponent+bias)>>(l.Bits/4+1)))
}

// Range holds a band's values. It is infinite where they have no bound, and Low is above High for the band of NULL.
type Range struct{ Low, High float64 }

// Range returns that of one measure's band in an ID.
func (l Layout) Range(id ID, measure int) Range {
	own := int(id >> (8 * (len(l.Measures) - 1 - measure)) & 0xff)
	switch own {
	case null:
		return Range{math.Inf(1), math.Inf(-1)}
	case zero:
		return Range{}
	case notFinite:
		return Range{math.Inf(-1), math.Inf(1)}
	}
	const float32Rounding = 1e-6
	exponent := (own-firstMagnitude)/2*l.Bits - bias
	least, most := math.Ldexp(1-float32Rounding, exponent), math.Ldexp(1, exponent+l.Bits)
	if exponent <= leastExponent {
		least = 0
	}
	if exponent+l.Bits > greatestExponent {
		most = math.Inf(1)
	}
	if negative := (own-firstMagnitude)%2 == 1; negative {
		return Range{-most, -least}
	}
	return Range{least, most}
}

// SQL returns an INTEGER expression for what Assign computes.
func (l Layout) SQL() string {
	sql := "0"
	for _, name := range l.Measures {
		one := fmt.Sprintf(`CASE WHEN abs($v) BETWEEN 1e-30 AND 1e30
			THEN (2 * floor(log2(abs($v)::FLOAT::DOUBLE) * %g::DOUBLE) + %d)::INTEGER + ($v < 0)::INTEGER
			WHEN $v IS NULL THEN %d WHEN $v = 0 THEN %d WHEN NOT isfinite($v) THEN %d ELSE if(abs($v) < 1, %d, %d) + ($v < 0)::INTEGER END`,
			1/float64(l.Bits), l.positive(0), null, zero, notFinite, l.positive(leastExponent), l.positive(greatestExponent))
		sql = "(" + sql + " * 256 + " + strings.ReplaceAll(one, "$v", ast.Ident(name)+"::DOUBLE") + ")"
	}
	return sql
}
