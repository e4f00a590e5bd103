// Package parse reads SQL. A pass over the tokens takes out stratad's extensions,
// DuckDB's parser does the rest, and its tree is checked against an allow-list.
// That tree changes between DuckDB's versions, so no other
// package sees it.
package parse

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The limits on one statement.
const (
	MaxLength  = 256 << 10
	MaxNesting = 100
)

// Statement is one statement, split into tokens.
type Statement struct {
	Source string
	Tokens []Token
	// In a translation, written is the statement that it was made from, by the edits.
	written *Statement
	edits   []Edit
	// pasted is true if the edits bring in other text, as that of views.
	pasted bool
}

// Scan splits one statement. It refuses a second.
func Scan(source string) (*Statement, error) {
	s := &Statement{Source: source}
	if len(source) > MaxLength {
		return nil, s.Mistake(TooLarge, -1, fmt.Sprintf("the statement has %d bytes and the limit is %d; shorten it", len(source), MaxLength))
	}
	if at := strings.IndexByte(source, 0); at >= 0 || !utf8.ValidString(source) {
		return nil, s.Mistake(Syntax, at, "the statement must be UTF-8 text with no NUL byte")
	}
	tokens, unclosed := tokenize(source)
	if unclosed >= 0 {
		return nil, s.Mistake(Syntax, unclosed, "this quote or comment is never closed")
	}
	s.Tokens = withoutSemicolons(tokens)
	depth := 0
	for _, t := range s.Tokens {
		if depth += nesting(t); depth > MaxNesting {
			return nil, s.Mistake(TooLarge, t.From, fmt.Sprintf("brackets nest deeper than %d; simplify the statement", MaxNesting))
		}
		if t.Is(";") {
			return nil, s.Mistake(NotAllowed, t.From, "only one statement is allowed; send each on its own")
		}
	}
	if err := s.checkCopies(); err != nil {
		return nil, err
	}
	return s, nil
}

func withoutSemicolons(tokens []Token) []Token {
	for len(tokens) > 0 && tokens[len(tokens)-1].Is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

// nesting returns 1 for an opening bracket and -1 for a closing one.
func nesting(t Token) int {
	switch {
	case t.Is("("), t.Is("["), t.Is("{"):
		return 1
	case t.Is(")"), t.Is("]"), t.Is("}"):
		return -1
	}
	return 0
}

// Cursor returns a cursor before the first token.
func (s *Statement) Cursor() *Cursor { return &Cursor{statement: s} }

// text returns the source with all but the given tokens blanked, so that offsets stay true.
func (s *Statement) text(tokens []Token) string {
	out := []byte(strings.Repeat(" ", len(s.Source)))
	for i := range out {
		if s.Source[i] == '\n' {
			out[i] = '\n'
		}
	}
	for _, t := range tokens {
		copy(out[t.From:], s.Source[t.From:t.To])
	}
	return strings.TrimRight(string(out), " \n")
}
