package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// checkFormulas refuses a computed column that the stored rows would not agree with. They cannot be computed
// again: an expr means what the embedded engine says, and ClickHouse could not swap the values in at one moment.
func (r *record) checkFormulas(def config.Table, stored row.Schema) error {
	if r.Rows == 0 && r.Generation == 0 && r.LastLeft == 0 {
		return nil // it has never had a row, so no rollup has buckets of any
	}
	formulas := def.Formulas()
	for _, c := range def.Columns {
		was, is := r.Formulas[strings.ToLower(c.Name)], formulas[strings.ToLower(c.Name)]
		switch isNew := stored.Index(c.Name) < 0; {
		case isNew && is != "" && r.Rows > 0:
			return fmt.Errorf("column %s is computed, and rows in ClickHouse cannot be filled in; "+
				"write its expr in your queries, or give the table a new name", c.Name)
		case isNew || r.Formulas == nil || was == is:
		case was == "":
			return fmt.Errorf("column %s holds values read from messages, which would mix with computed ones; "+
				"put it back, or give the table a new name", c.Name)
		default:
			return fmt.Errorf("column %s is stored as %s, and rows in ClickHouse cannot be computed again; "+
				"put its expr back, or give the table a new name", c.Name, was)
		}
	}
	return nil
}

// storeFormulas notes what fills the computed columns from now on.
func (l *ledger) storeFormulas(ctx context.Context, formulas map[string]string) error {
	if stored := l.now().Formulas; stored != nil && maps.Equal(stored, formulas) {
		return nil
	}
	_, err := l.change(ctx, func(r *record) error {
		r.Formulas = formulas
		return nil
	})
	return err
}

// Retention implements basetable.Terms.
func (t *Table) Retention(ctx context.Context) (basetable.Retention, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return basetable.Retention{}, err
	}
	return r.Retention, nil
}

// SetRetention implements basetable.Terms.
func (t *Table) SetRetention(ctx context.Context, retention basetable.Retention) error {
	_, err := t.change(ctx, func(r *record) error {
		r.Retention = retention
		return nil
	})
	return err
}

// Sources implements basetable.Terms.
func (t *Table) Sources(ctx context.Context) (basetable.Sources, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return basetable.Sources{}, err
	}
	return r.Sources, nil
}

// SetSources implements basetable.Terms.
func (t *Table) SetSources(ctx context.Context, sources basetable.Sources) error {
	_, err := t.change(ctx, func(r *record) error {
		r.Sources = sources
		return nil
	})
	return err
}
