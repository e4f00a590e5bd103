package config

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"go.yaml.in/yaml/v3"
)

// Option is one key of a sample or a rollup that is defined outside the YAML.
type Option struct {
	// Key is the YAML's, and Label is what mistakes call it if that differs.
	Key, Label string
	Value      string
	// Items is not nil where the key takes a list.
	Items []string
}

// DefineSample checks a sample as if the configuration had it too, and returns it with its warnings. c does not change.
func (c *Config) DefineSample(ctx context.Context, db *engine.DB, name, table string, options []Option) (Sample, []string, error) {
	l, s := c.definition(ctx, db, name, table, options)
	sample := readSample(s, c)
	return sample, l.warnings, l.finish()
}

// DefineRollup is DefineSample for a rollup.
func (c *Config) DefineRollup(ctx context.Context, db *engine.DB, name, table string, options []Option) (Rollup, error) {
	l, s := c.definition(ctx, db, name, table, options)
	rollup := readRollup(s, c)
	return rollup, l.finish()
}

func (c *Config) definition(ctx context.Context, db *engine.DB, name, table string, options []Option) (*loader, *section) {
	scalar := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
	}
	l := &loader{ctx: ctx, db: db, names: maps.Clone(c.names), labels: map[string]string{}}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, o := range slices.Concat([]Option{{Key: "name", Value: name}, {Key: "table", Value: table}}, options) {
		node := scalar(o.Value)
		if o.Items != nil {
			node = &yaml.Node{Kind: yaml.SequenceNode}
			for _, item := range o.Items {
				node.Content = append(node.Content, scalar(item))
			}
		}
		mapping.Content, l.labels[o.Key] = append(mapping.Content, scalar(o.Key), node), o.Label
	}
	return l, value{loader: l, node: mapping}.section()
}

// Place returns the file and line that define a table, sample or rollup, or "" if the name is free.
func (c *Config) Place(name string) string { return c.names[strings.ToLower(name)] }
