package decode

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protoTranscoder writes Protobuf's wire format as JSON, with every field of the message's type.
// The library's dynamic messages take some hundred bytes for each two of a message, and pass over a field
// of the wrong wire type, which would then read as zero.
type protoTranscoder struct {
	*output
	// seen is a stack, with the occurrences of each message that is being written.
	seen []occurrence
}

var errNotWireFormat = errors.New("its bytes are not fields")

// occurrence is where a message gives one of its fields, which it may do in any order and many times.
type occurrence struct{ field, tag uint32 }

// protoValue is a message whose fields have been found.
type protoValue struct {
	*protoType
	in []byte
	// seen is in the order of the type's fields, and then of the message.
	seen  []occurrence
	depth int
}

// wireValue is a number's bits, or any other value's bytes.
type wireValue struct {
	bits uint64
	data []byte
}

func (t *protoTranscoder) transcode(of *protoType, value []byte) ([]byte, error) {
	t.begin(len(value))
	t.message(of, value, 0)
	return t.out.Buf, t.err
}

func (t *protoTranscoder) message(of *protoType, in []byte, depth int) {
	if !t.hasRoom(depth) {
		return
	}
	base := len(t.seen)
	t.findFields(of, in)
	if t.err == nil {
		of.write(t, protoValue{protoType: of, in: in, seen: t.seen[base:], depth: depth})
	}
	t.seen = t.seen[:base]
}

func (t *protoTranscoder) findFields(of *protoType, in []byte) {
	base := len(t.seen)
	for at := 0; at < len(in); {
		number, wire, size := protowire.ConsumeField(in[at:])
		if size < 0 {
			t.fail(fmt.Errorf("%s: %w", of.FullName(), malformed(size)))
			return
		}
		if i, known := of.byNumber[number]; known {
			f := &of.fields[i]
			if wire != f.wire && (!f.list || wire != protowire.BytesType || f.message != nil) {
				t.fail(fmt.Errorf("field %d is not written as %s, which is of type %s", number, f.FullName(), f.kind))
				return
			}
			t.seen = append(t.seen, occurrence{field: i, tag: uint32(at)})
		}
		at += size
	}
	slices.SortFunc(t.seen[base:], func(a, b occurrence) int {
		return cmp.Or(cmp.Compare(a.field, b.field), cmp.Compare(a.tag, b.tag))
	})
}

// malformed stands in for the library's errors, whose spelling changes on purpose from build to build.
func malformed(code int) error {
	if errors.Is(protowire.ParseError(code), io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return errNotWireFormat
}

// given returns the occurrences of a field that count. Setting another member of its oneof clears it.
func (v protoValue) given(field uint32) []occurrence {
	byField := func(o occurrence, field uint32) int { return cmp.Compare(o.field, field) }
	from, _ := slices.BinarySearchFunc(v.seen, field, byField)
	to := from
	for to < len(v.seen) && v.seen[to].field == field {
		to++
	}
	own, oneof := v.seen[from:to], v.fields[field].oneof
	if oneof < 0 || len(own) == 0 {
		return own
	}
	for _, other := range v.seen {
		for other.field != field && v.fields[other.field].oneof == oneof && len(own) > 0 && own[0].tag < other.tag {
			own = own[1:]
		}
	}
	return own
}

func (v protoValue) at(o occurrence) (wireValue, protowire.Type) {
	number, wire, size := protowire.ConsumeTag(v.in[o.tag:])
	value, _ := consume(number, wire, v.in[int(o.tag)+size:])
	return value, wire
}

func consume(number protowire.Number, wire protowire.Type, in []byte) (v wireValue, size int) {
	switch wire {
	case protowire.VarintType:
		v.bits, size = protowire.ConsumeVarint(in)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(in)
		v.bits = uint64(bits)
	case protowire.Fixed64Type:
		v.bits, size = protowire.ConsumeFixed64(in)
	case protowire.BytesType:
		v.data, size = protowire.ConsumeBytes(in)
	default:
		v.data, size = protowire.ConsumeGroup(number, in)
	}
	return v, size
}

// last returns the value of the field with a number, or zero.
func (v protoValue) last(number protowire.Number) (value wireValue) {
	field, known := v.byNumber[number]
	if !known {
		return value
	}
	if given := v.given(field); len(given) > 0 {
		value, _ = v.at(given[len(given)-1])
	}
	return value
}

func (t *protoTranscoder) object(v protoValue) {
	t.out.ObjStart()
	for i := range v.fields {
		if i > 0 {
			t.out.Comma()
		}
		t.out.RawStr(v.fields[i].key)
		t.field(v, uint32(i))
	}
	t.out.ObjEnd()
}

func (t *protoTranscoder) field(v protoValue, field uint32) {
	f, given := &v.fields[field], v.given(field)
	switch {
	case f.list:
		t.list(v, f, given)
	case len(given) == 0:
		t.out.RawStr(f.absent)
	case len(given) > 1 && f.message != nil:
		// The parts of a message are merged, as if they had come in one.
		var whole []byte
		for _, o := range given {
			part, _ := v.at(o)
			whole = append(whole, part.data...)
		}
		t.message(f.message, whole, v.depth+1)
	default:
		value, _ := v.at(given[len(given)-1])
		t.value(f, value, v.depth+1)
	}
}

// list writes a repeated field or a map.
func (t *protoTranscoder) list(v protoValue, f *protoField, given []occurrence) {
	opener := f.absent[0]
	t.out.Buf = append(t.out.Buf, opener)
	start := len(t.out.Buf)
	item := func(value wireValue) {
		if len(t.out.Buf) > start {
			t.out.Comma()
		}
		t.value(f, value, v.depth+1)
	}
	for i := 0; i < len(given) && t.err == nil; i++ {
		value, wire := v.at(given[i])
		if wire == f.wire {
			item(value)
			continue
		}
		for packed := value.data; len(packed) > 0 && t.hasRoom(v.depth); {
			value, size := consume(0, f.wire, packed)
			if size < 0 {
				t.fail(fmt.Errorf("%s: %w", f.FullName(), malformed(size)))
				return
			}
			item(value)
			packed = packed[size:]
		}
	}
	t.out.Buf = append(t.out.Buf, opener+2)
}

// entry writes one of a map's, whose key is a string in JSON whatever its type.
func (t *protoTranscoder) entry(v protoValue) {
	key := &v.fields[v.byNumber[1]]
	if key.kind == protoreflect.StringKind {
		t.string(v.last(1).data)
	} else {
		t.out.RawStr(`"`)
		t.value(key, v.last(1), v.depth)
		t.out.RawStr(`"`)
	}
	t.out.RawStr(":")
	t.field(v, v.byNumber[2])
}

func (t *protoTranscoder) value(f *protoField, v wireValue, depth int) {
	switch f.kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		t.message(f.message, v.data, depth)
	case protoreflect.StringKind:
		t.string(v.data)
	case protoreflect.BytesKind:
		t.base64(v.data)
	case protoreflect.BoolKind:
		t.out.Bool(v.bits != 0)
	case protoreflect.EnumKind:
		t.enum(f.Enum(), protoreflect.EnumNumber(v.bits))
	case protoreflect.FloatKind:
		t.float(float64(math.Float32frombits(uint32(v.bits))), 32)
	case protoreflect.DoubleKind:
		t.float(math.Float64frombits(v.bits), 64)
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		t.out.Int32(int32(v.bits))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		t.out.Int64(int64(v.bits))
	case protoreflect.Sint32Kind:
		t.out.Int64(protowire.DecodeZigZag(v.bits & math.MaxUint32))
	case protoreflect.Sint64Kind:
		t.out.Int64(protowire.DecodeZigZag(v.bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		t.out.UInt32(uint32(v.bits))
	default:
		t.out.UInt64(v.bits)
	}
}

// enum writes a value's name, or its number if the producer's schema is the newer.
func (o *output) enum(of protoreflect.EnumDescriptor, number protoreflect.EnumNumber) {
	switch known := of.Values().ByNumber(number); {
	case of.FullName() == "google.protobuf.NullValue":
		o.out.Null()
	case known == nil:
		o.out.Int32(int32(number))
	default:
		o.out.Str(string(known.Name()))
	}
}
