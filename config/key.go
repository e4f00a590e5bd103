package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Keyed reports whether the last row for a key replaces the others.
func (t Table) Keyed() bool { return len(t.Key) > 0 }

// KeyColumns returns the places of the key's columns among the declared ones.
func (t Table) KeyColumns() []int {
	schema := t.Schema()
	places := make([]int, len(t.Key))
	for i, name := range t.Key {
		places[i] = schema.Index(name)
	}
	return places
}

// readKey reads `key: id`, `key: [a, b]` or `key: none`. A column that is called none is written [none].
func readKey(v value, t *Table) {
	if !v.present() {
		return
	}
	items := []value{v}
	switch {
	case v.node.Kind != yaml.ScalarNode:
		items = v.list()
	case strings.EqualFold(v.text(""), "none"):
		t.KeyNone = true
		return
	}
	if len(items) == 0 {
		v.fail("name the columns that tell one row from another, as in [id], or write none")
	}
	for _, item := range items {
		field, found := item.column(*t)
		switch {
		case !found:
		case slices.Contains(t.Key, field.Name):
			item.fail("this column is in the key twice; remove one")
		case t.Columns[t.Schema().Index(field.Name)].Expr != "":
			item.fail("a computed column cannot be in the key; name the columns that it is computed from")
		default:
			t.Key = append(t.Key, field.Name)
		}
	}
}
