package pgwire

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/sqlast"
)

// anyAround returns the span of = ANY (...), if the tokens from first to last are all that its brackets hold.
func anyAround(tokens []sqlast.Token, first, last int) (sqlast.Span, bool) {
	if first < 4 || last+1 >= len(tokens) || slices.ContainsFunc([]string{"<", ">", "!", "="}, tokens[first-4].Is) {
		return sqlast.Span{}, false
	}
	return sqlast.Span{From: tokens[first-3].From, To: tokens[last+1].To},
		tokens[first-3].Is("=") && tokens[first-2].Is("any") && tokens[first-1].Is("(") && tokens[last+1].Is(")")
}

// membership writes = ANY of some literals as IN, which the planner knows.
func membership(items []string) string {
	if len(items) == 0 {
		return "= ANY ([])"
	}
	return "IN (" + strings.Join(items, ", ") + ")"
}

// withArrayLiterals reads = ANY ('{a,b}') and = ANY ('{1,2}'::int2[]), from drivers that fill parameters in themselves.
func (c *conn) withArrayLiterals(s *sqlast.Statement) string {
	var edits []sqlast.Edit
	for i, t := range s.Tokens {
		if t.Kind != sqlast.StringToken || s.Source[t.From] != '\'' {
			continue
		}
		oid, last := uint32(pgtype.TextArrayOID), i
		if cast := s.Tokens[i+1:]; len(cast) >= 5 && cast[0].Is(":") && cast[1].Is(":") && cast[3].Is("[") && cast[4].Is("]") {
			oid, last = c.codec.ArrayOf(cast[2].Value), i+5
		}
		if span, ok := anyAround(s.Tokens, i, last); ok && oid != 0 {
			// The engine reports one that is no array.
			if items, err := c.codec.Elements(oid, pgtype.TextFormatCode, []byte(t.Value)); err == nil {
				edits = append(edits, sqlast.Edit{Span: span, Text: " " + membership(items)})
			}
		}
	}
	return sqlast.ApplyEdits(s.Source, edits)
}
