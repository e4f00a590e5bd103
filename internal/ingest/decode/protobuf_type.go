package decode

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protoType is how one table writes out the messages of a type.
type protoType struct {
	protoreflect.MessageDescriptor
	fields   []protoField
	byNumber map[protowire.Number]uint32
	write    func(*protoTranscoder, protoValue)
	declared Declared
}

type protoField struct {
	protoreflect.FieldDescriptor
	// key is its name and colon in JSON, and absent its value in a message that does not give it.
	key, absent string
	kind        protoreflect.Kind
	wire        protowire.Type
	list        bool
	// oneof is an index, or -1.
	oneof   int
	message *protoType
}

// protoTypes makes those of one schema, each once.
type protoTypes struct {
	*output
	// versions are other versions of the schema, in which a field may have had another name.
	versions protoVersions
	made     map[protoreflect.FullName]*protoType
}

// protoVersions has the definitions of each message type in a subject, the latest first.
type protoVersions map[protoreflect.FullName][]protoreflect.MessageDescriptor

func newProtoTypes(o *output, versions protoVersions) *protoTypes {
	return &protoTypes{output: o, versions: versions, made: map[protoreflect.FullName]*protoType{}}
}

func (p *protoTypes) of(m protoreflect.MessageDescriptor) *protoType {
	if t := p.made[m.FullName()]; t != nil {
		return t
	}
	t := &protoType{MessageDescriptor: m, byNumber: map[protowire.Number]uint32{}, write: writerOf(m)}
	p.made[m.FullName()] = t
	for i := range m.Fields().Len() {
		described := m.Fields().Get(i)
		f := protoField{
			FieldDescriptor: described, key: `"` + p.nameOf(described) + `":`, absent: absentValue(described),
			kind: described.Kind(), wire: wireType(described.Kind()), oneof: -1,
			list: described.Cardinality() == protoreflect.Repeated,
		}
		if oneof := described.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			f.oneof = oneof.Index()
		}
		if described.Message() != nil {
			f.message = p.of(described.Message())
		}
		t.fields, t.byNumber[described.Number()] = append(t.fields, f), uint32(i)
	}
	t.declare()
	return t
}

// nameOf lets a column find a field by its name in JSON, or by one that its number has in another version.
func (p *protoTypes) nameOf(f protoreflect.FieldDescriptor) string {
	own, message := string(f.Name()), f.ContainingMessage()
	names := []string{own, f.JSONName()}
	for _, version := range p.versions[message.FullName()] {
		other := version.Fields().ByNumber(f.Number())
		if other != nil && wireType(other.Kind()) == wireType(f.Kind()) && other.IsList() == f.IsList() {
			names = append(names, string(other.Name()), other.JSONName())
		}
	}
	i := slices.IndexFunc(names, func(name string) bool {
		return p.wants(name) && protoreflect.Name(name).IsValid() && !namesAnother(message, name, f)
	})
	return names[max(i, 0)]
}

func namesAnother(m protoreflect.MessageDescriptor, name string, f protoreflect.FieldDescriptor) bool {
	other := m.Fields().ByName(protoreflect.Name(name))
	if other == nil {
		other = m.Fields().ByJSONName(name)
	}
	return other != nil && other.Number() != f.Number()
}

// absentValue is null only where the wire format tells a field that is not set from one that is zero.
func absentValue(f protoreflect.FieldDescriptor) string {
	switch {
	case f.IsMap():
		return "{}"
	case f.IsList():
		return "[]"
	case f.Message() != nil, f.HasPresence() && !f.HasDefault() && !f.ContainingMessage().IsMapEntry():
		return "null"
	}
	var o output
	switch v := f.Default().Interface().(type) {
	case protoreflect.EnumNumber:
		o.enum(f.Enum(), v)
	case string:
		o.out.Str(v)
	case []byte:
		o.base64(v)
	case float32:
		o.float(float64(v), 32)
	case float64:
		o.float(v, 64)
	default:
		return f.Default().String()
	}
	return string(o.out.Buf)
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	}
	return protowire.VarintType
}

// declaredType returns the column's that suits a field, or zero where only its values can tell.
func declaredType(f protoreflect.FieldDescriptor) row.Type {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return row.Type{}
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.EnumKind:
		return row.String.Type()
	case protoreflect.BoolKind:
		return row.Bool.Type()
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return row.Float64.Type()
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return decimalType(20, 0)
	}
	return row.Int64.Type()
}

// declare says what the type's fields hold, once they are all known.
func (t *protoType) declare() {
	if known, ok := knownTypes[t.FullName()]; ok {
		t.declared.Type = known.Type()
		return
	}
	if isWrapper(t) {
		t.declared.Type = declaredType(t.fields[0].FieldDescriptor)
		return
	}
	t.declared.fields = map[string]*Declared{}
	for _, f := range t.fields {
		declared := &Declared{Type: declaredType(f.FieldDescriptor)}
		if f.message != nil {
			declared = &f.message.declared
		}
		if f.IsList() {
			declared = &Declared{items: declared}
		}
		if !f.IsMap() {
			t.declared.fields[strings.ToLower(string(f.Name()))] = declared
		}
	}
}
