// Package contract decides whether an answer is right enough. It does no I/O, and has no engine or clock.
//
// # The promise
//
// Under the default contract an answer has exactly the true groups, and all its values are within the
// error at once, at the confidence. Under ORDER BY with LIMIT, a group is left out only if its true
// value is within the error of those shown.
//
// # How it is kept
//
// A source gives a [Partial]: groups, and a [Model] of how wrong each estimate may be. It also lists its
// gaps, which are groups that may exist though it has seen no row of them. The outer query states in
// [Claims] what it makes of those groups. [Contract.Judge] then adds up, group by group, the chances
// that the answer is wrong:
//
//   - a shown value is outside the error;
//   - HAVING keeps or drops the group wrongly;
//   - a group that LIMIT leaves out belongs well above one that is shown.
//
// The answer stands when the chances sum to at most 1 − confidence. Otherwise the verdict names the worst
// groups as a [Want]. A source reads those again, [Partial.Merge] puts them in place, and the contract
// judges anew. Exact groups carry no chance, so this ends.
//
// Take 20 groups at 95%, which leaves 0.05 to spend. If 19 have a chance of 0.001 each and one has 0.2, the
// verdict wants that one. Looked up in the base table, it has 0, and the sum is 0.019.
//
// A model gives its chances as bounds at each rung of a ladder of ever smaller tails: see [Tail].
package contract
