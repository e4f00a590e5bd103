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
		switch kind := d.Next(); {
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
			n.values.see(bytes.TrimSpace(text))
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
func (s *shape) columns(warn func(string, ...any)) (rowsPath []string, columns []column) {
	rows := &s.root
	for _, envelope := range [][2]string{{"payload", "schema"}, {"after", "op"}} {
		if inner := rows.byName[envelope[0]]; inner != nil && inner.children != nil && inner.values == nil && rows.byName[envelope[1]] != nil {
			rows, rowsPath = inner, append(rowsPath, inner.name)
		}
	}
	if s.fields > maxColumns {
		warn("the messages have over %d fields, and the rest are left out", maxColumns)
	}
	var walk func(n *node, path []string)
	walk = func(n *node, path []string) {
		if path != nil && (n.children == nil || n.values != nil) {
			c := column{Name: freeName(strings.Join(path, "_"), columns), reading: reading{Type: "string"}}
			if len(path) > 1 || c.Name != path[0] {
				c.Path = path
			}
			if n.values != nil && n.children == nil {
				c.reading = n.values.best(c.Name, warn)
			}
			columns = append(columns, c)
			return
		}
		for _, child := range n.children {
			walk(child, append(slices.Clip(path), child.name))
		}
	}
	walk(rows, nil)
	return rowsPath, columns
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
