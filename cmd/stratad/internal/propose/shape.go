package propose

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/internal/ingest/decode"
)

const (
	maxColumns = 1000
	// maxDepth is how deep objects are taken apart. One that lies deeper is kept as JSON text.
	maxDepth = 6
	// maxSchemas is how many are asked for a field's type.
	maxSchemas = 100
)

// shape is the fields that some messages, or their keys, have had.
type shape struct {
	root node
	// fields counts those outside arrays, and itemFields the others, which must not crowd them out.
	fields, itemFields int
	// unread is the first message that is not JSON objects.
	unread []byte
	// schemas are those of a registry or a file. carried are those that came beside a payload, by their text.
	schemas []*decode.Declared
	carried map[string]*decode.Declared
}

// node is a field, whatever its letter case.
type node struct {
	name     string
	children []*node
	byName   map[string]*node
	// values is nil unless the field has held something other than an object or null.
	values *values
	// objects counts those that it has held, and lists the arrays that had only objects, and at least one.
	objects, lists int64
	// items stands for the items of its arrays, if any.
	items  *node
	inItem bool
}

func (s *shape) see(message []byte) (ok bool) {
	d := jx.DecodeBytes(message)
	for ok = utf8.Valid(message) && d.Next() != jx.Invalid; ok && d.Next() != jx.Invalid; {
		if d.Next() == jx.Array {
			ok = d.Arr(func(d *jx.Decoder) error { return s.object(d, &s.root, 0) }) == nil
		} else {
			ok = s.object(d, &s.root, 0) == nil
		}
	}
	if !ok && s.unread == nil {
		s.unread = bytes.Clone(message)
	}
	return ok
}

func (s *shape) declare(schema *decode.Declared) {
	if schema != nil && len(s.schemas) < maxSchemas && !slices.Contains(s.schemas, schema) {
		s.schemas = append(s.schemas, schema)
	}
}

func (s *shape) object(d *jx.Decoder, parent *node, depth int) error {
	parent.objects++
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		n := s.child(parent, key)
		switch {
		case n == nil:
			return d.Skip()
		case depth == 0 && n.name == "schema" && d.Next() == jx.Object:
			return s.schema(d, n)
		}
		return s.value(d, n, depth)
	})
}

// schema notes what may be Kafka Connect's, which comes again in every message.
func (s *shape) schema(d *jx.Decoder, n *node) error {
	text, err := d.Raw()
	if _, known := s.carried[string(text)]; known || err != nil {
		n.objects++
		return err
	}
	if s.carried == nil {
		s.carried = map[string]*decode.Declared{}
	}
	if len(s.carried) < maxSchemas {
		s.carried[string(text)] = decode.ConnectSchema(text)
	}
	return s.value(jx.DecodeBytes(text), n, 0)
}

func (s *shape) value(d *jx.Decoder, n *node, depth int) (err error) {
	var text []byte
	kind := d.Next()
	switch {
	case kind == jx.Null:
		return d.Skip()
	case kind == jx.Object && depth < maxDepth:
		return s.object(d, n, depth+1)
	default:
		text, err = d.Raw()
	}
	if text = bytes.TrimSpace(text); err != nil || decode.IsUnavailable(text) {
		return err
	}
	switch {
	case kind == jx.String:
		text, err = jx.DecodeBytes(text).StrBytes()
	case kind == jx.Array && depth < maxDepth:
		err = s.array(jx.DecodeBytes(text), n, depth+1)
	}
	if n.values == nil {
		n.values = newValues(n.name)
	}
	n.values.see(text, kind == jx.String)
	return err
}

func (s *shape) array(d *jx.Decoder, n *node, depth int) error {
	if n.items == nil {
		n.items = &node{name: n.name, inItem: true}
	}
	items, before := int64(0), n.items.objects
	err := d.Arr(func(d *jx.Decoder) error {
		items++
		return s.value(d, n.items, depth)
	})
	if items > 0 && n.items.objects-before == items {
		n.lists++
	}
	return err
}

func (s *shape) child(parent *node, key []byte) *node {
	if n := parent.byName[string(key)]; n != nil || len(key) == 0 {
		return n
	}
	if n := parent.child(string(key)); n != nil {
		return n
	}
	count := &s.fields
	if parent.inItem {
		count = &s.itemFields
	}
	if *count++; *count > maxColumns {
		return nil
	}
	n := &node{name: string(key), inItem: parent.inItem}
	if parent.byName == nil {
		parent.byName = map[string]*node{}
	}
	parent.children, parent.byName[n.name], parent.byName[strings.ToLower(n.name)] = append(parent.children, n), n, n
	return n
}

func (n *node) child(name string) *node { return n.byName[strings.ToLower(name)] }

// isWrapped reports whether the messages are Kafka Connect's, with a schema and a payload.
func (s *shape) isWrapped() bool {
	return s.root.child("schema") != nil && s.root.child("payload") != nil
}

// declaredAt returns what each schema says of a path from the root.
func (s *shape) declaredAt(path []string) (all []*decode.Declared) {
	for _, schema := range s.schemas {
		all = append(all, schema.At(path))
	}
	if s.isWrapped() && len(path) > 0 && strings.EqualFold(path[0], "payload") {
		for _, schema := range s.carried {
			all = append(all, schema.At(path[1:]))
		}
	}
	return slices.DeleteFunc(all, func(d *decode.Declared) bool { return d == nil })
}

// leaf is a field that makes a column.
type leaf struct {
	*node
	path []string
}

func (n *node) leaves(path []string) (leaves []leaf) {
	if path != nil && (n.children == nil || n.values != nil || n.isVariableScale()) {
		return []leaf{{n, path}}
	}
	for _, child := range n.children {
		leaves = append(leaves, child.leaves(append(slices.Clip(path), child.name))...)
	}
	return leaves
}

// isVariableScale reports whether the field has held Debezium's decimals of no fixed scale.
func (n *node) isVariableScale() bool {
	scale, value := n.byName["scale"], n.byName["value"]
	return len(n.children) == 2 && n.values == nil && scale != nil && value != nil &&
		scale.values != nil && scale.values.numbers == scale.values.count &&
		value.values != nil && value.values.isBase64()
}
