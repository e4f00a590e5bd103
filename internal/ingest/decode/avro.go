package decode

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// Avro turns a Schema Registry's Avro messages into JSON. One goroutine at a time uses it.
type Avro struct {
	registry *Registry
	// The last message's.
	id     schemaID
	schema avro.Schema
	transcoder
}

// NewAvro returns one that takes schemas from the registry.
func NewAvro(registry *Registry) *Avro {
	return &Avro{registry: registry, transcoder: transcoder{wanted: map[string]bool{}}}
}

// newAvroFor knows the names that a table's columns use, so that it can find a field by an alias.
func newAvroFor(table config.Table, registry *Registry) *Avro {
	a := NewAvro(registry)
	for _, def := range table.Columns {
		for _, name := range slices.Concat(table.Messages.RowsPath, def.Path) {
			a.wanted[strings.ToLower(name)] = true
		}
	}
	return a
}

// JSON returns the message as text that lasts until the next call. The error may be an *Outage.
func (a *Avro) JSON(ctx context.Context, m *kafka.Message) ([]byte, error) {
	id, value, err := unframe(m)
	if err != nil {
		return nil, err
	}
	if a.schema == nil || id != a.id {
		schema, err := a.registry.schema(ctx, id)
		if err != nil {
			return nil, err
		}
		a.id, a.schema = id, schema
	}
	text, err := a.transcode(a.schema, value)
	if err != nil {
		return nil, fmt.Errorf("cannot read it as Avro of schema %s: %w", a.id, err)
	}
	return text, nil
}
