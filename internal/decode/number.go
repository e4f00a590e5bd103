package decode

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

var (
	errNotNumber = errors.New("is not a number")
	errTooFine   = errors.New("has too many decimal places")
	errTooLarge  = errors.New("is too large")
)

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

func hasPrefix(text []byte, oneOf string) bool {
	return len(text) > 0 && strings.IndexByte(oneOf, text[0]) >= 0
}
