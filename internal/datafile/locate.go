package datafile

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// locate finds the line of a fault, which the engine does not tell: that of the first text that is
// not JSON, or else that of the row after so many, for which it gives the cause.
func (f jsonFile) locate(ctx context.Context, rows int64, cause error) error {
	// The fault starts with the first thing after this offset.
	offset := int64(-1)
	err := f.withText(func(text *bufio.Reader) error {
		d := json.NewDecoder(text)
		for inArray := false; ctx.Err() == nil; {
			more := d.More()
			offset = d.InputOffset()
			var next [1]byte
			_, _ = d.Buffered().Read(next[:]) // it stays zero at the end
			var value json.RawMessage
			var err error
			if (inArray && !more) || (!inArray && next[0] == '[') {
				_, err = d.Token()
				inArray = !inArray || err != nil
			} else {
				err = d.Decode(&value)
				rows--
			}
			switch {
			case errors.Is(err, io.EOF) && inArray:
				cause = errors.New("the array is not closed")
			case errors.Is(err, io.EOF):
				offset = -1
			case err != nil:
				cause = fmt.Errorf("not valid JSON: %w", err)
			case !utf8.Valid(value):
				cause = errNotUTF8
			case len(value) > maxObjectBytes:
				cause = fmt.Errorf("its row has more than the limit of %d bytes; shorten it", maxObjectBytes)
			case rows >= 0:
				continue
			}
			return nil
		}
		return context.Cause(ctx)
	})
	if err != nil || offset < 0 {
		return errors.Join(err, cause)
	}
	return f.withText(func(text *bufio.Reader) error {
		line := 1
		for n := int64(0); ; n++ {
			c, err := text.ReadByte()
			if err != nil || (n >= offset && c > ' ' && (c != ',' || n > offset)) {
				return fmt.Errorf("line %d: %w", line, cause)
			}
			if c == '\n' {
				line++
			}
		}
	})
}
