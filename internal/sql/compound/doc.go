// Package compound plans a statement that is more than one aggregation: it cuts out the blocks, and writes all
// the rest as a statement over their results.
//
// # Parts
//
// Take
//
//	SELECT month(date), sum(delay) / sum(sum(delay)) OVER () FROM flights WHERE distance > 500 GROUP BY 1
//
// Its bound tree is PROJECTION, WINDOW, AGGREGATE, FILTER, GET. The last three are a query that package plan
// knows, and become a Part. The router answers a part as it would any aggregation, and Statement.Write gives
//
//	SELECT c1, c2 / c3 FROM (SELECT *, sum(c2) OVER () AS c3 FROM <the part's rows> AS t(c1, c2))
//
// A part takes in the projections, filters and limits right above its aggregation, so that a sample knows which
// groups matter. ROLLUP and its kin are one part where the coarser sets follow from the finest, and else one a set.
// The tree beneath a part is kept: one that no synopsis answers is written out, and so scans its table.
//
// The writer gives every column a name of its own, and each operator is a SELECT that adds its columns to those
// below. No name can hide another, and the engine prunes what is not used. An operator or an expression that the
// writer does not know fails the plan, and the base table then runs the statement as it was written.
//
// # Intervals
//
// A part's estimates come with intervals that all hold at once, at the confidence. Each expression over them
// gains columns for its own interval: a sum's ends are the sums of the ends, a ratio's are the extremes of its
// corners, and so on. Where the inputs' intervals hold, so do these, however the errors depend on each other.
// A comparison must come out the same anywhere in the intervals, or the statement fails, and the router then
// asks for exact parts. What cannot be carried at all, such as a rank by an estimate, is found when the plan is
// built, and Statement.MayEstimate says so.
package compound
