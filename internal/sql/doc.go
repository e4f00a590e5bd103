// Package sql is the layer that turns a query's text into something that can be routed. It has no code of its own.
//
//	text ──parse──► checked query ──the engine's binder──► bound tree ──plan──► aggregation
//
// Read its packages in this order:
//
//   - ast is the tree of expressions that all later layers pass around, and writes it as SQL.
//   - parse cuts out stratad's own clauses, has DuckDB parse the rest, and holds it to an allow-list.
//     It resolves no column, and changes a query only by editing its text.
//   - bound reads DuckDB's bound tree, in which names and types are resolved, and brings expressions to one form.
//     The planner and ClickHouse's translator both start from it, so a name means the same to both.
//   - plan reduces a bound tree to an aggregate block and the steps that follow it.
//   - compound cuts a larger statement into such blocks, and writes the rest over their results.
//   - eval computes common expressions in Go, where a statement would cost more than the work.
//   - ddl reads the statements that define samples.
//
// DuckDB is the authority on meaning throughout. Whatever a package here does not positively know, it declines,
// and the base table then runs the query's own text.
package sql
