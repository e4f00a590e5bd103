// Package testutil holds what tests share. It has no code of its own.
//
//	testbed    a daemon beside an oracle: a plain DuckDB with the same rows; its trials run on every base engine
//	querygen   seeded queries and rows
//	kafkatest  one ingest suite, for the in-process broker and for Apache Kafka
//	fault      makes a named step fail, in a build with the faults tag; it alone is linked into the daemon
package testutil
