//go:build interop

package postgres

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/require"
)

// result is what a server made of a statement, as text.
type result struct {
	names   []string
	types   []uint32
	rows    [][]string
	failure *pgconn.PgError
}

const null = "<NULL>"

func ask(t *testing.T, conn *pgconn.PgConn, sql string) (r result) {
	results := conn.Exec(t.Context(), sql)
	for results.NextResult() {
		reader := results.ResultReader()
		r = result{}
		for _, field := range reader.FieldDescriptions() {
			r.names, r.types = append(r.names, field.Name), append(r.types, field.DataTypeOID)
		}
		for reader.NextRow() {
			var row []string
			for _, value := range reader.Values() {
				if value == nil {
					value = []byte(null)
				}
				row = append(row, string(value))
			}
			r.rows = append(r.rows, row)
		}
	}
	if err := results.Close(); !errors.As(err, &r.failure) {
		require.NoError(t, err, sql)
	}
	return r
}

// isOrdered reports whether the outermost query has an ORDER BY.
func isOrdered(sql string) bool {
	statement, err := parse.Scan(sql)
	depth := 0
	for i := 0; err == nil && i < len(statement.Tokens); i++ {
		switch token := statement.Tokens[i]; {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case token.Is("order") && depth == 0:
			return true
		}
	}
	return false
}

// difference says how a result differs from PostgreSQL's in its values, or returns "".
func (r result) difference(truth result, ordered bool) string {
	if len(r.rows) != len(truth.rows) {
		return fmt.Sprintf("%d rows, and not %d", len(r.rows), len(truth.rows))
	}
	if !ordered {
		slices.SortFunc(r.rows, truth.compareRows)
		slices.SortFunc(truth.rows, truth.compareRows)
	}
	for i, row := range r.rows {
		if truth.compareRows(row, truth.rows[i]) != 0 {
			return fmt.Sprintf("row %d is %q, and not %q", i+1, row, truth.rows[i])
		}
	}
	return ""
}

func (r result) compareRows(a, b []string) int {
	for k, oid := range r.types {
		if order := compareValues(oid, a[k], b[k]); order != 0 {
			return order
		}
	}
	return 0
}

// compareValues takes text as it is. Fractions may differ by what the order of a sum of floats explains,
// and JSON in its spaces.
func compareValues(oid uint32, a, b string) int {
	switch oid {
	case pgtype.NumericOID, pgtype.Float8OID, pgtype.Float4OID:
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		if errX != nil || errY != nil {
			break
		}
		if math.Abs(x-y) <= 1e-11*max(1, min(math.Abs(x), math.Abs(y))) {
			return 0
		}
		return cmp.Compare(x, y)
	case pgtype.NumericArrayOID:
		items := func(array string) []string { return strings.Split(strings.Trim(array, "{}"), ",") }
		compare := func(a, b string) int { return compareValues(pgtype.NumericOID, a, b) }
		return slices.CompareFunc(items(a), items(b), compare)
	case pgtype.JSONOID, pgtype.JSONBOID:
		var x, y any
		if json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y) {
			return 0
		}
	}
	return strings.Compare(a, b)
}
