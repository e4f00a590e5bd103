// Package config turns stratad's YAML into validated definitions.
//
// It goes in two steps. Read takes the YAML and the daemon's settings, with no SQL engine. Bind has an engine
// check the expressions of tables, samples and rollups. Load does both, and Locate only the first.
// Mistakes are gathered and not returned one by one, so that a run of `stratad check` reports them all.
package config

import (
	"os"
	"path/filepath"
	"time"
)

// DefaultHTTP is where the daemon serves HTTP, and its clients look for it, unless told otherwise.
const DefaultHTTP = "127.0.0.1:8460"

// Config is a whole configuration, with its defaults filled in and its paths absolute.
// Later releases add fields to it and to its parts.
type Config struct {
	Settings
	Kafka      Kafka
	ClickHouse ClickHouse
	Tables     []Table
	Samples    []Sample
	Rollups    []Rollup
	Views      []View
	// Warnings are of settings that work but are likely to disappoint.
	Warnings []string

	names map[string]string // as the loader left them
}

// Settings is the part of a configuration that does not depend on its tables.
type Settings struct {
	DataDir  string
	Router   Router
	Engine   Engine
	Storage  Storage
	Schedule Schedule
	Audit    Audit
	Auto     Auto
}

// Storage says how the daemon uses its disk.
type Storage struct {
	// MinFree is the free space, in bytes, below which the daemon stops writing.
	MinFree int64
	// CommitInterval is the longest that a fetched row waits for its batch to be committed.
	CommitInterval time.Duration
	// CheckpointInterval is the least time between two checkpoints of a table's samples.
	CheckpointInterval time.Duration
}

func (l *loader) included(patterns value) []*section {
	var files []*section
	for _, pattern := range patterns.list() {
		paths, err := filepath.Glob(pattern.path(""))
		if err != nil {
			pattern.fail("bad pattern; write one such as samples.d/*.yaml")
		}
		if paths == nil && !hasWildcard(pattern.text("")) {
			pattern.fail("no such file; paths start at this file's folder")
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				pattern.fail(err.Error())
			}
			files = append(files, l.document(path, text))
		}
	}
	return files
}

func readStorage(s *section) Storage {
	return Storage{
		MinFree:            s.get("min_free").bytes(1e9, 0),
		CommitInterval:     s.get("commit_interval").duration(500*time.Millisecond, time.Millisecond),
		CheckpointInterval: s.get("checkpoint_interval").duration(10*time.Second, time.Millisecond),
	}
}
