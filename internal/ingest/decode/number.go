package decode

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

var (
	errNotNumber = errors.New("is not a number")
	errTooFine   = errors.New("has too many decimal places")
	errTooLarge  = errors.New("is too large")
)

var powersOfTen = func() (powers [19]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// parseShort reads the numbers that nearly all messages have: up to 18 digits, with no exponent.
func parseShort(text []byte) (digits int64, places int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 18 {
		return 0, 0, false
	}
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == '.' && places == 0 && i+1 < len(text):
			places = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	if negative {
		digits = -digits
	}
	return digits, places, true
}

// appendExact appends an int, a bigint or a decimal.
func appendExact(c *row.Column, def *config.Column, text []byte) error {
	t := c.Type
	switch digits, places, ok := parseShort(text); {
	case def.Base64:
		var err error
		if text, err = appendBase64Decimal(nil, text, int(t.Scale)); err != nil {
			return err
		}
	case !ok:
	case t.Kind == row.Int32 && places == 0 && digits == int64(int32(digits)):
		row.Append(c, int32(digits))
		return nil
	case t.Kind == row.Int64 && places == 0:
		row.Append(c, digits)
		return nil
	case t.Kind == row.Decimal && places <= int(t.Scale) && t.Precision <= 18:
		if missing := int(t.Scale) - places; max(digits, -digits) < powersOfTen[int(t.Precision)-missing] {
			c.AppendInt(row.Wide(digits * powersOfTen[missing]))
			return nil
		}
	}
	v, err := parseExact(text, t)
	c.AppendInt(v)
	return err
}

// maxDecimalBytes leaves room for more digits than any column has.
const maxDecimalBytes = 32

// isDecimal reports whether a number's bytes and scale are few enough to be spelt.
func isDecimal(unscaled []byte, scale int) bool {
	return len(unscaled) <= maxDecimalBytes && max(scale, -scale) <= 3*maxDecimalBytes
}

// appendUnscaled spells a decimal that is given as a big-endian two's-complement integer and its scale.
func appendUnscaled(to, unscaled []byte, scale int) []byte {
	v := new(big.Int).SetBytes(unscaled)
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
	}
	return appendScaled(to, v, scale)
}

// appendScaled spells v over 10^scale, and changes v.
func appendScaled(to []byte, v *big.Int, scale int) []byte {
	if v.Sign() < 0 {
		to = append(to, '-')
	}
	digits := v.Abs(v).String()
	switch {
	case scale < 0 && v.Sign() != 0:
		return append(to, digits+strings.Repeat("0", -scale)...)
	case scale <= 0:
		return append(to, digits...)
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return append(append(append(to, digits[:len(digits)-scale]...), '.'), digits[len(digits)-scale:]...)
}

// parseExact reads an int, a bigint or a decimal's unscaled digits, with no rounding.
func parseExact(text []byte, t row.Type) (row.Int128, error) {
	digits := int(t.Precision)
	if t.Kind != row.Decimal {
		digits = 19
	}
	v, err := parseScaled(text, int(t.Scale), digits)
	if err == nil && ((t.Kind == row.Int32 && v != row.Wide(int64(int32(v.Lo)))) || (t.Kind == row.Int64 && v != row.Wide(int64(v.Lo)))) {
		err = errTooLarge
	}
	if err != nil && !errors.Is(err, errNotNumber) {
		err = fmt.Errorf("%w for %s", err, t)
	}
	return v, err
}

// parseScaled returns the number times 10^scale, which must be whole and have at most so many digits.
// With errTooFine it returns the whole part.
func parseScaled(text []byte, scale, maxDigits int) (v row.Int128, err error) {
	negative := len(text) > 0 && text[0] == '-'
	if negative || (len(text) > 0 && text[0] == '+') {
		text = text[1:]
	}
	whole, rest := cutDigits(text)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent := int64(0)
	if len(rest) > 0 {
		if exponent, err = strconv.ParseInt(view(rest[1:]), 10, 16); err != nil || rest[0]|0x20 != 'e' {
			return v, errNotNumber
		}
	}
	if len(whole)+len(fraction) == 0 {
		return v, errNotNumber
	}
	// The result is the first so many digits, with zeros after the last.
	wanted, digits := len(whole)+scale+int(exponent), 0
	for i := 0; i < len(whole)+len(fraction) || (i < wanted && digits > 0); i++ {
		digit := byte('0')
		if i < len(whole) {
			digit = whole[i]
		} else if i-len(whole) < len(fraction) {
			digit = fraction[i-len(whole)]
		}
		switch {
		case i >= wanted && digit != '0':
			err = errTooFine
		case i >= wanted || (digits == 0 && digit == '0'):
		case digits == maxDigits:
			return v, errTooLarge
		default:
			v, digits = v.Mul(10).Add(row.Wide(int64(digit-'0'))), digits+1
		}
	}
	if negative {
		v = v.Neg()
	}
	return v, err
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}
