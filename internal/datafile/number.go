package datafile

import "bytes"

func isDigit(c byte) bool { return c-'0' <= 9 }

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// cutSign knows the ways in which accountants and typesetters write a minus.
func cutSign(cell []byte) (rest []byte, negative bool) {
	switch n := len(cell); {
	case n < 2:
	case cell[0] == '-':
		return cell[1:], true
	case cell[0] == '(' && cell[n-1] == ')':
		return cell[1 : n-1], true
	case cell[n-1] == '-':
		return cell[:n-1], true
	}
	return bytes.CutPrefix(cell, []byte("−"))
}

// thousandsMark returns the mark that the text starts with, if it is one that may part thousands.
func thousandsMark(text []byte, decimalMark byte) []byte {
	for _, mark := range []string{",", ".", " ", "'", "\u00a0", "\u202f"} {
		if len(text) > len(mark) && string(text[:len(mark)]) == mark && mark[0] != decimalMark {
			return text[:len(mark)]
		}
	}
	return nil
}

// rewriteNumber appends a number as JSON has it, with every digit that it is written with.
// With a leading zero or a plus sign it is no number but a code, such as a postcode or a telephone number.
func rewriteNumber(to, cell []byte, decimalMark byte) (number []byte, ok bool) {
	rest, negative := cutSign(cell)
	if negative {
		to = append(to, '-')
	}
	whole, rest := cutDigits(rest)
	to = append(to, whole...)
	switch {
	case len(whole) == 0 && len(rest) > 0 && rest[0] == decimalMark:
		to = append(to, '0')
	case len(whole) == 0 || (len(whole) > 1 && whole[0] == '0'):
		return to, false
	case len(rest) == 0:
		return to, true
	case len(whole) <= 3 && whole[0] != '0':
		mark := thousandsMark(rest, decimalMark)
		for mark != nil && bytes.HasPrefix(rest, mark) {
			var group []byte
			group, rest = cutDigits(rest[len(mark):])
			if len(group) != 3 {
				return to, false
			}
			to = append(to, group...)
		}
	}
	if len(rest) > 1 && rest[0] == decimalMark && isDigit(rest[1]) {
		var fraction []byte
		fraction, rest = cutDigits(rest[1:])
		to = append(append(to, '.'), fraction...)
	}
	return append(to, rest...), len(rest) == 0 || isExponent(rest)
}

func isExponent(text []byte) bool {
	if len(text) < 2 || (text[0] != 'e' && text[0] != 'E') {
		return false
	}
	power := text[1:]
	if power[0] == '-' || power[0] == '+' {
		power = power[1:]
	}
	digits, rest := cutDigits(power)
	return len(digits) > 0 && len(rest) == 0
}
