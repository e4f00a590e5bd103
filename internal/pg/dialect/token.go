package dialect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// token is a whole operator, a word in lower case, or a string with its escapes read.
type token struct {
	parse.Token
	// closing is, for an opening bracket, the index of the one that closes it.
	closing int
}

func (k token) isOneOf(texts ...string) bool {
	return (k.Kind == parse.Word || k.Kind == parse.Symbol) && slices.Contains(texts, k.Value)
}

// operators holds those of more than one character. Each one's start is a symbol or is listed too.
var operators = setOf(`:: := => <= >= <> != == || // ** << >> && @> <@ ^@ -> ->> #> #>> ~* !~ !~* ~~ ~~* !~~ !~~*
	~~~ |/ ||/ @@ ?| ?&`)

// reserved holds the words that name no column, and are no alias unless AS comes first.
var reserved = setOf(`all and any array as asc between both case cast collate cross desc distinct else end except false
	fetch for from full group having ilike in inner intersect into is isnull join lateral leading left like limit
	natural not notnull null offset on only or order outer overlaps placing returning right select similar some table
	tablesample then trailing true union using when where window with`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (t *translator) lex() []token {
	tokens := make([]token, 0, len(t.statement.Tokens))
	var open []int
	for _, next := range t.statement.Tokens {
		last := &token{}
		if len(tokens) > 0 {
			last = &tokens[len(tokens)-1]
		}
		switch next.Kind {
		case parse.Word:
			next.Value = ast.FoldName(next.Value)
		case parse.StringToken:
			if written := t.statement.Source[next.From:next.To]; written[0] == 'e' || written[0] == 'E' {
				next.Value = t.unescape(written[2 : len(written)-1])
			}
		}
		joinsSymbol := next.Kind == parse.Symbol && last.Kind == parse.Symbol && last.To == next.From
		joinsString := next.Kind == parse.StringToken && last.Kind == parse.StringToken
		switch {
		case joinsSymbol && operators[last.Value+next.Value],
			joinsString && strings.Contains(t.statement.Source[last.To:next.From], "\n"):
			last.Value, last.To = last.Value+next.Value, next.To
			continue
		case next.Is("("), next.Is("["), next.Is("{"):
			open = append(open, len(tokens))
		case len(open) > 0 && (next.Is(")") || next.Is("]") || next.Is("}")):
			tokens[open[len(open)-1]].closing = len(tokens)
			open = open[:len(open)-1]
		}
		tokens = append(tokens, token{Token: next})
	}
	for _, unclosed := range open {
		tokens[unclosed].closing = len(tokens)
	}
	return tokens
}

var escape = regexp.MustCompile(`(?s)''|\\(x[[:xdigit:]]{1,2}|[0-7]{1,3}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

// unescape reads the body of E'...'.
func (t *translator) unescape(body string) string {
	text := escape.ReplaceAllStringFunc(body, func(found string) string {
		switch letter := found[1]; {
		case letter >= '0' && letter <= '7':
			code, _ := strconv.ParseUint(found[1:], 8, 16)
			return string([]byte{byte(code)})
		case letter == 'x' && len(found) > 2:
			code, _ := strconv.ParseUint(found[2:], 16, 8)
			return string([]byte{byte(code)})
		case strings.IndexByte("bfnrtuU", letter) >= 0:
			value, err := strconv.Unquote(`"` + found + `"`)
			if err != nil {
				t.unsupported("the escape %s", found)
			}
			return value
		}
		return found[1:]
	})
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		t.fail(badText, "a string must be UTF-8 text with no NUL byte")
	}
	return text
}

func (t *translator) token(i int) token {
	if i < 0 || i >= len(t.tokens) {
		end := len(strings.TrimRight(t.statement.Source, "; \t\r\n"))
		return token{Token: parse.Token{Span: parse.Span{From: end, To: end}}}
	}
	return t.tokens[i]
}

func (t *translator) peek() token { return t.token(t.at) }

func (t *translator) next() token {
	t.at++
	return t.token(t.at - 1)
}

// sees reports whether the given keywords or symbols come next.
func (t *translator) sees(texts ...string) bool {
	for i, text := range texts {
		if t.at+i >= len(t.tokens) || !t.tokens[t.at+i].isOneOf(text) {
			return false
		}
	}
	return true
}

// take passes the given keywords or symbols if they all come next.
func (t *translator) take(texts ...string) bool {
	found := t.sees(texts...)
	if found {
		t.at += len(texts)
	}
	return found
}

// takeOneOf passes and returns the next token if it is among those given, and otherwise returns "".
func (t *translator) takeOneOf(texts ...string) string {
	if t.peek().isOneOf(texts...) {
		return t.next().Value
	}
	return ""
}

func (t *translator) expect(texts ...string) {
	for _, text := range texts {
		if !t.take(text) {
			t.unexpected()
		}
	}
}

func (t *translator) name() string {
	if !t.peek().IsName() {
		t.unexpected()
	}
	return t.next().Value
}

// names reads a list of names in brackets, if one comes next.
func (t *translator) names() (names []string) {
	if !t.take("(") {
		return nil
	}
	for more := true; more; more = t.take(",") {
		names = append(names, t.name())
	}
	t.expect(")")
	return names
}

// path reads a name with dots in it.
func (t *translator) path() []string {
	parts := []string{t.name()}
	for t.sees(".") && t.token(t.at+1).IsName() {
		t.at++
		parts = append(parts, t.name())
	}
	return parts
}

// written returns the text of the tokens from one index up to another.
func (t *translator) written(from, to int) string {
	if from >= to {
		return ""
	}
	return t.statement.Source[t.token(from).From:t.token(to-1).To]
}

// copyUntil passes the tokens before an index, and returns them as they were written.
func (t *translator) copyUntil(end int) string {
	text := t.written(t.at, end)
	t.at = end
	return text
}

// copyOne is copyUntil for one token, or for all that a bracket holds.
func (t *translator) copyOne() string { return t.copyUntil(max(t.at, t.peek().closing) + 1) }

// find returns the first index from the present one, outside brackets, that match accepts.
// Failing that, it returns the index at which the enclosing brackets or the statement end.
func (t *translator) find(match func(i int) bool) int {
	i := t.at
	for i < len(t.tokens) && !t.tokens[i].isOneOf(")", "]", "}") && !match(i) {
		i = max(i, t.tokens[i].closing) + 1
	}
	return i
}
