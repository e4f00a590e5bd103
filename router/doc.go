// Package router answers SQL, for both protocols. It joins the layers under internal/sql and internal/query:
//
//	parse, plan   SQL ──► Block{table, filter, groups, aggregates}, and an outer query over its groups
//	source        totals │ rollup │ sample │ base ──► Partial: groups, gaps, and a model of their errors
//	outer         what the answer would claim of that partial
//	contract      it stands, or these groups are wanted better ──► source again, and merge
//	outer         HAVING, ORDER BY, LIMIT and the select list ──► rows, bounds, route
//
// A statement is bound once (bind.go), waits for its turn (limits.go), and reads one snapshot of each table on
// every route (route.go). block.go has the loop above. What is no block, or what no synopsis can answer
// rightly, runs on the base table as it was written (base.go): the worst outcome is a slow, exact answer.
//
// The package serves stratad's own packages: its signatures use internal types.
package router
