package catalog

import (
	"slices"
	"strings"
)

// Within returns the listing as one sees it who may read only the named tables: those, their synopses,
// and the views that read no others.
// The same names give the same listing, so what is cached by listing is shared only among those with the same rights.
func (l *Listing) Within(tables []string) *Listing {
	key := strings.Join(tables, "\x00")
	found, ok := l.parts.Load(key)
	if !ok {
		withheld := func(table string) bool {
			return !slices.ContainsFunc(tables, func(name string) bool { return strings.EqualFold(name, table) })
		}
		hidden := func(e *Entry) bool { return slices.ContainsFunc(e.Reads(), withheld) }
		found, _ = l.parts.LoadOrStore(key, &Listing{
			Tables:  slices.DeleteFunc(slices.Clone(l.Tables), func(t *Table) bool { return withheld(t.Config.Name) }),
			Entries: slices.DeleteFunc(slices.Clone(l.Entries), hidden),
			whole:   l,
		})
	}
	part, _ := found.(*Listing)
	return part
}

// Whole returns the listing that this one is part of, or else itself.
func (l *Listing) Whole() *Listing {
	if l.whole == nil {
		return l
	}
	return l.whole
}
