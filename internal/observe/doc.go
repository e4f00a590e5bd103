// Package observe is the layer that watches the daemon. It has no code of its own.
//
// The router tells its observers of every statement, as an answer.Event.
//
//	querylog  keeps the latest, for stratad.queries
//	workload  sums that log up, and says why queries scan
//	metrics   counts them, and shows status to Prometheus
//	audit     checks estimated answers against the base table, and bars a sample that broke the promise
//	console   is the web page
package observe
