// Package qcs handles query column sets: the expressions whose values divide a
// table into strata. It checks and evaluates them, and says what they tell about a query.
//
// Evaluation follows the SQL engine, so an expression means in a QCS exactly what
// it means in a query.
//
// The package serves stratad's own packages: its signatures use internal types.
package qcs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Set is a checked QCS. The empty one has a single stratum.
type Set struct {
	schema row.Schema
	keys   []key
	// zoned is true where a query's time zone is not the UTC that the keys were computed in.
	zoned bool
}

type key struct {
	parse.RowExpr
	// opaque keeps a key from standing in for any expression of a query.
	opaque bool
	// isGrain is true where it cuts a time column into buckets.
	isGrain bool
}

// Compile checks expressions against a table's columns.
func Compile(ctx context.Context, db *engine.DB, schema row.Schema, expressions []string) (Set, error) {
	s := Set{schema: schema}
	for _, text := range expressions {
		e, err := parse.OverRow(ctx, db, schema, text)
		switch {
		case err != nil:
			return Set{}, fmt.Errorf("in %q: %w", text, err)
		case slices.ContainsFunc(s.keys, func(k key) bool { return k.Written.Equal(e.Written) }):
			return Set{}, fmt.Errorf("%s is listed twice; remove one", text)
		}
		_, isGrain := s.grainGiven(e.Expr)
		s.keys = append(s.keys, key{RowExpr: e, opaque: e.AsText, isGrain: isGrain})
	}
	return s, nil
}

// Len returns the number of expressions.
func (s Set) Len() int { return len(s.keys) }

// Names returns the expressions in canonical form.
func (s Set) Names() []string {
	names := make([]string, len(s.keys))
	for i, k := range s.keys {
		if names[i] = k.SQL; k.Written.Find(func(e *ast.Expr) bool { return e.Kind == ast.Unknown }) == nil {
			names[i] = k.Written.String()
		}
	}
	return names
}

// String returns the canonical form, such as "(origin, hour(date))".
func (s Set) String() string { return "(" + strings.Join(s.Names(), ", ") + ")" }

// Keys returns the columns that hold a stratum's values of the expressions.
func (s Set) Keys() row.Schema {
	schema := make(row.Schema, len(s.keys))
	for i, k := range s.keys {
		schema[i] = row.Field{Name: fmt.Sprintf("#key%d", i), Type: k.Type}
	}
	return schema
}

// FailedColumn is true, in the result of Keyed, for a row on which an expression fails.
const FailedColumn = "#failed"

// Keyed returns a relation with the columns of from, which must include _priority, and
// with the columns of Keys and FailedColumn.
func (s Set) Keyed(from string) string {
	items, computed, failed := []string{"*"}, []string(nil), "false"
	for i, f := range s.Keys() {
		name, value := ast.Ident(f.Name), s.keys[i].SQL
		if s.keys[i].Written.Kind != ast.Column {
			computed = append(computed, name+" := "+value)
			value, failed = `"#try".`+name, `"#try" IS NULL`
		}
		items = append(items, value+" AS "+name)
	}
	if computed != nil {
		// The struct tells a failure from a NULL. The CASE is always true: it stops DuckDB
		// from lifting a repeated subexpression out of the TRY, where it would fail the query.
		from = fmt.Sprintf(`(SELECT *, CASE WHEN _priority <> 18446744073709551615 THEN TRY(struct_pack(%s)) END AS "#try" FROM %s)`,
			strings.Join(computed, ", "), from)
	}
	return fmt.Sprintf("(SELECT %s, %s AS %s FROM %s)",
		strings.Join(items, ", "), failed, ast.Ident(FailedColumn), from)
}

// Evaluate returns the key columns of a batch whose schema starts as Prioritised,
// and which rows failed. failed may be nil if none did.
func (s Set) Evaluate(ctx context.Context, db *engine.DB, b *row.Batch) (keys []row.Column, failed []bool, err error) {
	if keys := s.evaluateInGo(ctx, db, b); keys != nil {
		return keys, nil, nil
	}
	names := []string{FailedColumn}
	for i, f := range s.Keys() {
		if s.keys[i].Expr.Kind != ast.Column {
			names = append(names, f.Name)
		}
	}
	var computed *row.Batch
	if len(names) > 1 {
		in := engine.NewInput(s.schema.Prioritised(), b)
		defer in.Release()
		if computed, err = db.Query(ctx, "SELECT "+ast.Idents(names)+" FROM "+s.Keyed(in.SQL())); err != nil {
			return nil, nil, err
		}
		failed = row.Values[bool](&computed.Columns[0])
	}
	for i, f := range s.Keys() {
		if e := s.keys[i].Expr; e.Kind == ast.Column {
			keys = append(keys, b.Columns[s.schema.Index(e.Name)])
		} else {
			keys = append(keys, *computed.Column(f.Name))
		}
	}
	return keys, failed, nil
}

// evaluateInGo returns nil where the evaluator declines, as it does for a batch in which any row fails.
func (s Set) evaluateInGo(ctx context.Context, db *engine.DB, b *row.Batch) (keys []row.Column) {
	for _, k := range s.keys {
		if k.Expr.Kind == ast.Column {
			keys = append(keys, b.Columns[s.schema.Index(k.Expr.Name)])
			continue
		}
		rows := eval.Rows{Schema: s.schema, Batches: []*row.Batch{b}}
		values := eval.New(ctx, db).Project(rows, nil, []*ast.Expr{k.Expr})
		if values == nil || k.AsText || values.Columns[0].Type != k.Type {
			return nil
		}
		keys = append(keys, values.Columns[0])
	}
	return keys
}

// Blind returns the set as it must be read while some rows are in no
// stratum of their own: its keys then tell nothing about a query.
func (s Set) Blind() Set { return s.hide(func(key) bool { return true }) }

// Zoned returns the set as a query outside UTC must read it: only the keys that no time zone can affect count.
func (s Set) Zoned() Set {
	s.zoned = true
	return s.hide(func(k key) bool {
		_, ofTime := s.on(readPart(k.Expr))
		return k.Expr.Kind != ast.Column && !ofTime
	})
}

func (s Set) hide(which func(key) bool) Set {
	s.keys = slices.Clone(s.keys)
	for i, k := range s.keys {
		s.keys[i].opaque = k.opaque || which(k)
	}
	return s
}
