package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABadViewIsRefusedOnceWithItsCause(t *testing.T) {
	doubling := "{name: v0, sql: FROM flights}"
	for i := range 14 {
		doubling += fmt.Sprintf(", {name: v%d, sql: FROM v%d UNION ALL FROM v%[2]d}", i+1, i)
	}
	for views, want := range map[string]string{
		"{name: v}":                           "sql: ",
		"{name: Flights, sql: SELECT 1}":      "is already defined",
		"{name: v, sql: SELEC 1}":             "syntax error",
		"{name: v, sql: FROM flight}":         `there is no "flight"; did you mean "flights"?`,
		"{name: v, sql: FROM by_origin}":      "a view reads tables and views",
		"{name: v, sql: FROM stratad.audits}": "a view reads tables and views",
		"{name: v, sql: SELECT dela FROM flights}, {name: w, sql: FROM v}": `"dela" not found`,
		"{name: v, sql: FROM v}":                                      "in a circle",
		"{name: v, sql: FROM w}, {name: w, sql: FROM v}":              "in a circle",
		"{name: v, sql: DROP TABLE flights}":                          "read-only",
		"{name: v, sql: SELECT 1; SELECT 2}":                          "only one statement",
		"{name: v, sql: FROM read_csv('rows.csv')}":                   "read_csv is not available",
		"{name: v, sql: DESCRIBE flights}":                            "a view is a SELECT",
		"{name: v, sql: FROM flights WHERE delay > $1}":               "takes no parameters",
		"{name: v, sql: SELECT count(*) FROM flights WITH ERROR 0.1}": "no contract of its own",
		doubling: "with the text of its views",
	} {
		_, err := config.Parse("f.yaml", []byte(valid+"views: ["+views+"]"))
		require.ErrorContains(t, err, want, views)
		assert.Equal(t, 1, strings.Count(err.Error(), "f.yaml:15: "), err)
	}
}
