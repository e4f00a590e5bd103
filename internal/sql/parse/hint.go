package parse

import "strings"

// hintedClause reads a contract from a comment such as /*+ error 0.02 */, which tools pass on where their own parsers
// would refuse WITH ERROR. It may stand anywhere, since tools wrap queries in others. It returns nil if there is none.
func (s *Statement) hintedClause() (found *Clause, err error) {
	if !strings.Contains(s.Source, "/*+") {
		return nil, nil
	}
	for _, hint := range s.hints() {
		tokens, unclosed := tokenize(s.Source[hint.From:hint.To])
		if unclosed >= 0 || len(tokens) == 0 || !tokens[0].Is("error") {
			continue // it is meant for another program
		}
		for i := range tokens {
			tokens[i].From, tokens[i].To = tokens[i].From+hint.From, tokens[i].To+hint.From
		}
		inside := &Statement{Source: s.Source, Tokens: tokens[1:], written: s.written, edits: s.edits}
		clause, err := inside.Cursor().clause()
		if err != nil {
			return nil, err
		}
		if found != nil && *found != *clause {
			return nil, s.Mistake(Syntax, hint.From, "two comments give different contracts; keep one of them")
		}
		found = clause
	}
	return found, nil
}

// hints returns the insides of the comments that start with /*+.
func (s *Statement) hints() (hints []Span) {
	for at := 0; at < len(s.Source); {
		_, _, size := scan(s.Source[at:])
		if size <= 0 {
			break
		}
		if strings.HasPrefix(s.Source[at:], "/*+") {
			hints = append(hints, Span{at + len("/*+"), at + size - len("*/")})
		}
		at += size
	}
	return hints
}
