package catalog

import (
	"time"

	"github.com/stratad/stratad/internal/row"
)

// View is a relation in the stratad schema. It has either Rows or Relation.
type View struct {
	Name    string
	Columns row.Schema
	Rows    func() *row.Batch
	// Relation is SQL for a FROM clause in the engine that reads the base tables.
	Relation string
}

// Column is one column of a view that has a row for each T.
type Column[T any] struct {
	field row.Field
	add   func(*row.Column, T)
}

// Where makes the column NULL for the items that are not known.
func (c Column[T]) Where(known func(T) bool) Column[T] {
	return Column[T]{c.field, func(to *row.Column, item T) {
		if known(item) {
			c.add(to, item)
		} else {
			to.AppendNull()
		}
	}}
}

// ViewOf returns a view that has a row for each item.
func ViewOf[T any](name string, items func() []T, columns ...Column[T]) *View {
	v := &View{Name: name}
	for _, c := range columns {
		v.Columns = append(v.Columns, c.field)
	}
	v.Rows = func() *row.Batch {
		b := row.NewBatch(v.Columns)
		for _, item := range items() {
			for i, c := range columns {
				c.add(&b.Columns[i], item)
			}
		}
		return b
	}
	return v
}

// Text returns a VARCHAR column.
func Text[T any](name string, get func(T) string) Column[T] {
	return Column[T]{row.Field{Name: name, Type: row.String.Type()}, func(c *row.Column, item T) { c.AppendString(get(item)) }}
}

// OptionalText returns a VARCHAR column in which the empty text is NULL.
func OptionalText[T any](name string, get func(T) string) Column[T] {
	return Column[T]{row.Field{Name: name, Type: row.String.Type()}, func(c *row.Column, item T) {
		if text := get(item); text == "" {
			c.AppendNull()
		} else {
			c.AppendString(text)
		}
	}}
}

// Bool returns a BOOLEAN column.
func Bool[T any](name string, get func(T) bool) Column[T] { return fixed(name, row.Bool, get) }

// Int returns a BIGINT column.
func Int[T any](name string, get func(T) int64) Column[T] { return fixed(name, row.Int64, get) }

// Float returns a DOUBLE column.
func Float[T any](name string, get func(T) float64) Column[T] { return fixed(name, row.Float64, get) }

func fixed[T any, V row.Fixed](name string, kind row.Kind, get func(T) V) Column[T] {
	return Column[T]{row.Field{Name: name, Type: kind.Type()}, func(c *row.Column, item T) { row.Append(c, get(item)) }}
}

// Time returns a TIMESTAMP column, in which the zero time is NULL.
func Time[T any](name string, get func(T) time.Time) Column[T] {
	return Column[T]{row.Field{Name: name, Type: row.Timestamp.Type()}, func(c *row.Column, item T) {
		if t := get(item); t.IsZero() {
			c.AppendNull()
		} else {
			row.Append(c, t.UnixMicro())
		}
	}}
}
