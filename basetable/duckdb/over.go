package duckdb

import (
	"context"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// Over returns a reader of rows that the store does not hold. rows gives SQL for a
// FROM clause with a stored table's columns, and position says how far they go.
func (s *Store) Over(def config.Table, rows func(upTo basetable.Batch) string, position func() basetable.Position) basetable.Reader {
	if def.SampleKey == "" {
		return s.Through(def, rows, position)
	}
	return s.Through(def, func(upTo basetable.Batch) string {
		return "(SELECT *, " + def.SampleKey + " AS " + row.SampleKeyColumn + " FROM " + rows(upTo) + ")"
	}, position)
}

// Through is Over for rows that already have their sample key.
func (s *Store) Through(def config.Table, rows func(upTo basetable.Batch) string, position func() basetable.Position) basetable.Reader {
	return over{scanner{db: s.db, schema: def.Schema(), sampleKey: def.SampleKey, elsewhere: rows}, position}
}

type over struct {
	scanner
	position func() basetable.Position
}

func (o over) Position(context.Context) (basetable.Position, error) { return o.position(), nil }

// rows returns SQL for a FROM clause that holds at least the rows up to a batch.
func (s scanner) rows(upTo basetable.Batch) string {
	if s.elsewhere == nil {
		return s.from
	}
	return s.elsewhere(upTo)
}
