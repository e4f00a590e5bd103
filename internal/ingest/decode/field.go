package decode

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// field is a name in a JSON object, or a position in an array, that leads to columns.
type field struct {
	name string
	// path is for messages.
	path string
	// key is how producers write the name and its colon.
	key      string
	columns  []int
	children []*field
	// similar has the children by their names in lower case.
	similar map[string][]*field
	// positions has the children whose names are numbers.
	positions map[int]*field
	// signs are the children that would show the object to be a change of Debezium's. flattened is true if
	// the object is then the row itself, and applies if the table can apply the change.
	signs              []*field
	flattened, applies bool
	// follower is the sibling that came next last time, and first the child that came first.
	follower, first *field

	// How the present object gives the field, and where its value lies.
	match    match
	from, to int
}

// match rises with the claim that a name has on a field.
type match uint8

const (
	absent match = iota
	otherCase
	otherCaseTwice
	exact
	exactTwice
)

// descend returns the field at the end of a path, and adds what is missing.
func (f *field) descend(path []string) *field {
	for _, name := range path {
		lower := string(appendLower(nil, []byte(name)))
		child := named(f.similar[lower], name)
		if child == nil {
			child = &field{name: name, path: name}
			if f.path != "" {
				child.path = f.path + "." + name
			}
			// A name that needs escapes has many spellings, and takes the slow way.
			if quoted := strconv.Quote(name); quoted == `"`+name+`"` {
				child.key = quoted + ":"
			}
			if f.similar == nil {
				f.similar, f.positions = map[string][]*field{}, map[int]*field{}
			}
			f.children, f.similar[lower] = append(f.children, child), append(f.similar[lower], child)
			if position, err := strconv.Atoi(name); err == nil && isPosition(name) {
				f.positions[position] = child
			}
		}
		f = child
	}
	return f
}

// add has a column read from the end of a path.
func (f *field) add(path []string, column int) *field {
	f = f.descend(path)
	f.columns = append(f.columns, column)
	return f
}

func (f *field) watch(names ...string) {
	for _, name := range names {
		f.signs = append(f.signs, f.descend([]string{name}))
	}
}

func (f *field) eachColumn(visit func(column int)) {
	for _, i := range f.columns {
		visit(i)
	}
	for _, child := range f.children {
		child.eachColumn(visit)
	}
}

func isPosition(name string) bool {
	digits, rest := cutDigits([]byte(name))
	return len(digits) > 0 && len(rest) == 0 && (name[0] != '0' || name == "0")
}

func (f *field) hasOnlyPositions() bool {
	return len(f.positions) > 0 && len(f.positions)+len(f.signs) == len(f.children)
}

func named(fields []*field, name string) *field {
	for _, f := range fields {
		if f.name == name {
			return f
		}
	}
	return nil
}

func (f *field) claim(how match, from, to int) {
	switch {
	case f.match < how:
		f.match, f.from, f.to = how, from, to
	case f.match == how:
		f.match++
	}
}

// claimChild gives a value to the child with that very name, and returns it.
// Failing that it offers the value to those whose names differ only in letter case.
func (f *field) claimChild(name, lower []byte, from, to int) *field {
	similar := f.similar[string(lower)]
	if child := named(similar, view(name)); child != nil {
		child.claim(exact, from, to)
		return child
	}
	for _, child := range similar {
		if child.claim(otherCase, from, to); len(similar) > 1 {
			child.claim(otherCase, from, to)
		}
	}
	return nil
}

func appendLower(to, text []byte) []byte {
	for i, c := range text {
		if c >= utf8.RuneSelf {
			for _, r := range view(text[i:]) {
				to = utf8.AppendRune(to, unicode.ToLower(r))
			}
			break
		}
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

func hasEscape(quoted []byte) bool { return bytes.IndexByte(quoted, '\\') >= 0 }
