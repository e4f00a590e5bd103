// Package dialect translates a query from PostgreSQL's SQL into DuckDB's, so that it means what it means
// in PostgreSQL, or fails with a message that names the construct.
//
// The two share most of their grammar, but the same text often means something else, and what it
// means depends on types:
//
//	SELECT quantity / 10, amount / 10, count(*) FROM sales GROUP BY 1, 2 ORDER BY 1 DESC
//
// becomes
//
//	SELECT "quantity" // 10 AS "?column?", "amount" / 10 AS "?column?", count(*) AS "count"
//	FROM sales GROUP BY 1, 2 ORDER BY 1 DESC NULLS FIRST
//
// So the translator is a parser that keeps no tree. Each rule returns DuckDB's text for what it has read,
// with the type and the column name that PostgreSQL would give it. A SELECT's FROM clause is read first,
// so that the types of its columns are known. One pass takes microseconds, and needs no cache.
//
// Three rules shape the output:
//
//   - It stays as plain as the meaning allows, because the planner matches it against synopses.
//   - What PostgreSQL lacks passes through: DuckDB's functions and clauses, and stratad's own. The engine
//     is asked for the type of a function that functions.txt does not list.
//   - It is not trusted. It goes through the same parser and allow-list as any query.
//
// DuckDB has no decimal of unbounded precision. Where PostgreSQL divides or averages a numeric, the value
// is held as a DOUBLE, and its [Type] remembers that, so that it is still rounded as a numeric is.
package dialect
