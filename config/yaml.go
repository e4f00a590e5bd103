package config

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"go.yaml.in/yaml/v3"
)

// loader gathers mistakes, so that one run reports them all.
type loader struct {
	ctx      context.Context
	db       *engine.DB
	sections []*section
	names    map[string]string // a table's or sample's name in lower case, to where it is defined
	labels   map[string]string // what to call the keys of a definition that is in no file
	// usersTables holds the names of tables that users may read.
	usersTables []value
	mistakes    []error
	warnings    []string
}

// value is what a key or a list holds. Its node is nil where that is absent.
// Its methods record any mistake and then return the default.
type value struct {
	*loader
	file string
	line int
	key  string
	node *yaml.Node
}

// section is a mapping. Keys that nothing asks it for are mistakes.
type section struct {
	value
	entries []value
	known   []string
}

func (l *loader) document(path string, text []byte) *section {
	root := value{loader: l, file: path, line: 1}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF):
	case err != nil:
		problem := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml:"), " line ")
		remedy := "indent with spaces, and quote values that hold : # or *"
		if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
			remedy = fmt.Sprintf("line %d has a no-break space, as text copied from a web page may; type plain spaces", 1+bytes.Count(before, []byte("\n")))
		}
		l.mistakes = append(l.mistakes, fmt.Errorf("%s:%s; this is not valid YAML: %s", path, problem, remedy))
	case decoder.Decode(&second) == nil && second.Content[0].ShortTag() != "!!null":
		root.line = second.Line
		root.fail("a second YAML document starts here; join them, or use include")
	default:
		root = root.child("", first.Content[0])
	}
	return root.section()
}

func (l *loader) finish() error {
	// A misspelt key explains the missing one that follows from it, so it goes first.
	later := l.mistakes
	l.mistakes = nil
	for _, s := range l.sections {
		for _, entry := range s.entries {
			if !slices.Contains(s.known, entry.key) {
				entry.fail("unknown key; " + ast.Suggest(entry.key, s.known))
			}
		}
	}
	return errors.Join(append(l.mistakes, later...)...)
}

func (v value) place() string { return fmt.Sprintf("%s:%d", v.file, v.line) }

func (v value) describe(message string) string {
	if v.labels != nil {
		return cmp.Or(v.labels[v.key], v.key) + ": " + message
	}
	if v.key == "" {
		return v.place() + ": " + message
	}
	return v.place() + ": " + v.key + ": " + message
}

func (v value) fail(message string) { v.mistakes = append(v.mistakes, errors.New(v.describe(message))) }

func (v value) warn(message string) { v.warnings = append(v.warnings, v.describe(message)) }

func (v value) child(key string, node *yaml.Node) value {
	v.key, v.line = key, node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if v.node = node; node.ShortTag() == "!!null" {
		v.node = nil
	}
	return v
}

func (v value) present() bool { return v.node != nil }

// required records a mistake, with an example of what to write, if the value is absent.
func (v value) required(example string) value {
	if !v.present() {
		v.fail(fmt.Sprintf("missing; add a line such as `%s: %s`", v.key, example))
	}
	return v
}

// pairs returns a mapping's entries in order.
func (v value) pairs() []value {
	if !v.present() {
		return nil
	}
	if v.node.Kind != yaml.MappingNode {
		v.fail("expected lines of `key: value` here")
		return nil
	}
	var entries []value
	seen := map[string]int{}
	for i := 0; i < len(v.node.Content); i += 2 {
		key := v.node.Content[i]
		entry := v.child(key.Value, v.node.Content[i+1])
		entry.line = key.Line
		if line, twice := seen[key.Value]; twice {
			entry.fail(fmt.Sprintf("already given on line %d; remove one", line))
		} else {
			seen[key.Value], entries = key.Line, append(entries, entry)
		}
	}
	return entries
}

func (v value) section() *section {
	s := &section{value: v, entries: v.pairs()}
	v.sections = append(v.sections, s)
	return s
}

func (s *section) get(key string) value {
	if !slices.Contains(s.known, key) {
		s.known = append(s.known, key)
	}
	for _, entry := range s.entries {
		if entry.key == key {
			return entry
		}
	}
	return value{loader: s.loader, file: s.file, line: s.line, key: key}
}

// list returns a sequence's items. A lone scalar counts as a list of one.
func (v value) list() []value {
	switch {
	case !v.present():
		return nil
	case v.node.Kind == yaml.ScalarNode:
		return []value{v}
	case v.node.Kind != yaml.SequenceNode:
		v.fail("expected a list; start each item with `- `")
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(v.key, node)
	}
	return items
}
