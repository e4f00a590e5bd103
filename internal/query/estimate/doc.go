// Package estimate answers a block from a sample, and says how wrong each value may be.
//
// [Prepare] evaluates the block's expressions over the sample's cells. That tells which cells can hold a matching
// row, and sorts them into families: the cells that agree on the groups which the QCS settles.
// [Query.Read] then takes some of each family's rows, sorts them by group, and gives a contract.Partial.
//
// The work is done on the rows' values, and not on sums from the engine. Ratios, variances and
// quantiles then need no formula for their mixed moments. A [Formula] over aggregates is taken as a
// straight line through their estimates, so that each row has one influence on it.
//
// For the promise, two things are added that no sampled row can show:
//
//   - Rows that the sample lacks. Each cell's minimums, maximums and bands bound an aggregate's argument, and
//     every interval allows for a few unseen rows at the ends of that range. See hidden.go.
//   - Groups that the sample lacks. The possible keys are listed where they can be, and each that has
//     no sampled row becomes a gap. See list.go and gaps.go.
package estimate
