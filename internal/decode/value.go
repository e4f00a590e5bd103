package decode

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unsafe"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// appendText appends the value that text spells.
func appendText(c *row.Column, def *config.Column, text []byte) error {
	var err error
	switch c.Type.Kind {
	case row.String:
		c.AppendBytes(text)
	case row.Bool:
		var v bool
		if v, err = strconv.ParseBool(view(text)); err != nil {
			err = errors.New("is not true or false")
		}
		row.Append(c, v)
	case row.Float64:
		var v float64
		if v, err = strconv.ParseFloat(view(text), 64); err != nil || math.IsNaN(v) || math.IsInf(v, 0) || bytes.ContainsAny(text, "xX_") {
			err = errors.New("is not a finite number")
		}
		row.Append(c, v)
	case row.Date:
		var days int32
		days, err = parseDate(text)
		row.Append(c, days)
	case row.Timestamp:
		var micros int64
		micros, err = parseTimestamp(text, def.Unit)
		row.Append(c, micros)
	default:
		var v row.Int128
		v, err = parseExact(text, c.Type)
		c.AppendInt(v)
	}
	if err != nil {
		return fmt.Errorf("%s: %.80q %w", def.Name, text, err)
	}
	return nil
}

// view spares a copy for each value. The string must not outlive the call that it is passed to.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
