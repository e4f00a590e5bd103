package parse

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TokenKind is a class of token.
type TokenKind uint8

// The classes. End is what a Cursor gives past the last token.
const (
	End TokenKind = iota
	Word
	QuotedName
	StringToken
	NumberToken
	Symbol
)

// Span is a range of bytes in a statement.
type Span struct{ From, To int }

// Token is a word, literal or symbol.
type Token struct {
	Kind TokenKind
	// Value is the text with any quotes taken off.
	Value string
	Span
}

// Is reports whether the token is the given keyword or symbol.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Value, text)
}

// IsName reports whether the token can name something.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

var (
	numberPattern    = regexp.MustCompile(`^(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?`)
	dollarTagPattern = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)
)

// isBlank also covers the wide and invisible spaces that come with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || (r >= '\u200b' && r <= '\u200d') || r == '\u2060' || r == '\ufeff'
}

// tokenize splits text and drops blanks and comments. If a quote or
// comment is left open it returns where that starts, and otherwise -1.
func tokenize(text string) (tokens []Token, unclosed int) {
	for at := 0; at < len(text); {
		kind, value, size := scan(text[at:])
		if size < 0 {
			return tokens, at
		}
		if kind != End {
			tokens = append(tokens, Token{Kind: kind, Value: value, Span: Span{at, at + size}})
		}
		at += size
	}
	return tokens, -1
}

// scan reads one token, or one blank or comment as End. The size is negative if it does not end.
func scan(s string) (kind TokenKind, value string, size int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case isBlank(r):
		return End, "", size
	case strings.HasPrefix(s, "--"):
		if size = strings.IndexAny(s, "\r\n"); size < 0 {
			size = len(s)
		}
		return End, "", size
	case strings.HasPrefix(s, "/*"):
		return End, "", blockComment(s)
	case r == '\'':
		return quoted(StringToken, s, 0, false)
	case r == '"':
		return quoted(QuotedName, s, 0, false)
	case (r == 'e' || r == 'E') && strings.HasPrefix(s[1:], "'"):
		return quoted(StringToken, s, 1, true)
	case r == '$':
		if tag := dollarTagPattern.FindString(s); tag != "" {
			body, _, closed := strings.Cut(s[len(tag):], tag)
			if !closed {
				return End, "", -1
			}
			return StringToken, body, len(body) + 2*len(tag)
		}
	case r == '.' || (r >= '0' && r <= '9'):
		if number := numberPattern.FindString(s); number != "" {
			return NumberToken, number, len(number)
		}
	case inWord(r):
		if size = strings.IndexFunc(s, func(r rune) bool { return !inWord(r) }); size < 0 {
			size = len(s)
		}
		return Word, s[:size], size
	}
	return Symbol, s[:size], size
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || (r >= utf8.RuneSelf && !isBlank(r))
}

func blockComment(s string) int {
	for depth, i := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func quoted(kind TokenKind, s string, open int, backslashes bool) (TokenKind, string, int) {
	quote := s[open : open+1]
	for i := open + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\', s[i] == quote[0] && strings.HasPrefix(s[i+1:], quote):
			i++
		case s[i] == quote[0]:
			return kind, strings.ReplaceAll(s[open+1:i], quote+quote, quote), i + 1
		}
	}
	return End, "", -1
}

// Cursor reads a statement's tokens from left to right.
type Cursor struct {
	statement *Statement
	at        int
}

// Peek returns the next token and stays before it.
func (c *Cursor) Peek() Token {
	if c.at < len(c.statement.Tokens) {
		return c.statement.Tokens[c.at]
	}
	end := len(strings.TrimRight(c.statement.Source, "; \t\r\n"))
	return Token{Span: Span{end, end}}
}

// Next returns the next token and passes it.
func (c *Cursor) Next() Token {
	t := c.Peek()
	c.at++
	return t
}

// Take passes the given keywords or symbols if they all come next.
func (c *Cursor) Take(texts ...string) bool {
	ahead := *c
	for _, text := range texts {
		if !ahead.Next().Is(text) {
			return false
		}
	}
	*c = ahead
	return true
}

// Value reads a word, a string or a signed number.
func (c *Cursor) Value() (Token, bool) {
	first := c.Peek()
	negative := c.Take("-")
	t := c.Next()
	if negative {
		t.Value, t.From = "-"+t.Value, first.From
	}
	return t, t.Kind != End && t.Kind != Symbol
}

// Expected reports that the next token is not what was wanted.
func (c *Cursor) Expected(what string) error {
	return c.statement.Mistake(Syntax, c.Peek().From, "expected "+what)
}
