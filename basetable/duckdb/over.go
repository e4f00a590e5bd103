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
	return over{scanner{db: s.db, schema: def.Schema(), sampleKey: def.SampleKey, elsewhere: rows}, position}
}

type over struct {
	scanner
	position func() basetable.Position
}

func (o over) Position(context.Context) (basetable.Position, error) { return o.position(), nil }

// rows returns SQL for a FROM clause that holds at least the rows up to a batch.
func (s scanner) rows(upTo basetable.Batch) string {
	switch {
	case s.elsewhere == nil:
		return s.from
	case s.sampleKey == "":
		return s.elsewhere(upTo)
	}
	return "(SELECT *, " + s.sampleKey + " AS " + row.SampleKeyColumn + " FROM " + s.elsewhere(upTo) + ")"
}
