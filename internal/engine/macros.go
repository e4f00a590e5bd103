package engine

// macros are the functions that stratad adds to DuckDB's dialect.
var macros = []string{
	// What the error functions mean for an exact value; the router replaces them for estimates.
	"CREATE MACRO lower_bound(x) AS CAST(x AS DOUBLE)",
	"CREATE MACRO upper_bound(x) AS CAST(x AS DOUBLE)",
	"CREATE MACRO absolute_error(x) AS CASE WHEN x IS NOT NULL THEN CAST(0 AS DOUBLE) END",
	"CREATE MACRO relative_error(x) AS CASE WHEN x IS NOT NULL THEN CAST(0 AS DOUBLE) END",
}
