package propose

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/internal/row"
)

const (
	maxColumns = 1000
	// maxDepth is how deep objects are taken apart. One that lies deeper is kept as JSON text.
	maxDepth = 6
)

// shape is the fields that the messages have had.
type shape struct {
	root    node
	fields  int
	decoder jx.Decoder
	// unread is the first message that is not JSON objects.
	unread []byte
	// format is that of the file which the messages are from, if any.
	format string
	// declared, unless nil, gives the types that the file has for some paths, or zero.
	declared func(paths [][]string) ([]row.Type, error)
}

// node is a field, whatever its letter case.
type node struct {
	name     string
	children []*node
	byName   map[string]*node
	// values is nil unless the field has held something other than an object or null.
	values *values
}

func (s *shape) see(message []byte) (ok bool) {
	d := &s.decoder
	d.ResetBytes(message)
	for ok = utf8.Valid(message) && d.Next() != jx.Invalid; ok && d.Next() != jx.Invalid; {
		if d.Next() == jx.Array {
			ok = d.Arr(func(*jx.Decoder) error { return s.object(&s.root, 0) }) == nil
		} else {
			ok = s.object(&s.root, 0) == nil
		}
	}
	if !ok && s.unread == nil {
		s.unread = bytes.Clone(message)
	}
	return ok
}

func (s *shape) object(parent *node, depth int) error {
	return s.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		n := s.child(parent, key)
		var text []byte
		var err error
		kind := d.Next()
		switch {
		case n == nil || kind == jx.Null:
			return d.Skip()
		case kind == jx.Object && depth < maxDepth:
			return s.object(n, depth+1)
		case kind == jx.String:
			text, err = d.StrBytes()
		default:
			text, err = d.Raw()
		}
		if err == nil {
			if n.values == nil {
				n.values = newValues(n.name)
			}
			n.values.see(bytes.TrimSpace(text), kind == jx.String)
		}
		return err
	})
}

func (s *shape) child(parent *node, key []byte) *node {
	if n := parent.byName[string(key)]; n != nil || len(key) == 0 {
		return n
	}
	if n := parent.byName[strings.ToLower(string(key))]; n != nil {
		return n
	}
	if s.fields++; s.fields > maxColumns {
		return nil
	}
	n := &node{name: string(key)}
	if parent.byName == nil {
		parent.byName = map[string]*node{}
	}
	parent.children, parent.byName[n.name], parent.byName[strings.ToLower(n.name)] = append(parent.children, n), n, n
	return n
}

// column is a line under `columns`.
type column struct {
	Name string
	// Path is nil where it is just the name.
	Path []string
	reading
}

// columns leaves out the envelopes of Kafka Connect and Debezium, and gives the way through them.
func (s *shape) columns(warn func(string, ...any)) (rowsPath []string, columns []column, err error) {
	rows := &s.root
	for _, envelope := range [][2]string{{"payload", "schema"}, {"after", "op"}} {
		if inner := rows.byName[envelope[0]]; inner != nil && inner.children != nil && inner.values == nil && rows.byName[envelope[1]] != nil {
			rows, rowsPath = inner, append(rowsPath, inner.name)
		}
	}
	if s.fields > maxColumns {
		warn("the messages have over %d fields, and the rest are left out", maxColumns)
	}
	leaves := rows.leaves(nil)
	types := make([]row.Type, len(leaves))
	if s.declared != nil {
		paths := make([][]string, len(leaves))
		for i, l := range leaves {
			paths[i] = slices.Concat(rowsPath, l.path)
		}
		if types, err = s.declared(paths); err != nil {
			return nil, nil, err
		}
	}
	for i, l := range leaves {
		c := column{Name: freeName(strings.Join(l.path, "_"), columns), reading: reading{Type: "string"}}
		if len(l.path) > 1 || c.Name != l.path[0] {
			c.Path = l.path
		}
		switch {
		case types[i].Kind != row.Invalid:
			c.Type = typeName(types[i])
		case l.values != nil && l.children == nil:
			c.reading = l.values.best(c.Name, s.format, warn)
		}
		columns = append(columns, c)
	}
	return rowsPath, columns, nil
}

// leaf is a field that makes a column.
type leaf struct {
	*node
	path []string
}

func (n *node) leaves(path []string) (leaves []leaf) {
	if path != nil && (n.children == nil || n.values != nil) {
		return []leaf{{n, path}}
	}
	for _, child := range n.children {
		leaves = append(leaves, child.leaves(append(slices.Clip(path), child.name))...)
	}
	return leaves
}

// typeName spells a type as the YAML does.
func typeName(t row.Type) string {
	switch t.Kind {
	case row.String:
		return "string"
	case row.Int32:
		return "int"
	}
	return strings.ToLower(t.String())
}

// freeName returns a name that a table may declare, and that none of the columns has.
func freeName(name string, columns []column) string {
	name = strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")
	if name == "" || name[0] == '#' || row.Hidden.Index(name) >= 0 {
		name = "field" + strings.TrimLeft(name, "#")
	}
	for slices.ContainsFunc(columns, func(c column) bool { return strings.EqualFold(c.Name, name) }) {
		name += "_"
	}
	return name
}
