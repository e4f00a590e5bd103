package parse

import (
	"errors"
	"slices"
)

// Paste returns the statement with each of Tables replaced by the relation at the same index, to be parsed again.
// It is Rewrite for what the planner must see too, as it must a view's text.
func (q *Query) Paste(relations []Relation) (*Statement, error) {
	edits := q.tableEdits(relations)
	pasted, err := Scan(ApplyEdits(q.Source, edits))
	if mistake, ok := errors.AsType[*Error](err); ok {
		return nil, q.Mistake(mistake.Fault, -1, "with the text of its views, "+mistake.Message)
	}
	pasted.written, pasted.edits, pasted.pasted = q.Statement, edits, true
	return pasted, nil
}

// inPasted reports whether an offset lies in text that the statement's author did not write.
func (s *Statement) inPasted(offset int) bool {
	at := s.writtenOffset(offset)
	return s.pasted && slices.ContainsFunc(s.edits, func(e Edit) bool { return e.From == at })
}

// Describes reports whether the query only asks for names and types.
func (q *Query) Describes() bool {
	first := q.Cursor().Peek()
	return first.Is("describe") || first.Is("desc") || first.Is("show")
}
