package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hamba/avro/v2"
)

// avroTranscoder writes Avro's binary encoding as JSON. A union gives its value with no wrapper, a logical type
// the text that a column reads, and bytes base64. The Avro library's own reader would box every
// value, and believe any length that a message claims.
type avroTranscoder struct {
	*output
	in []byte
}

var errBadChoice = errors.New("it chooses a branch or symbol that the schema does not have")

func (t *avroTranscoder) transcode(schema avro.Schema, value []byte) ([]byte, error) {
	t.in = value
	t.begin(len(value))
	if t.value(schema, 0); len(t.in) > 0 {
		t.fail(fmt.Errorf("%d bytes are left over", len(t.in)))
	}
	return t.out.Buf, t.err
}

func (t *avroTranscoder) long() int64 {
	v, n := binary.Varint(t.in)
	if n <= 0 {
		t.fail(errCutShort)
		return 0
	}
	t.in = t.in[n:]
	return v
}

func (t *avroTranscoder) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(t.in)) {
		t.fail(errCutShort)
		return make([]byte, 8) // enough for any number
	}
	taken, t.in = t.in[:n], t.in[n:]
	return taken
}

func (t *avroTranscoder) value(schema avro.Schema, depth int) {
	if !t.hasRoom(depth) {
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

func (t *avroTranscoder) record(s *avro.RecordSchema, depth int) {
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
func (t *avroTranscoder) nameOf(f *avro.Field) string {
	if i := slices.IndexFunc(f.Aliases(), t.wants); i >= 0 && !t.wants(f.Name()) {
		return f.Aliases()[i]
	}
	return f.Name()
}

// blocks writes an array or a map.
func (t *avroTranscoder) blocks(opener byte, item avro.Schema, depth int) {
	t.out.Buf = append(t.out.Buf, opener)
	start := len(t.out.Buf)
	for count := t.long(); count != 0 && t.err == nil; count = t.long() {
		if count < 0 {
			count = -count
			t.long() // the block's size
		}
		for ; count != 0 && t.err == nil; count-- {
			if len(t.out.Buf) > start {
				t.out.Comma()
			}
			if opener == '{' {
				t.string(t.take(t.long()))
				t.out.RawStr(":")
			}
			t.value(item, depth+1)
		}
	}
	t.out.Buf = append(t.out.Buf, opener+2)
}

func (t *avroTranscoder) primitive(s *avro.PrimitiveSchema) {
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
		t.string(t.take(t.long()))
	case avro.Bytes:
		t.bytes(t.take(t.long()), s.Logical(), false)
	default:
		t.out.Null()
	}
}

func (t *avroTranscoder) bytes(v []byte, logical avro.LogicalSchema, uuid bool) {
	decimal, _ := logical.(*avro.DecimalLogicalSchema)
	switch {
	case decimal != nil && isDecimal(v, decimal.Scale()):
		t.out.Buf = appendUnscaled(t.out.Buf, v, decimal.Scale())
	case uuid && len(v) == 16:
		t.out.Buf = fmt.Appendf(t.out.Buf, `"%x-%x-%x-%x-%x"`, v[:4], v[4:6], v[6:8], v[8:10], v[10:])
	default:
		t.out.Base64(v)
	}
}

func (t *avroTranscoder) integer(v int64, s *avro.PrimitiveSchema) {
	// The library leaves a logical type that it does not know among the properties.
	logical, _ := s.Prop("logicalType").(string)
	if s.Logical() != nil {
		logical = string(s.Logical().Type())
	}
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
		t.time(time.UnixMilli(v), clockLayout)
	case "time-micros":
		t.time(time.UnixMicro(v), clockLayout)
	default:
		t.out.Int64(v)
	}
}
