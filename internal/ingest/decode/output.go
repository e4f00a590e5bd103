package decode

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// output is the JSON that a binary message is written out as. It keeps the first failure.
type output struct {
	// wanted has the names that columns use, in lower case.
	wanted map[string]bool

	out   jx.Writer
	limit int
	err   error
}

var (
	errCutShort      = errors.New("it ends too soon")
	errStringNotUTF8 = errors.New("a string is not UTF-8")
)

// A few bytes can claim any number of values that take none, so the output is bounded by the input.
const (
	expansionFloor   = 1 << 20
	expansionFactor  = 200
	expansionCeiling = 128 << 20
)

const clockLayout = "15:04:05.999999"

func (o *output) begin(inputBytes int) {
	o.out.Buf, o.err = o.out.Buf[:0], nil
	o.limit = min(expansionFloor+expansionFactor*inputBytes, expansionCeiling)
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// hasRoom reports whether a value may be written at a depth.
func (o *output) hasRoom(depth int) bool {
	switch {
	case depth > MaxNesting:
		o.fail(errTooDeep)
	case len(o.out.Buf) > o.limit:
		o.fail(fmt.Errorf("its values take more than the limit of %d bytes", o.limit))
	}
	return o.err == nil
}

func (o *output) wants(name string) bool { return o.wanted[strings.ToLower(name)] }

func (o *output) string(text []byte) {
	o.out.ByteStr(text)
	if !utf8.Valid(text) {
		o.fail(errStringNotUTF8)
	}
}

func (o *output) float(v float64, bits int) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		o.out.Str(strconv.FormatFloat(v, 'g', -1, bits))
		return
	}
	o.out.Buf = strconv.AppendFloat(o.out.Buf, v, 'g', -1, bits)
}

func (o *output) time(v time.Time, layout string) {
	o.out.Buf = append(v.UTC().AppendFormat(append(o.out.Buf, '"'), layout), '"')
}

// base64 writes no bytes as an empty string, where the library would write null.
func (o *output) base64(v []byte) {
	o.out.Buf = append(base64.StdEncoding.AppendEncode(append(o.out.Buf, '"'), v), '"')
}
