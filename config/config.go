// Package config turns stratad's YAML into validated definitions.
package config

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/stratad/stratad/internal/engine"
)

// DefaultHTTP is where the daemon serves HTTP, and its clients look for it, unless told otherwise.
const DefaultHTTP = "127.0.0.1:8460"

// Config is a whole configuration, with its defaults filled in and its paths absolute.
// Later releases add fields to it and to its parts.
type Config struct {
	DataDir    string
	Kafka      Kafka
	ClickHouse ClickHouse
	Router     Router
	Engine     Engine
	Storage    Storage
	Schedule   Schedule
	Audit      Audit
	Tables     []Table
	Samples    []Sample
	Rollups    []Rollup
	// Warnings are of settings that work but are likely to disappoint.
	Warnings []string

	names map[string]string // as the loader left them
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

// Load reads and checks a file and those that it includes.
// Its error gives the file, line and remedy of every mistake.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for text that stands in for the file at path.
func Parse(path string, text []byte) (*Config, error) {
	db, err := engine.Open(engine.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	l := &loader{ctx: context.Background(), db: db, names: map[string]string{}}
	root := l.document(path, text)
	if l.mistakes != nil {
		return nil, errors.Join(l.mistakes...)
	}
	c := &Config{DataDir: root.get("data_dir").path("data")}
	c.Router = readRouter(root.get("router").section(), c.DataDir)
	c.Engine = readEngine(root.get("engine").section(), c.DataDir)
	c.Storage = readStorage(root.get("storage").section())
	c.Schedule = readSchedule(root.get("schedule").section())
	c.Audit = readAudit(root.get("audit").section())
	files := append([]*section{root}, l.included(root.get("include"))...)
	for _, file := range files {
		for _, item := range file.get("tables").list() {
			c.Tables = append(c.Tables, readTable(item.section()))
		}
	}
	for _, file := range files {
		for _, item := range file.get("samples").list() {
			c.Samples = append(c.Samples, readSample(item.section(), c))
		}
		for _, item := range file.get("rollups").list() {
			c.Rollups = append(c.Rollups, readRollup(item.section(), c))
		}
	}
	c.Kafka = readKafka(root.get("kafka").section(), c.Tables)
	c.ClickHouse = readClickHouse(root.get("clickhouse"), c.Tables)
	if len(c.Tables) == 0 {
		root.get("tables").fail("give at least one table, with a name, a topic and columns")
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	c.Warnings, c.names = l.warnings, l.names
	return c, nil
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
