package decode

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// AppendText appends the value that text spells. Outside a string, blanks around it do not count, and no text is NULL.
func AppendText(c *row.Column, def *config.Column, text []byte) error {
	if c.Type.Kind == row.String {
		c.AppendBytes(text)
		return nil
	}
	if len(text) == 0 || text[0] <= ' ' || text[len(text)-1] <= ' ' {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			c.AppendNull()
			return nil
		}
	}
	var err error
	switch c.Type.Kind {
	case row.Bool:
		var v bool
		v, err = parseBool(text)
		row.Append(c, v)
	case row.Float64:
		var v float64
		v, err = parseFloat(text)
		row.Append(c, v)
	case row.Date:
		var days int32
		days, err = parseDate(text, def)
		row.Append(c, days)
	case row.Timestamp:
		var micros int64
		micros, err = parseTimestamp(text, def)
		row.Append(c, micros)
	default:
		err = appendExact(c, def, text)
	}
	if err != nil {
		return fmt.Errorf("%s: %.80q %w", def.Name, text, err)
	}
	return nil
}

// Fits reports whether a column can take the value that text spells.
func Fits(def *config.Column, text []byte, scratch *row.Column) bool {
	*scratch = row.Column{Type: def.Type, Data: scratch.Data[:0]}
	return AppendText(scratch, def, text) == nil
}

var boolWords = [...]string{"true", "false", "1", "0", "t", "f", "yes", "no", "y", "n"}

func parseBool(text []byte) (bool, error) {
	for i, word := range &boolWords {
		if len(word) == len(text) && strings.EqualFold(word, view(text)) {
			return i%2 == 0, nil
		}
	}
	return false, errors.New("is not true or false")
}

func parseFloat(text []byte) (float64, error) {
	// Up to 15 digits and their power of ten are both exact, so one division rounds rightly.
	if digits, places, ok := parseShort(text); ok && digits != 0 && len(text) <= 15 {
		return float64(digits) / float64(powersOfTen[places]), nil
	}
	v, err := strconv.ParseFloat(view(text), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) || bytes.ContainsAny(text, "xX_") {
		return 0, errors.New("is not a finite number")
	}
	return v, nil
}

// view spares a copy for each value. The string must not outlive the call that it is passed to.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
