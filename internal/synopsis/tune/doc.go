// Package tune chooses the samples and rollups that the daemon builds for itself. It does no I/O and has no clock.
//
// A [Workload] is told of each aggregation of one table. It lifts the literals out of the block, which leaves its needs:
//
//	SELECT origin, avg(delay) FROM flights WHERE date >= '2001-03-04' AND distance > 750 GROUP BY origin
//
// needs a rollup by day, origin and distance that totals delay, or else a sample whose QCS is origin.
// Queries with the same needs are one demand, whose weight is how often it was asked, fading with time.
//
// [Workload.Candidates] proposes a rollup for each set of keys that demands repeat, and for unions of those sets.
// A union serves several shapes, and also the queries to come that mix the same columns in other ways.
// Where many queries come only once, such mixes are made up and counted as demands too. A column of many values that is
// only compared with round limits is cut into [Bands].
// The demands that would still need too many groups get a sample instead.
//
// [Choose] then takes candidates one by one, each time the one that saves most waiting for its part of the
// two budgets: memory, and the time that folding a row adds to ingest. What is built stays unless another set
// is clearly better, so that nothing flaps. What was chosen and does not spare the scan is learnt from the
// queries that follow: a sample is made larger, and a rollup is no longer credited with them.
package tune
