package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Table defines a base table and where its rows come from.
type Table struct {
	Name     string
	Topic    string
	Format   string
	Columns  []Column
	Messages Messages
	// Key names the columns by which a row replaces an earlier one, as they are declared. It is empty if none does.
	Key []string
	// KeyNone is true for `key: none`, which keeps every version of a change stream's rows on purpose.
	KeyNone bool
	// Files is nil unless the rows lie in files. Such a table has no Topic.
	Files *Files
	// ClickHouse is nil unless the rows lie there.
	ClickHouse *ClickHouseTable
	// Seed keys the rows' priorities.
	Seed uint64
	// SampleKey is SQL for a row's _sample_key. It is empty where that is the row's priority.
	SampleKey string
	// TimeColumn is empty unless set. Retention, which is 0 for none, and TimeBounds go by it.
	TimeColumn string
	Retention  time.Duration
	TimeBounds TimeBounds
}

// Schema returns the declared columns.
func (t Table) Schema() row.Schema {
	schema := make(row.Schema, len(t.Columns))
	for i, c := range t.Columns {
		schema[i] = row.Field{Name: c.Name, Type: c.Type}
	}
	return schema
}

// Table finds a table by name, whatever the letter case.
func (c *Config) Table(name string) (Table, bool) {
	i := slices.IndexFunc(c.Tables, func(t Table) bool { return strings.EqualFold(t.Name, name) })
	if i < 0 {
		return Table{}, false
	}
	return c.Tables[i], true
}

var topicPattern = regexp.MustCompile(`^[\w.-]{1,249}$`)

func readTable(s *section) Table {
	if s.get("files").present() {
		return readExternal(s)
	}
	if s.get("clickhouse_table").present() {
		return readFollowed(s)
	}
	topic := s.get("topic").required("flights")
	t := Table{
		Name:    s.get("name").name("flights"),
		Topic:   topic.text(""),
		Format:  s.get("format").choice("json", "json", "csv", "avro", "protobuf"),
		Columns: readColumns(s.get("columns").required("{origin: string, delay: int}")),
		Seed:    uint64(s.get("seed").integer(0, 0, math.MaxInt64)),
	}
	if topic.present() && !topicPattern.MatchString(t.Topic) {
		topic.fail(fmt.Sprintf("%q cannot be a topic; Kafka allows up to 249 letters, digits, dots, _ and -", t.Topic))
	}
	readKey(s.get("key"), &t)
	t.Messages = readMessages(s, t)
	t.SampleKey = s.get("sample_key").sampleKey(t)
	t.ClickHouse = readBase(s, t)
	readTimes(s, &t)
	return t
}

// table reads a reference to one of the configuration's tables.
// It reports false, so that no further mistakes follow from it, if that is missing or faulty.
func (v value) table(c *Config) (Table, bool) {
	name := v.required("flights").text("")
	t, ok := c.Table(name)
	if !ok && v.present() {
		var names []string
		for _, t := range c.Tables {
			names = append(names, t.Name)
		}
		v.fail(fmt.Sprintf("no table %q; %s", name, ast.Suggest(name, names)))
	}
	return t, ok && t.sound()
}

// sound reports whether the table's columns have no mistake.
func (t Table) sound() bool {
	return len(t.Columns) > 0 && !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type.Kind == row.Invalid })
}

// column reads a reference to a table's column.
func (v value) column(t Table) (row.Field, bool) {
	name, schema := v.text(""), t.Schema()
	i := schema.Index(name)
	if i < 0 {
		v.fail(fmt.Sprintf("no column %q in %s; %s", name, t.Name, ast.Suggest(name, schema.Names())))
		return row.Field{}, false
	}
	return schema[i], true
}
