package basetable

import (
	"context"
	"fmt"
	"time"
)

// Retention is a rule by which rows expire. It is stored, so that a change can be told from what was in force.
// The zero value keeps everything.
type Retention struct {
	// Clock is the time column's name, with its formula if it has one.
	Clock string
	// Rows is 0 for no limit.
	Rows time.Duration
	// Rollups has how long each keeps its buckets, by its name in lower case. One that is missing has no limit.
	Rollups map[string]time.Duration
}

// Sources says where in Kafka a table's values have come from. It is zero if that was never stored.
type Sources struct {
	Topic, RowsPath string
	// Columns has those that are read from messages, by their names in lower case.
	Columns map[string]Source
}

// Source says how one column is read.
type Source struct {
	Path string
	// Place counts the fields of a CSV line with no header from 1. It is 0 for any other message.
	Place        int    `json:",omitempty"`
	Unit, Layout string `json:",omitempty"`
}

// ChangeTo describes how another source would give the same message another value, or returns "".
// A unit or a layout that comes or goes does not: it only changes which messages are rejected.
func (s Source) ChangeTo(other Source) string {
	switch {
	case s.Path != other.Path:
		return "had the path " + s.Path
	case replaced(s.Place, other.Place):
		return fmt.Sprintf("was field %d of a line", s.Place)
	case replaced(s.Unit, other.Unit):
		return "had the unit " + s.Unit
	case replaced(s.Layout, other.Layout):
		return "had the layout " + s.Layout
	}
	return ""
}

func replaced[T comparable](was, is T) bool {
	var none T
	return was != none && is != none && was != is
}

// Terms is the configuration that a table's rows were stored under, by which a change to it is judged.
type Terms interface {
	Retention(ctx context.Context) (Retention, error)
	SetRetention(ctx context.Context, r Retention) error
	Sources(ctx context.Context) (Sources, error)
	SetSources(ctx context.Context, s Sources) error
}
