package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// field is where a Parquet file has a column's values. Its Name is that of the outermost column that holds them.
type field struct {
	engine.Output
	sql string
	// quick is SQL that gives the same for most files, and by which the engine can skip row groups.
	quick []string
}

func (f field) absent() bool { return f.sql == "" }

// field follows a path through structs and maps.
func (p *parquetFile) field(ctx context.Context, path []string) (field, error) {
	if i := place(p.names, strings.Join(path, ".")); i >= 0 {
		return newField(p.outputs[i], `"#file".`+ast.Ident(p.names[i])), nil
	}
	i := place(p.names, path[0])
	if i < 0 || !p.outputs[i].Nested() {
		return field{}, nil
	}
	sql := `"#file".` + ast.Ident(p.names[i])
	for _, name := range path[1:] {
		sql += "[" + ast.Text(name) + "]"
	}
	inner, err := p.Engine.Describe(ctx, "SELECT "+sql+" FROM "+p.from)
	if reported, ok := errors.AsType[*engine.Error](err); ok && reported.Class() == "Binder" {
		return field{}, nil
	} else if err != nil {
		return field{}, err
	}
	inner[0].Name = p.names[i]
	return newField(inner[0], sql), nil
}

// newField brings the engine's many kinds of time to one, and reads NaN as NULL.
func newField(o engine.Output, sql string) field {
	var quick []string
	switch {
	case o.Type.Float():
		quick = []string{sql}
		sql = fmt.Sprintf("nullif(%s, 'NaN')", sql)
	case o.SQLType == "TIMESTAMP_NS":
		// A cast would round, and a topic's times are cut.
		o.Type = row.Timestamp.Type()
		quick = []string{fmt.Sprintf("CAST(%s AS TIMESTAMP)", sql), fmt.Sprintf("make_timestamp(epoch_ns(%s) // 1000)", sql)}
		sql = fmt.Sprintf("make_timestamp(epoch_ns(%[1]s) // 1000 - (epoch_ns(%[1]s) %% 1000 < 0)::INT)", sql)
	case o.Type.Kind == row.TimestampTZ:
		// A cast would go by the session's zone. The infinities have no count.
		o.Type = row.Timestamp.Type()
		quick = []string{fmt.Sprintf("make_timestamp(epoch_us(%s))", sql)}
		sql = fmt.Sprintf("coalesce(%s, CAST(%s AS TIMESTAMP))", quick[0], sql)
	case strings.HasPrefix(o.SQLType, "TIMESTAMP") && !o.Nested():
		o.Type = row.Timestamp.Type()
		sql = fmt.Sprintf("CAST(%s AS TIMESTAMP)", sql)
	case o.Nested():
		sql = fmt.Sprintf("to_json(%s)", sql)
	}
	return field{o, sql, quick}
}

func (f field) text() string { return "CAST(" + f.sql + " AS VARCHAR)" }

// declared returns the type of a table's column that holds whatever the field can.
func (f field) declared() row.Type {
	switch f.Type.Kind {
	case row.Bool, row.Int64, row.Decimal, row.Date, row.Timestamp:
		return f.Type
	case row.Int8, row.Int16, row.Int32, row.Uint8, row.Uint16:
		return row.Int32.Type()
	case row.Uint32:
		return row.Int64.Type()
	case row.Uint64, row.HugeInt:
		return row.Type{Kind: row.Decimal, Precision: 38}
	case row.Float32, row.Float64:
		return row.Float64.Type()
	}
	return row.String.Type()
}

// alwaysFits reports whether a column of type t takes every value that the field can have.
func (f field) alwaysFits(t row.Type) bool {
	own := f.declared()
	return t == own || t.Kind == row.String || (t.Float() && own.Numeric()) ||
		(own.Kind == row.Int32 && t.Kind == row.Int64) || (own.Kind == row.Date && t.Kind == row.Timestamp)
}

// casts reports whether the engine's cast is exact for values that Check has passed.
func (f field) casts(t row.Type) bool {
	own := f.declared()
	exact := (own.Numeric() && !own.Float() && t.Numeric()) || (own.Temporal() && t.Temporal())
	return exact || f.alwaysFits(t)
}

// as returns SQL for values that Check has passed. It is a cast where that is exact, and otherwise text.
func (f field) as(t row.Type) string {
	if f.absent() || f.casts(t) {
		return fmt.Sprintf("CAST(%s AS %s)", cmp.Or(f.sql, "NULL"), t)
	}
	return f.text()
}

// Types returns the column types that a Parquet file declares for the values at some paths, which are zero
// where it declares none.
func (f *File) Types(ctx context.Context, paths [][]string) ([]row.Type, error) {
	p, err := openParquet(ctx, f)
	if err != nil {
		return nil, f.plain(err)
	}
	types := make([]row.Type, len(paths))
	for i, path := range paths {
		found, err := p.field(ctx, path)
		if err != nil {
			return nil, f.plain(err)
		}
		if !found.absent() {
			types[i] = found.declared()
		}
	}
	return types, nil
}
