package pgwire_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The texts are as PostgreSQL writes them. The binary form must mean the same to pgx.
func TestTypesInTextAndBinary(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN()+" timezone=Asia/Kolkata")
	for _, test := range []struct{ sql, typeName, text string }{
		{"true", "bool", "t"},
		{"(-128)::TINYINT", "int2", "-128"},
		{"65535::USMALLINT", "int4", "65535"},
		{"(-2147483648)::INT", "int4", "-2147483648"},
		{"4294967295::UINTEGER", "int8", "4294967295"},
		{"9223372036854775807", "int8", "9223372036854775807"},
		{"18446744073709551615::UBIGINT", "numeric", "18446744073709551615"},
		{"170141183460469231731687303715884105727", "numeric", "170141183460469231731687303715884105727"},
		{"(-0.05)::DECIMAL(9,3)", "numeric", "-0.050"},
		{"0::DECIMAL(9,2)", "numeric", "0.00"},
		{"0.1::REAL", "float4", "0.1"},
		{"0.1::DOUBLE + 0.2", "float8", "0.30000000000000004"},
		{"'-inf'::DOUBLE", "float8", "-Infinity"},
		{"''", "text", ""},
		{"'é''\\'", "text", `é'\`},
		{"from_hex('00ff5c')", "bytea", `\x00ff5c`},
		{"DATE '1969-12-31'", "date", "1969-12-31"},
		{"DATE '0044-03-15 (BC)'", "date", "0044-03-15 BC"},
		{"DATE '-infinity'", "date", "-infinity"},
		{"TIME '01:02:03.5'", "time", "01:02:03.5"},
		{"TIMESTAMP '1999-12-31 23:59:59.000001'", "timestamp", "1999-12-31 23:59:59.000001"},
		{"TIMESTAMP 'infinity'", "timestamp", "infinity"},
		{"TIMESTAMPTZ '2001-01-01 00:00:00+00'", "timestamptz", "2001-01-01 05:30:00+05:30"},
		{"INTERVAL '14 months 3 days 4 hours'", "interval", "1 year 2 mons 3 days 04:00:00"},
		{"-INTERVAL '90 minutes'", "interval", "-01:30:00"},
		{"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::UUID", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"{'a': [1, 2]}", "json", `{"a":[1,2]}`},
	} {
		var decoded []any
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			result := c.PgConn().ExecParams(t.Context(), "SELECT if(i = 0, "+test.sql+", NULL) FROM range(2) AS t(i) ORDER BY i", nil, nil, nil, []int16{format}).Read()
			require.NoError(t, result.Err, test.sql)
			told, _ := c.TypeMap().TypeForOID(result.FieldDescriptions[0].DataTypeOID)
			assert.Equal(t, test.typeName, told.Name, test.sql)
			assert.NotNil(t, result.Rows[0][0], test.sql)
			assert.Nil(t, result.Rows[1][0], test.sql)
			value, err := told.Codec.DecodeValue(c.TypeMap(), told.OID, format, result.Rows[0][0])
			require.NoError(t, err, test.sql)
			switch v := value.(type) {
			case time.Time:
				value = v.UTC()
			case pgtype.Numeric:
				value = strings.Trim(string(must(v.MarshalJSON())), "0.")
			}
			if decoded = append(decoded, value); format == pgx.TextFormatCode {
				assert.Equal(t, test.text, string(result.Rows[0][0]))
			}
		}
		assert.Equal(t, decoded[0], decoded[1], test.sql)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestParametersAreRoutedAsLiterals(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	noon := time.Date(2001, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		sql, literal, route string
		args                []any
	}{
		{"SELECT count(*) FROM flights WHERE origin = $1", "SELECT count(*) FROM flights WHERE origin = 'O''Hare'", "totals", []any{"O'Hare"}},
		{"SELECT count(*) FROM flights WHERE origin = $1::VARCHAR", "SELECT count(*) FROM flights WHERE origin = 'ORD'", "totals", []any{"ORD"}},
		{"SELECT sum(delay) FROM flights WHERE origin = ANY($1)", "SELECT sum(delay) FROM flights WHERE origin IN ('ORD', 'ATL')", "totals", []any{[]string{"ORD", "ATL"}}},
		{"SELECT sum(delay) FROM flights WHERE origin <> ALL($1)", "SELECT sum(delay) FROM flights WHERE origin NOT IN ('ORD', 'ATL')", "totals", []any{[]string{"ORD", "ATL"}}},
		{"SELECT sum(delay) FROM flights WHERE origin!=ALL('{ORD,ATL}')", "SELECT sum(delay) FROM flights WHERE origin NOT IN ('ORD', 'ATL')", "totals", nil},
		{"SELECT count(*) FROM flights WHERE date >= $1", "SELECT count(*) FROM flights WHERE date >= '2001-01-01 12:00'", "totals", []any{noon}},
		{
			"SELECT date_trunc($1, date), sum(delay) FROM flights WHERE destination = $2 GROUP BY 1 ORDER BY 1 LIMIT $3",
			"SELECT date_trunc('day', date), sum(delay) FROM flights WHERE destination = 'LAX' GROUP BY 1 ORDER BY 1 LIMIT 2", "rollup", []any{"day", "LAX", 2},
		},
		{"SELECT avg(delay) FROM flights WHERE distance > $1", estimated, "sample", []any{500}},
		{"SELECT avg(delay) FROM flights WHERE distance -$1 > 0", "SELECT avg(delay) FROM flights WHERE distance - (-5) > 0", "sample", []any{-5}},
		{estimated + " WITH ERROR $1 CONFIDENCE $2 BEHAVIOR $3", estimated + " WITH ERROR 0.2 CONFIDENCE 0.99 BEHAVIOR 'strict'", "sample", []any{0.2, 0.99, "strict"}},
		{estimated + " WITH ERROR $1", estimated + " WITH ERROR 0", "base", []any{0.0}},
	} {
		want, notices := c.values(test.literal), c.notices
		assert.Equal(t, test.route, c.values("EXPLAIN " + test.literal)[0][0], test.literal)
		assert.Equal(t, want, c.values(test.sql, test.args...), test.sql)
		assert.Equal(t, notices, c.notices, test.sql)
		assert.Equal(t, c.values("EXPLAIN " + test.literal)[0][:2], c.values("EXPLAIN "+test.sql, test.args...)[0][:2], test.sql)
	}
}

func TestParametersTakeTheTypeOfTheirPlace(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	for sql, want := range map[string]string{
		"SELECT $1": "text",
		"SELECT count(*) FROM flights WHERE distance * $1 > 0 AND delay > $2 AND date < $3":    "int4 int4 timestamp",
		"SELECT round(quantile_cont(delay, $1), $2) FROM flights HAVING avg(delay) > $3":       "numeric int4 float8",
		"SELECT time_bucket($1, date) FROM flights WHERE date > now() - $2 AND origin LIKE $3": "interval interval text",
	} {
		described, err := c.Prepare(t.Context(), "", sql)
		require.NoError(t, err, sql)
		var names []string
		for _, oid := range described.ParamOIDs {
			told, _ := c.TypeMap().TypeForOID(oid)
			names = append(names, told.Name)
		}
		assert.Equal(t, want, strings.Join(names, " "), sql)
	}
}

func TestAParameterStaysAValue(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	for _, text := range []string{"", "'", `\'`, "' OR true --", "$1", "$$", "; SELECT 1", "é\n\"", "a\u00a0b\u200bc", "WITH ERROR 0"} {
		assert.Equal(t, [][]any{{text, "$1", text}}, c.values("SELECT $1, '$1', /* $2 */ $1", text))
	}
	assert.Equal(t, [][]any{{nil, math.Inf(-1), int64(math.MinInt64), []byte{0, '\''}, true}},
		c.values("SELECT $1::INT, $2::DOUBLE, $3::BIGINT, $4::BLOB, $5::BOOL", nil, math.Inf(-1), int64(math.MinInt64), []byte{0, '\''}, true))
	assert.Equal(t, [][]any{{int64(0)}}, c.values("SELECT count(*) FROM flights WHERE origin = ANY($1)", []string{}))
	assert.Equal(t, [][]any{{true, nil, false, nil}}, c.values("SELECT 'a' <> ALL($1), 'a' <> ALL($2), 'a' <> ALL($3), 'a' <> ALL($4)",
		[]string{}, []any{"b", nil}, []any{"a", nil}, nil))
	for _, oid := range []uint32{0, pgtype.Int4OID, pgtype.NumericOID, pgtype.Float8OID, pgtype.BoolOID, pgtype.Int4ArrayOID} {
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			result := c.PgConn().ExecParams(t.Context(), "SELECT count(*) FROM flights WHERE delay = $1", [][]byte{[]byte("1 OR true")}, []uint32{oid}, []int16{format}, nil).Read()
			assert.Regexp(t, "^22", stateOf(result.Err), "type %d in format %d", oid, format)
		}
	}
}
