// Package query is the layer that answers a planned query. Package router drives it. It has no code of its own.
//
//	catalog   what a query can name, and each table's synopses
//	admit     when a query may run
//	join      the tables that are joined to a block's, in memory
//	source    totals, rollups, samples and the base table, behind one interface
//	estimate  a sample's estimates, and how wrong they may be
//	contract  whether those are right enough; start here, for the promise
//	outer     HAVING, ORDER BY, LIMIT and the select list, over estimates
//	toprows   a table's first rows in some order, kept for the queries that ask for them
//	explain   the answer to EXPLAIN
//	answer    what goes back to either protocol
package query
