package config

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
)

// Load reads and checks a file and those that it includes.
// Its error gives the file, line and remedy of every mistake.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for text that stands in for the file at path. It binds in an engine of its own.
func Parse(path string, text []byte) (*Config, error) {
	file, err := Read(path, text)
	if err != nil {
		return nil, err
	}
	db, err := engine.Open(engine.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return file.Bind(context.Background(), db)
}

// File is a configuration whose SQL is not yet bound. A column's type may follow from its expr,
// so tables, and all that refers to them, wait for Bind.
type File struct {
	Settings
	root *section
	// included has the files that give more tables, samples, rollups and views.
	included []*section
}

// Read is the first step, which needs no engine. It fails only for text that is not YAML.
// A setting with a mistake has its default, and Bind reports that with all the others.
func Read(path string, text []byte) (*File, error) {
	l := &loader{names: map[string]string{}}
	root := l.document(path, text)
	if l.mistakes != nil {
		return nil, errors.Join(l.mistakes...)
	}
	f := &File{root: root, Settings: Settings{DataDir: root.get("data_dir").path("data")}}
	f.Router = readRouter(root.get("router").section(), f.DataDir)
	f.Engine = readEngine(root.get("engine").section(), f.DataDir)
	f.Storage = readStorage(root.get("storage").section())
	f.Schedule = readSchedule(root.get("schedule").section())
	f.Audit = readAudit(root.get("audit").section())
	f.Auto = readAuto(root.get("auto"))
	f.included = l.included(root.get("include"))
	return f, nil
}

// Bind is the second step, and is taken once. The engine checks the expressions and gives their types.
func (f *File) Bind(ctx context.Context, db *engine.DB) (*Config, error) {
	l, c := f.root.loader, &Config{Settings: f.Settings}
	l.ctx, l.db = ctx, db
	files := append([]*section{f.root}, f.included...)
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
	c.Views = readViews(files, c)
	for _, name := range l.usersTables {
		isNamed := func(v View) bool { return strings.EqualFold(v.Name, name.text("")) }
		if slices.ContainsFunc(c.Views, isNamed) {
			name.fail("this is a view, which a user may read if they may read all its tables; list those")
			continue
		}
		name.table(c)
	}
	c.Kafka = readKafka(f.root.get("kafka").section(), c.Tables)
	c.ClickHouse = readClickHouse(f.root.get("clickhouse"), c.Tables)
	if len(c.Tables) == 0 {
		f.root.get("tables").fail("give at least one table, with a name, a topic and columns")
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	c.Warnings, c.names = l.warnings, l.names
	return c, nil
}
