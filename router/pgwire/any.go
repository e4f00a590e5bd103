package pgwire

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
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

// withArrayLiterals reads = ANY ('{a,b}') and = ANY ('{1,2}'::int2[]), from drivers that fill parameters in themselves.
func (c *conn) withArrayLiterals(s *parse.Statement) string {
	var edits []parse.Edit
	for i, t := range s.Tokens {
		if t.Kind != parse.StringToken || s.Source[t.From] != '\'' {
			continue
		}
		oid, last := uint32(pgtype.TextArrayOID), i
		if cast := s.Tokens[i+1:]; len(cast) >= 5 && cast[0].Is(":") && cast[1].Is(":") && cast[3].Is("[") && cast[4].Is("]") {
			oid, last = c.codec.ArrayOf(cast[2].Value), i+5
		}
		if span, member := membershipAround(s.Tokens, i, last); member != "" && oid != 0 {
			// The engine reports one that is no array.
			if items, err := c.codec.Elements(oid, pgtype.TextFormatCode, []byte(t.Value)); err == nil {
				edits = append(edits, parse.Edit{Span: span, Text: " " + member.of(items...)})
			}
		}
	}
	return parse.ApplyEdits(s.Source, edits)
}
