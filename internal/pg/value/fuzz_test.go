package value_test

import (
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/require"
)

// FuzzLiteral requires that a parameter of any type, in either format, stays a value, and that text stays the same.
func FuzzLiteral(f *testing.F) {
	for i := range 2 * len(value.Types) {
		for _, text := range []string{"-1.5e3", "it's", `{1,NULL,"a'\"b"}`, "2026-01-05 10:00:00+01 BC"} {
			f.Add(uint8(i), false, []byte(text))
		}
		f.Add(uint8(i), true, []byte("\x00\x01\x00\x00\x00\x00\x00\x02\x00\x07"[:8+2*(i%2)]))
		f.Add(uint8(i), true, []byte("\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x17"+
			"\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x04\x00\x00\x00\x07"))
	}
	var oids []value.OID
	for _, t := range value.Types {
		oids = append(oids, t.OID, t.Array)
	}
	syntax := []string{
		"(", ")", "[", "]", ",", "-", "NULL", "CAST", "AS", "from_hex",
		"BOOLEAN", "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "INTERVAL", "UUID", "DOUBLE",
	}
	codec := value.NewCodec()
	f.Fuzz(func(t *testing.T, kind uint8, binary bool, data []byte) {
		oid, format := oids[int(kind)%len(oids)], int16(pgtype.TextFormatCode)
		if binary {
			format = pgtype.BinaryFormatCode
		}
		literal, err := codec.Literal(oid, format, data)
		if err != nil || data == nil || len(literal) > parse.MaxLength || !utf8.ValidString(literal) {
			return
		}
		statement, err := parse.Scan(literal)
		require.NoError(t, err)
		for _, token := range statement.Tokens {
			isValue := token.Kind == parse.StringToken || token.Kind == parse.NumberToken
			require.True(t, isValue || slices.ContainsFunc(syntax, token.Is), "%q in %q", token.Value, literal)
		}
		if oid == pgtype.TextOID {
			require.Len(t, statement.Tokens, 1)
			require.Equal(t, string(data), statement.Tokens[0].Value)
		}
	})
}
