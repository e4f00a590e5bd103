package row

import (
	"math/big"
	"math/bits"
)

// Int128 is a two's-complement integer, laid out as DuckDB's HUGEINT.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Wide returns v as an Int128.
func Wide(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// WideFloat returns the whole part of v, which must lie within ±2^127.
func WideFloat(v float64) Int128 {
	if v < 0 {
		return WideFloat(-v).Neg()
	}
	hi := int64(v / 0x1p64)
	return Int128{Lo: uint64(v - float64(hi)*0x1p64), Hi: hi}
}

// Add returns a+b, wrapping on overflow.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Mul returns a×m, wrapping on overflow.
func (a Int128) Mul(m uint64) Int128 {
	hi, lo := bits.Mul64(a.Lo, m)
	return Int128{Lo: lo, Hi: a.Hi*int64(m) + int64(hi)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{Lo: ^a.Lo, Hi: ^a.Hi}.Add(Int128{Lo: 1}) }

// Float returns a float64 within one rounding of a.
func (a Int128) Float() float64 {
	if a.Hi == int64(a.Lo)>>63 {
		return float64(int64(a.Lo))
	}
	return float64(a.Hi)*0x1p64 + float64(a.Lo)
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	v := big.NewInt(a.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(a.Lo))
}
