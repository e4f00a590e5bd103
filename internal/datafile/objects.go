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

// maxObjectBytes is the most that a topic's message can be allowed.
const maxObjectBytes = 32 << 20

var errObjectTooLong = fmt.Errorf("its row has more than the limit of %d bytes; shorten it", maxObjectBytes)

// objects gives each row as it is written. An object lasts until the next.
//
// The engine's reader is of no use here: it does not tell a fault's line, lets NaN pass, which no topic would,
// and runs out of memory on a long stream.
func (f jsonFile) objects(ctx context.Context, yield func(object []byte) error) error {
	var offset int64
	err := f.withText(func(text *bufio.Reader) error {
		source := &boundedReader{text: text}
		d := json.NewDecoder(source)
		var value json.RawMessage
		for inArray := false; ctx.Err() == nil; {
			source.left = maxObjectBytes
			more := d.More()
			offset = d.InputOffset()
			var next [1]byte
			_, _ = d.Buffered().Read(next[:]) // it stays zero at the end
			bracket := (inArray && !more) || (!inArray && next[0] == '[')
			var err error
			if bracket {
				_, err = d.Token()
			} else {
				err = d.Decode(&value)
			}
			switch {
			case errors.Is(err, io.EOF) && !inArray:
				return nil
			case errors.Is(err, io.EOF):
				return badRow{errors.New("the array is not closed")}
			case errors.Is(err, errObjectTooLong):
				return badRow{err}
			case err != nil:
				return badRow{fmt.Errorf("not valid JSON: %w", err)}
			case bracket:
				inArray = !inArray
				continue
			case !utf8.Valid(value):
				return badRow{errNotUTF8}
			case value[0] != '{':
				return badRow{fmt.Errorf("expected a JSON object, not %.20q", value)}
			}
			if err := yield(value); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	if _, ok := errors.AsType[badRow](err); ok {
		return at("line", f.lineAfter(offset), err)
	}
	return err
}

// boundedReader fails past so many bytes, where io.LimitedReader would pass for the end of the file.
type boundedReader struct {
	text io.Reader
	left int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, errObjectTooLong
	}
	n, err := r.text.Read(p)
	r.left -= n
	return n, err
}

// lineAfter returns the line of the first thing at or after an offset, past any comma there.
func (f jsonFile) lineAfter(offset int64) int64 {
	line := int64(1)
	// The line that was reached will do, should the text fail now.
	_ = f.withText(func(text *bufio.Reader) error {
		for n := int64(0); ; n++ {
			c, err := text.ReadByte()
			if err != nil || (n >= offset && c > ' ' && (c != ',' || n > offset)) {
				return err
			}
			if c == '\n' {
				line++
			}
		}
	})
	return line
}
