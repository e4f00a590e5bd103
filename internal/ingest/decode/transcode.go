package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/hamba/avro/v2"
)

// transcoder writes Avro's binary encoding as JSON. A union gives its value with no wrapper, a logical type
// the text that a column reads, and bytes base64. The Avro library's own reader would box every
// value, and believe any length that a message claims.
type transcoder struct {
	// wanted has the names that columns use, in lower case.
	wanted map[string]bool

	in    []byte
	out   jx.Writer
	limit int
	err   error
}

var (
	errCutShort  = errors.New("it ends too soon")
	errBadChoice = errors.New("it chooses a branch or symbol that the schema does not have")
)

// A few bytes can claim any number of values that take none, so the output is bounded by the input.
const (
	expansionFloor   = 1 << 20
	expansionFactor  = 200
	expansionCeiling = 128 << 20
)

func (t *transcoder) transcode(schema avro.Schema, value []byte) ([]byte, error) {
	t.in, t.out.Buf, t.err = value, t.out.Buf[:0], nil
	t.limit = min(expansionFloor+expansionFactor*len(value), expansionCeiling)
	if t.value(schema, 0); len(t.in) > 0 {
		t.fail(fmt.Errorf("%d bytes are left over", len(t.in)))
	}
	return t.out.Buf, t.err
}

func (t *transcoder) fail(err error) {
	if t.err == nil {
		t.in, t.err = nil, err
	}
}

func (t *transcoder) long() int64 {
	v, n := binary.Varint(t.in)
	if n <= 0 {
		t.fail(errCutShort)
		return 0
	}
	t.in = t.in[n:]
	return v
}

func (t *transcoder) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(t.in)) {
		t.fail(errCutShort)
		return make([]byte, 8) // enough for any number
	}
	taken, t.in = t.in[:n], t.in[n:]
	return taken
}

func (t *transcoder) value(schema avro.Schema, depth int) {
	switch {
	case depth > MaxNesting:
		t.fail(errTooDeep)
	case len(t.out.Buf) > t.limit:
		t.fail(fmt.Errorf("its values take more than the limit of %d bytes", t.limit))
	}
	if t.err != nil {
		return
	}
	switch s := schema.(type) {
	case *avro.PrimitiveSchema:
		t.primitive(s)
	case *avro.RefSchema:
		t.value(s.Schema(), depth)
	case *avro.RecordSchema:
		t.record(s, depth)
	case *avro.UnionSchema:
		if i := t.long(); i >= 0 && i < int64(len(s.Types())) {
			t.value(s.Types()[i], depth)
		} else {
			t.fail(errBadChoice)
		}
	case *avro.EnumSchema:
		symbol, ok := s.Symbol(int(t.long()))
		if t.out.Str(symbol); !ok {
			t.fail(errBadChoice)
		}
	case *avro.FixedSchema:
		t.bytes(t.take(int64(s.Size())), s.Logical(), s.Prop("logicalType") == "uuid")
	case *avro.ArraySchema:
		t.blocks('[', s.Items(), depth)
	case *avro.MapSchema:
		t.blocks('{', s.Values(), depth)
	default:
		t.out.Null()
	}
}

func (t *transcoder) record(s *avro.RecordSchema, depth int) {
	t.out.ObjStart()
	for i, f := range s.Fields() {
		if i > 0 {
			t.out.Comma()
		}
		t.out.FieldStart(t.nameOf(f))
		t.value(f.Type(), depth+1)
	}
	t.out.ObjEnd()
}

// nameOf lets a renamed field go on filling the column that has its old name.
func (t *transcoder) nameOf(f *avro.Field) string {
	wanted := func(name string) bool { return t.wanted[strings.ToLower(name)] }
	if i := slices.IndexFunc(f.Aliases(), wanted); i >= 0 && !wanted(f.Name()) {
		return f.Aliases()[i]
	}
	return f.Name()
}

// blocks writes an array or a map.
func (t *transcoder) blocks(opener byte, item avro.Schema, depth int) {
	t.out.Buf = append(t.out.Buf, opener)
	start := len(t.out.Buf)
	for count := t.long(); count != 0; count = t.long() {
		if count < 0 {
			count = -count
			t.long() // the block's size
		}
		for ; count != 0 && t.err == nil; count-- {
			if len(t.out.Buf) > start {
				t.out.Comma()
			}
			if opener == '{' {
				t.text()
				t.out.RawStr(":")
			}
			t.value(item, depth+1)
		}
	}
	t.out.Buf = append(t.out.Buf, opener+2)
}

func (t *transcoder) text() {
	text := t.take(t.long())
	if t.out.ByteStr(text); !utf8.Valid(text) {
		t.fail(errors.New("a string is not UTF-8"))
	}
}

func (t *transcoder) primitive(s *avro.PrimitiveSchema) {
	switch s.Type() {
	case avro.Boolean:
		t.out.Bool(t.take(1)[0] != 0)
	case avro.Int, avro.Long:
		t.integer(t.long(), s)
	case avro.Float:
		t.float(float64(math.Float32frombits(binary.LittleEndian.Uint32(t.take(4)))), 32)
	case avro.Double:
		t.float(math.Float64frombits(binary.LittleEndian.Uint64(t.take(8))), 64)
	case avro.String:
		t.text()
	case avro.Bytes:
		t.bytes(t.take(t.long()), s.Logical(), false)
	default:
		t.out.Null()
	}
}

func (t *transcoder) float(v float64, bits int) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		t.out.Str(strconv.FormatFloat(v, 'g', -1, bits))
		return
	}
	t.out.Buf = strconv.AppendFloat(t.out.Buf, v, 'g', -1, bits)
}

func (t *transcoder) bytes(v []byte, logical avro.LogicalSchema, uuid bool) {
	decimal, _ := logical.(*avro.DecimalLogicalSchema)
	switch {
	case decimal != nil && len(v) <= maxDecimalBytes && decimal.Scale() <= 3*maxDecimalBytes:
		t.out.Buf = appendUnscaled(t.out.Buf, v, decimal.Scale())
	case uuid && len(v) == 16:
		t.out.Buf = fmt.Appendf(t.out.Buf, `"%x-%x-%x-%x-%x"`, v[:4], v[4:6], v[6:8], v[8:10], v[10:])
	default:
		t.out.Base64(v)
	}
}

func (t *transcoder) integer(v int64, s *avro.PrimitiveSchema) {
	// The library leaves a logical type that it does not know among the properties.
	logical, _ := s.Prop("logicalType").(string)
	if s.Logical() != nil {
		logical = string(s.Logical().Type())
	}
	const clock = "15:04:05.999999"
	switch strings.TrimPrefix(logical, "local-") {
	case "date":
		t.time(time.Unix(min(max(v, math.MinInt32), math.MaxInt32)*86400, 0), time.DateOnly)
	case "timestamp-millis":
		t.time(time.UnixMilli(v), time.RFC3339Nano)
	case "timestamp-micros":
		t.time(time.UnixMicro(v), time.RFC3339Nano)
	case "timestamp-nanos":
		t.time(time.Unix(0, v), time.RFC3339Nano)
	case "time-millis":
		t.time(time.UnixMilli(v), clock)
	case "time-micros":
		t.time(time.UnixMicro(v), clock)
	default:
		t.out.Int64(v)
	}
}

func (t *transcoder) time(v time.Time, layout string) {
	t.out.Buf = append(v.UTC().AppendFormat(append(t.out.Buf, '"'), layout), '"')
}
