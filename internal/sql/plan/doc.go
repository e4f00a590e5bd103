// Package plan reduces a query to an aggregate block and the steps that follow it, where it positively can.
//
// # The block
//
// A Block is the part of a query that reads a table's rows: a filter, groups and aggregates. It is what totals, a
// rollup, a sample or the base table is asked for. All else in the query needs only the block's result, which is
// small, and is the same work whichever source gave it. Take
//
//	SELECT origin, round(late, 1)
//	FROM (SELECT origin, 100.0 * count_if(delay > 15) / count(*) AS late, count(*) AS n
//	      FROM flights WHERE date >= now() - INTERVAL 1 DAY GROUP BY 1)
//	WHERE n > 50 ORDER BY 2 DESC LIMIT 3
//
// The engine binds it to a tree of operators, which package bound reads. Build walks that tree from the table
// upwards, and keeps for each operator the expression that each of its columns stands for:
//
//	operator     its columns                              what it adds to the plan
//	GET          date, origin, delay                      Table: flights
//	FILTER       the same                                 Filter: date >= clock - '1 day'
//	AGGREGATE    #group0, #aggregate0, #aggregate1        Groups: origin
//	                                                      Aggregates: sum(CAST(delay > 15 AS INTEGER)), count(*)
//	PROJECTION   #group0, 100.0 * #aggregate0 / ..., ...  nothing
//	FILTER       the same                                 Steps[0].Filter: #aggregate1 > 50
//	PROJECTION   #group0, round(100.0 * ..., 1)           nothing
//	ORDER BY     the same                                 Steps[0].OrderBy
//	LIMIT        the same                                 Steps[0].Limit: 3
//
// The last columns are the Outputs. A projection only renames, so aliases, subqueries and CTEs leave no trace,
// and queries that differ only in those get the same plan. Below the aggregation, expressions are of the table's
// columns. Above it they are of the block's, which GroupColumn and AggregateColumn name.
//
// At an operator or an expression that it does not know, Build gives an Unplannable. That costs speed and nothing
// else, since the base table then runs the query as it was written. To teach it an operator, say in builder.operator
// which columns that yields.
//
// # Joins
//
// Which table is the fact depends on their sizes, so Build only pools the tables, subqueries and conditions in a
// draft. Query.At takes the largest table, and joins each other by the equalities that tie it to those before.
// Their columns become ast.Joined expressions of the keys, which leaves a block of one table: see package join.
//
// # Plans are kept
//
// Binding takes longer than a quick answer does, so a Query is built once and used for many runs. It leaves open
// what changes between them: the clock, and the literals that its filters compare with. Query.At fills those in.
package plan
