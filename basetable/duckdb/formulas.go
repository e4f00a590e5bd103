package duckdb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// formulas has what filled each computed column in all stored rows, by its name in lower case.
// That is empty for one whose values are out of date. The map is nil for a table from format 1, which did not say.
type formulas map[string]string

func (f formulas) computed(column string) bool {
	_, ok := f[strings.ToLower(column)]
	return ok
}

// under returns the formulas that hold once a definition is in force, before anything is computed again.
func (f formulas) under(def config.Table, stored row.Schema) formulas {
	// An expression can give another result for a wider type.
	retyped := slices.ContainsFunc(def.Columns, func(c config.Column) bool {
		i := stored.Index(c.Name)
		return i >= 0 && stored[i].Type != c.Type
	})
	holding, declared := maps.Clone(f), def.Schema()
	for name := range f {
		switch i := declared.Index(name); {
		case i >= 0 && def.Columns[i].Expr == "":
			delete(holding, name)
		case i < 0 || retyped:
			holding[name] = ""
		}
	}
	return holding
}

// fill is a computed column whose stored values may not be its formula's.
type fill struct {
	config.Column
	// old is SQL for the stored value.
	old string
	// lenient keeps a stored value where the formula gives none, since format 1 may have read it from a message.
	lenient bool
	// rewritten is true if it had another formula.
	rewritten bool
}

func (f formulas) fills(def config.Table, stored row.Schema) (fills []fill) {
	for _, c := range def.Columns {
		switch was := f[strings.ToLower(c.Name)]; {
		case c.Expr == "" || was == c.Formula():
		case stored.Index(c.Name) < 0:
			fills = append(fills, fill{Column: c, old: "NULL"})
		default:
			fills = append(fills, fill{Column: c, old: ast.Ident(c.Name), lenient: f == nil, rewritten: was != ""})
		}
	}
	return fills
}

// value returns SQL for what the column should hold.
func (f fill) value() string {
	value := fmt.Sprintf("(CASE WHEN %s THEN %s.v END)", f.Sound(f.Attempt()), f.Attempt())
	if f.lenient {
		return fmt.Sprintf("coalesce(%s, %s)", value, f.old)
	}
	return value
}

// survey counts the stored rows on which the formula fails, and those whose value it changes.
func (t *table) survey(ctx context.Context, f fill, rows string) (failing, changing int64, err error) {
	b, err := t.db.Query(ctx, fmt.Sprintf(`SELECT count(*) FILTER (NOT %s) AS failing,
		count(*) FILTER (%s IS DISTINCT FROM %s) AS changing FROM %s`, f.Sound(f.Attempt()), f.value(), f.old, rows))
	if err != nil {
		return 0, 0, fmt.Errorf("column %s: %w", f.Name, err)
	}
	return b.Column("failing").Int64(0), b.Column("changing").Int64(0), nil
}

// asDeclared returns SQL for a FROM clause: the stored rows as they will be once the columns are added and retyped.
func (t *table) asDeclared(def config.Table, stored row.Schema) string {
	var items []string
	for _, f := range def.Schema().Ingested() {
		value := "NULL"
		if stored.Index(f.Name) >= 0 {
			value = ast.Ident(f.Name)
		}
		items = append(items, fmt.Sprintf("TRY_CAST(%s AS %s) AS %s", value, f.Type, ast.Ident(f.Name)))
	}
	return fmt.Sprintf("(SELECT %s FROM %s)", strings.Join(items, ", "), t.from)
}

// checkOrigins refuses to have a column with values go from read to computed, or back.
func (t *table) checkOrigins(ctx context.Context, def config.Table, stored row.Schema, was formulas) error {
	for _, c := range def.Columns {
		if was == nil || stored.Index(c.Name) < 0 || was.computed(c.Name) == (c.Expr != "") {
			continue
		}
		switch used, err := t.hasValues(ctx, c.Name); {
		case err != nil:
			return err
		case used && c.Expr != "":
			return fmt.Errorf("column %s holds values read from messages, which an expr would replace; "+
				"put it back, and give the computed column a new name", c.Name)
		case used:
			return fmt.Errorf("column %s holds computed values, which would mix with those read from messages; "+
				"give the column a new name, and %[1]s as its path", c.Name)
		}
	}
	return nil
}

// checkFills refuses a formula that cannot be made to hold for all that is stored.
func (t *table) checkFills(ctx context.Context, fills []fill, rows string, archives []*basetable.Archive) error {
	for _, f := range fills {
		if f.lenient {
			continue
		}
		failing, changing, err := t.survey(ctx, f, rows)
		if err != nil {
			return err
		}
		if failing > 0 {
			return fmt.Errorf("column %s: its expr fails on %d stored rows, or gives what %s cannot hold; "+
				"write one that gives NULL for them, as TRY(...) does, or delete them", f.Name, failing, f.Type)
		}
		for _, a := range archives {
			// Expired rows cannot be surveyed, so any new formula counts as a change to them.
			if (changing > 0 || f.rewritten) && a.Mentions(f.Name) {
				return fmt.Errorf("column %s: rollup %s holds buckets of expired rows, made with the old expr; "+
					"put that back, and add a column with the new one", f.Name, a.Name)
			}
		}
	}
	return nil
}
