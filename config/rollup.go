package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sketch"
	"github.com/stratad/stratad/qcs"
)

// Rollup defines a pre-aggregated table.
type Rollup struct {
	Name, Table string
	// Where has one expression, or none.
	Where, GroupBy qcs.Set
	// Totals, Distinct and Quantiles are columns of the table, but for the totals that Computed has an expression for.
	Totals, Distinct, Quantiles row.Schema
	Computed                    map[string]qcs.Set
	// SelfBuilt is true if the daemon has chosen it.
	SelfBuilt bool
	// Precision is the base-2 logarithm of the registers in an HLL sketch.
	Precision   int
	MemoryLimit int64
	// Retention is 0 where none is given. It is never shorter than the table's.
	Retention time.Duration
}

// Forever is a rollup's retention when that is off.
const Forever = time.Duration(math.MaxInt64)

// RowCountColumn is the column of stored.NAME that counts each group's rows.
const RowCountColumn = "row_count"

// StoredSchema returns the columns of stored.NAME: the groups, the row count, the totals and the sketches.
func (r Rollup) StoredSchema() row.Schema {
	var schema row.Schema
	for i, name := range r.GroupBy.Names() {
		e := r.GroupBy.Expr(i)
		schema = append(schema, row.Field{Name: cmp.Or(e.Alias, name), Type: e.Type})
	}
	schema = append(schema, row.Field{Name: RowCountColumn, Type: row.Int64.Type()})
	schema = append(schema, row.NewTotals(r.Totals).Export(0).Schema...)
	for _, f := range r.Distinct {
		schema = append(schema, row.Field{Name: f.Name + "_hll", Type: row.Blob.Type()})
	}
	for _, f := range r.Quantiles {
		schema = append(schema, row.Field{Name: f.Name + "_quantiles", Type: row.Blob.Type()})
	}
	return schema
}

// TimeGroup returns which of the groups is a grain of a time column, or that column itself; or -1.
func (r Rollup) TimeGroup(column string) int {
	for i := range r.GroupBy.Len() {
		if of, _, ok := r.GroupBy.Buckets(i); (ok && of == column) || r.GroupBy.Expr(i).Expr.Is(ast.Column, column) {
			return i
		}
	}
	return -1
}

func readRollup(s *section, c *Config) Rollup {
	table, sound := s.get("table").table(c)
	r := Rollup{
		Name: s.get("name").name("daily"), Table: table.Name,
		Precision:   int(s.get("precision").integer(sketch.DefaultPrecision, 8, 18)),
		MemoryLimit: s.get("memory_limit").bytes(256e6, 1000),
	}
	where, groups := s.get("where"), s.get("group_by").required(`["date_trunc('day', date) AS day", origin]`)
	totals, distinct, quantiles := s.get("totals"), s.get("distinct"), s.get("quantiles")
	retention := s.get("retention")
	if !sound {
		return r
	}
	r.Where, r.GroupBy = where.condition(table), groups.qcs(table)
	r.Totals, r.Computed = totals.totals(table)
	r.Distinct, r.Quantiles = distinct.columns(table), quantiles.columns(table)
	for _, f := range r.Quantiles {
		if !f.Type.Numeric() {
			quantiles.fail(f.Name + " is not a number; name the numeric columns whose medians or percentiles are asked for")
		}
	}
	for _, f := range r.Totals {
		if f.Type.Numeric() && !f.Type.Keeps(row.StatSum) {
			totals.warn(f.Name + " has over 18 digits, so only its count is kept")
		}
	}
	groups.checkGroups(r)
	r.Retention = retention.outliving(r, table)
	return r
}

// outliving reads a rollup's retention.
func (v value) outliving(r Rollup, t Table) time.Duration {
	own, tables := cmp.Or(v.age(t.Retention), Forever), cmp.Or(t.Retention, Forever)
	switch {
	case !v.present():
		return 0
	case own == tables:
	case own < tables:
		v.fail(fmt.Sprintf("a rollup keeps all of its table's rows, and %s keeps them longer; give the table a shorter retention, or remove this", t.Name))
	case r.TimeGroup(t.TimeColumn) < 0:
		v.fail(fmt.Sprintf("only buckets of time can outlive their rows; add a grain to group_by, such as \"date_trunc('day', %s)\"", t.TimeColumn))
	}
	return own
}

func (v value) checkGroups(r Rollup) {
	for i, name := range r.GroupBy.Names() {
		if column, _, ok := r.GroupBy.Buckets(i); ok && slices.ContainsFunc(row.Sequence(i), func(earlier int32) bool {
			of, _, _ := r.GroupBy.Buckets(int(earlier))
			return of == column
		}) {
			v.fail(fmt.Sprintf("%s is a second grain of %s; give only the finest, since queries can use any coarser one", name, column))
		}
	}
	stored := r.StoredSchema()
	for i, f := range stored {
		if stored.Index(f.Name) < i {
			v.fail(fmt.Sprintf("stored.%s would have two columns named %s; give the group another name with AS", r.Name, f.Name))
		}
	}
}

// condition reads an expression that is true or false of each row, if there is one.
func (v value) condition(t Table) qcs.Set {
	if !v.present() {
		return qcs.Set{}
	}
	set, err := qcs.Compile(v.ctx, v.db, t.Schema(), []string{v.text("true")})
	switch {
	case err != nil:
		v.fail(err.Error())
	case set.Expr(0).Type.Kind != row.Bool:
		v.fail(fmt.Sprintf("it gives %s; write a condition, such as \"distance > 0\"", set.Expr(0).Type))
	}
	return set
}

// totals reads a list of columns and expressions. An expression's total is named by its alias or its text.
func (v value) totals(t Table) (fields row.Schema, computed map[string]qcs.Set) {
	computed = map[string]qcs.Set{}
	for _, text := range v.expressions() {
		f, set, err := v.measure(t, strings.TrimSpace(text))
		if set.Len() > 0 {
			f.Name = cmp.Or(set.Expr(0).Alias, f.Name)
		}
		if set.Len() > 0 && f.Type.Kind == row.Bool {
			// A condition is totalled as 1 where it holds.
			set, err = qcs.Compile(v.ctx, v.db, t.Schema(), []string{"CAST(" + set.Expr(0).SQL + " AS INTEGER)"})
			f.Type = row.Int32.Type()
		}
		switch {
		case err != nil:
			v.fail(err.Error())
		case fields.Index(f.Name) >= 0:
			v.fail(f.Name + " is listed twice; remove one")
		case set.Len() > 0 && t.Schema().Index(f.Name) >= 0:
			v.fail(f.Name + " is a column's name; give the expression another")
		default:
			fields = append(fields, f)
			if set.Len() > 0 {
				computed[f.Name] = set
			}
		}
	}
	return fields, computed
}

// columns reads a list of a table's columns.
func (v value) columns(t Table) row.Schema {
	var schema row.Schema
	for _, item := range v.list() {
		switch f, ok := item.column(t); {
		case !ok:
		case schema.Index(f.Name) >= 0:
			item.fail(f.Name + " is listed twice; remove one")
		default:
			schema = append(schema, f)
		}
	}
	return schema
}
