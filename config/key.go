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

// NoKeyedItems says why a table with a key takes no rows from an array within a message, and what to do.
const NoKeyedItems = "a table with a key would keep the items that a later message leaves out; " +
	"remove rows_path, make the key the message's own, and keep the array in a string column; " +
	"or write `key: none` to keep the items of every version"

// keysItems reports whether the key tells rows apart within a parent that the message or its key names.
func (t Table) keysItems() bool {
	var ofRow, ofParent bool
	for _, i := range t.KeyColumns() {
		ofRow, ofParent = ofRow || t.Columns[i].From == FromRow, ofParent || t.Columns[i].From != FromRow
	}
	return ofRow && ofParent
}
