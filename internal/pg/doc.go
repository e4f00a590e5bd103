// Package pg is what makes stratad pass for PostgreSQL, apart from the protocol in router/pgwire. It has no code of its own.
//
//	dialect  translates PostgreSQL's SQL into DuckDB's, before a query is planned
//	catalog  answers the queries of pg_catalog and information_schema that clients send
//	value    has PostgreSQL's types, and reads and writes their values
package pg
