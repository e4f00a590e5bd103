package pgwire

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/sql/parse"
)

// membership is IN or NOT IN, which the planner knows, in place of = ANY or <> ALL of an array.
type membership string

const (
	isIn  membership = "IN"
	notIn membership = "NOT IN"
)

func (m membership) of(items ...string) string {
	switch {
	case len(items) > 0:
		return string(m) + " (" + strings.Join(items, ", ") + ")"
	case m == isIn:
		return "= ANY ([])"
	}
	return "<> ALL ([])"
}

// membershipAround returns the span of = ANY (...) or <> ALL (...), if the tokens from first to last are all that its brackets hold.
func membershipAround(tokens []parse.Token, first, last int) (parse.Span, membership) {
	if first < 4 || last+1 >= len(tokens) || !tokens[first-1].Is("(") || !tokens[last+1].Is(")") {
		return parse.Span{}, ""
	}
	switch before, sign, word := tokens[first-4], tokens[first-3], tokens[first-2]; {
	case word.Is("any") && sign.Is("=") && !slices.ContainsFunc([]string{"<", ">", "!", "="}, before.Is):
		return parse.Span{From: sign.From, To: tokens[last+1].To}, isIn
	case word.Is("all") && (before.Is("<") && sign.Is(">") || before.Is("!") && sign.Is("=")):
		return parse.Span{From: before.From, To: tokens[last+1].To}, notIn
	}
	return parse.Span{}, ""
}

// maxTypeWords is that of "timestamp without time zone".
const maxTypeWords = 4

// arrayCast reads x::type[] or CAST(x AS type[]) around the tokens from first to last. It returns the array's
// type with the cast's own first and last tokens, or else 0 with those that it was given.
func arrayCast(tokens []parse.Token, first, last int) (array pgvalue.OID, from, to int) {
	is := func(i int, text string) bool { return i >= 0 && i < len(tokens) && tokens[i].Is(text) }
	isCall := is(first-2, "cast") && is(first-1, "(") && is(last+1, "as")
	at := last + 2
	if is(last+1, ":") && is(last+2, ":") {
		at++
	} else if !isCall {
		return 0, first, last
	}
	if is(at, "pg_catalog") && is(at+1, ".") {
		at += 2
	}
	var words []string
	for ; at < len(tokens) && tokens[at].IsName() && len(words) < maxTypeWords; at++ {
		words = append(words, tokens[at].Value)
	}
	switch array = pgvalue.ArrayOf(strings.Join(words, " ")); {
	case array == 0, !is(at, "["), !is(at+1, "]"), isCall && !is(at+2, ")"):
		return 0, first, last
	case isCall:
		return array, first - 2, at + 2
	}
	return array, first, at + 1
}

// withArrayLiterals reads = ANY ('{a,b}') and = ANY ('{1,2}'::int2[]), from drivers that fill parameters in themselves.
func (c *conn) withArrayLiterals(s *parse.Statement) string {
	var edits []parse.Edit
	for i, t := range s.Tokens {
		if t.Kind != parse.StringToken || s.Source[t.From] != '\'' {
			continue
		}
		oid, first, last := arrayCast(s.Tokens, i, i)
		if oid == 0 {
			oid = pgtype.TextArrayOID
		}
		if span, member := membershipAround(s.Tokens, first, last); member != "" {
			// The engine reports one that is no array.
			if items, err := c.codec.Elements(oid, pgtype.TextFormatCode, []byte(t.Value)); err == nil {
				edits = append(edits, parse.Edit{Span: span, Text: " " + member.of(items...)})
			}
		}
	}
	return parse.ApplyEdits(s.Source, edits)
}
