// Package join reads the tables that are joined to a block's fact table.
//
// Where a table's keys are unique, each of its columns is a function of the fact's row. The planner writes it so:
//
//	SELECT category, sum(amount) FROM sales JOIN products USING (product) GROUP BY 1
//
//	Groups   products.category(product)
//	Filter   products.#row(product) IS NOT NULL
//
// That is a block of one table, so no source needs to know of joins. Whatever settles the key settles the column:
// a rollup by product looks each product up once, and is exact. A sample looks up the rows that it reads. Package eval
// does the looking up, through [Tables]. The base table runs the same block as a real join.
//
// A table is read from the base engine as of the query's snapshot, in the columns that are needed, and indexed by its
// keys, which is also the check that they are unique. A [Cache] keeps the rows or the refusal until the table changes.
// A subquery is joined like a table. It is answered exactly, by totals or a rollup if it can be, and one that has a
// single row becomes a literal. What would scan the fact table is refused, since the base table does that better.
package join
