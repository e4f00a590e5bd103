package parse

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/internal/engine"
)

// node is a JSON value of DuckDB's tree. The allow-list walks all of it, so that a
// construct which we have never seen cannot hide a table or a function.
// Its methods accept nil, which stands for anything absent.
type node struct {
	text     string   // of a string, number or boolean
	keys     []string // of an object
	children []*node  // of an object or array
}

func (n *node) get(key string) *node {
	for i := 0; n != nil && i < len(n.keys); i++ {
		if n.keys[i] == key {
			return n.children[i]
		}
	}
	return nil
}

func (n *node) str(key string) string {
	if child := n.get(key); child != nil {
		return child.text
	}
	return ""
}

func (n *node) flag(key string) bool { return n.str(key) == "true" }

func (n *node) list(key string) []*node {
	if child := n.get(key); child != nil {
		return child.children
	}
	return nil
}

func (n *node) strs(key string) []string {
	var texts []string
	for _, child := range n.list(key) {
		texts = append(texts, child.text)
	}
	return texts
}

// hasKey reports whether an object at any depth has the key.
func (n *node) hasKey(key string) bool {
	return slices.Contains(n.keys, key) || slices.ContainsFunc(n.children, func(child *node) bool { return child.hasKey(key) })
}

// offset returns where the node starts in the statement, or -1.
func (n *node) offset() int {
	offset, err := strconv.Atoi(n.str("query_location"))
	if err != nil {
		return -1
	}
	return offset
}

func decodeNode(d *jx.Decoder) (*node, error) {
	n := &node{}
	add := func(d *jx.Decoder) error {
		child, err := decodeNode(d)
		n.children = append(n.children, child)
		return err
	}
	var err error
	switch d.Next() {
	case jx.Object:
		err = d.Obj(func(d *jx.Decoder, key string) error {
			n.keys = append(n.keys, key)
			return add(d)
		})
	case jx.Array:
		err = d.Arr(add)
	case jx.String:
		n.text, err = d.Str()
	default:
		var raw jx.Raw
		raw, err = d.Raw()
		n.text = string(raw)
	}
	return n, err
}

// parseTree has DuckDB parse text, which lines up with the statement from offset shift on.
func (s *Statement) parseTree(ctx context.Context, db *engine.DB, text string, shift int) (*node, error) {
	result, err := db.Apply(ctx, "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)", text)
	if err != nil {
		return nil, err
	}
	root, err := decodeNode(jx.DecodeBytes(result.Columns[0].Bytes(0)))
	if err != nil {
		return nil, fmt.Errorf("read the syntax tree: %w", err)
	}
	switch statements := root.list("statements"); {
	case strings.HasPrefix(root.str("error_message"), "Max expression depth"):
		// The engine's own message advises a setting that we do not have.
		return nil, s.Mistake(TooLarge, -1, "expressions nest deeper than 1000; simplify the statement")
	case root.str("error_type") == "parser":
		offset, err := strconv.Atoi(root.str("position"))
		if err != nil {
			offset = -1
		}
		return nil, s.Mistake(Syntax, offset-shift, root.str("error_message"))
	case len(statements) != 1:
		return nil, s.Mistake(NotAllowed, -1, readOnly)
	default:
		return statements[0].get("node"), nil
	}
}

const readOnly = "queries are read-only: send one SELECT; rows come in through Kafka"
