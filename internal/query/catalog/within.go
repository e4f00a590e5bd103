package catalog

import (
	"slices"
	"strings"
)

// Within returns the listing as one sees it who may read only the named tables: those, their synopses, and the views.
// The same names give the same listing, so what is cached by listing is shared only among those with the same rights.
func (l *Listing) Within(tables []string) *Listing {
	key := strings.Join(tables, "\x00")
	found, ok := l.parts.Load(key)
	if !ok {
		withheld := func(t *Table) bool {
			return t != nil && !slices.ContainsFunc(tables, func(name string) bool {
				return strings.EqualFold(name, t.Config.Name)
			})
		}
		found, _ = l.parts.LoadOrStore(key, &Listing{
			Tables:  slices.DeleteFunc(slices.Clone(l.Tables), withheld),
			Entries: slices.DeleteFunc(slices.Clone(l.Entries), func(e *Entry) bool { return withheld(e.Table) }),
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
