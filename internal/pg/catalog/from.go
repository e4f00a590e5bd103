package catalog

import "slices"

// maxArguments bounds the search for a call's end, in tokens.
const maxArguments = 200

// scalarsInFrom serves FROM f(x) alias, where PostgreSQL gives the one column the alias for its name.
func (t *translation) scalarsInFrom(i int) {
	word := t.word(i)
	if !slices.Contains([]string{"generate_series", "unnest", "string_to_array"}, word) || !t.at(i+1).Is("(") || !t.inFrom(i) {
		return
	}
	end := i + 1
	for depth := 1; depth > 0; {
		switch end++; {
		case end >= min(len(t.tokens), i+maxArguments):
			return
		case t.at(end).Is("("):
			depth++
		case t.at(end).Is(")"):
			depth--
		}
	}
	alias := end + 1
	if t.at(alias).Is("as") {
		alias++
	}
	if !t.at(alias).IsName() || t.at(alias+1).Is("(") || slices.Contains(afterRelation, t.word(alias)) {
		return
	}
	t.texts[alias] += "(" + t.texts[alias] + ")"
	if word == "string_to_array" {
		t.texts[i], t.texts[end] = "unnest(["+word, ")])"
	}
}

// inFrom reports whether a token starts an item of a FROM clause.
func (t *translation) inFrom(i int) bool {
	if !t.at(i - 1).Is(",") {
		return slices.Contains([]string{"from", "join", "lateral"}, t.word(i-1))
	}
	for k, depth := i-1, 0; k >= max(0, i-maxArguments) && depth >= 0; k-- {
		switch {
		case t.at(k).Is(")"):
			depth++
		case t.at(k).Is("("):
			depth--
		case depth == 0 && slices.Contains([]string{"from", "select", "by"}, t.word(k)):
			return t.word(k) == "from"
		}
	}
	return false
}
