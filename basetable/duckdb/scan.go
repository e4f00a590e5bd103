package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/qcs"
)

// scanner counts and draws from any relation that has _priority and _batch.
type scanner struct {
	db     *engine.DB
	schema row.Schema
	from   string
	// sampleKey is SQL for the stored _sample_key, or empty if none is stored.
	sampleKey string
	// elsewhere takes the place of from for an external table, or one with a key.
	elsewhere func(upTo basetable.Batch) string
}

// computed gives the hidden columns that are not stored.
var computed = map[string]string{row.SampleKeyColumn: "_priority", row.SampleFactorColumn: "1::DOUBLE"}

func (s scanner) Relation(upTo basetable.Batch, hidden []string) string {
	items := ast.Idents(s.schema.Names())
	for _, name := range hidden {
		if items += ", "; computed[name] != "" && (name != row.SampleKeyColumn || s.sampleKey == "") {
			items += computed[name] + " AS "
		}
		items += ast.Ident(name)
	}
	return fmt.Sprintf("(SELECT %s FROM %s WHERE _batch <= %d)", items, s.rows(upTo), upTo)
}

func (s scanner) prioritised(upTo basetable.Batch) string {
	return s.Relation(upTo, []string{row.PriorityColumn})
}

func (s scanner) Scan(ctx context.Context, after, upTo basetable.Batch, fn func(*row.Batch) error) error {
	return s.db.Stream(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE _batch > %d AND _batch <= %d",
		ast.Idents(s.schema.Prioritised().Names()), s.rows(upTo), after, upTo), fn)
}

// magnitude leaves out the values that reservoir.Sample leaves out of its squares.
func magnitude(column string) string {
	return fmt.Sprintf("(CASE WHEN abs(%[1]s::DOUBLE) <= 1e100 THEN abs(%[1]s::DOUBLE) END)", ast.Ident(column))
}

func (s scanner) Skews(ctx context.Context, upTo basetable.Batch, columns []string) ([]float64, error) {
	items := make([]string, len(columns))
	for i, name := range columns {
		items[i] = fmt.Sprintf("coalesce(sqrt(avg(%[1]s * %[1]s)) / nullif(avg(%[1]s), 0), 0)", magnitude(name))
	}
	b, err := s.db.Query(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+s.prioritised(upTo))
	if err != nil {
		return nil, err
	}
	skews := make([]float64, len(columns))
	for i := range skews {
		skews[i] = b.Columns[i].Float(0)
	}
	return skews, nil
}

func (s scanner) Strata(ctx context.Context, upTo basetable.Batch, set qcs.Set, limit int) (*row.Batch, error) {
	rows, keys := ast.Ident(qcs.RowsColumn), ""
	for _, f := range set.Keys() {
		keys += ", " + ast.Ident(f.Name)
	}
	return s.db.Query(ctx, fmt.Sprintf("SELECT count(*) AS %[1]s%[2]s FROM %[3]s WHERE NOT %[4]s GROUP BY ALL HAVING count(*) > 0 ORDER BY %[1]s DESC%[2]s LIMIT %[5]d",
		rows, keys, set.Keyed(s.prioritised(upTo)), ast.Ident(qcs.FailedColumn), limit))
}

// placed returns a relation of some rows' columns, with their stratum and band.
func placed(rows string, columns []string, cells basetable.Cells, strata *engine.Input) string {
	// The failure is matched as a key, so that the join stays one of equalities.
	on := []string{fmt.Sprintf("r.%[1]s = s.%[1]s", ast.Ident(qcs.FailedColumn))}
	for _, f := range cells.QCS.Keys() {
		on = append(on, fmt.Sprintf("r.%[1]s IS NOT DISTINCT FROM s.%[1]s", ast.Ident(f.Name)))
	}
	for _, name := range cells.Bands.Measures {
		if set, computed := cells.Computed[name]; computed {
			value := ast.Ident(set.Keys()[0].Name) + " AS " + ast.Ident(name)
			rows = fmt.Sprintf("(SELECT %s, %s FROM %s)", ast.Idents(columns), value, set.Keyed(rows))
			columns = append(slices.Clip(columns), name)
		}
	}
	return fmt.Sprintf(`(SELECT %s, coalesce(s."#stratum", 0) AS "#stratum", %s AS "#band" FROM %s r LEFT JOIN (SELECT *, false AS %s FROM %s) s ON %s)`,
		ast.Idents(columns), cells.Bands.SQL(), cells.QCS.Keyed(rows),
		ast.Ident(qcs.FailedColumn), strata.SQL(), strings.Join(on, " AND "))
}

func (s scanner) Count(ctx context.Context, upTo basetable.Batch, cells basetable.Cells, limit int) (*row.Batch, error) {
	items := []string{"count(*) AS " + ast.Ident(qcs.RowsColumn)}
	for i, name := range cells.Bands.Measures {
		items = append(items, fmt.Sprintf(`coalesce(sum(%[1]s * %[1]s), 0) AS "#squares%[2]d"`, magnitude(name), i))
	}
	for _, f := range s.schema {
		for _, stat := range f.Type.Stats() {
			items = append(items, fmt.Sprintf("%s(r.%s) AS %s", stat, ast.Ident(f.Name), ast.Ident(row.StatName(f.Name, stat))))
		}
	}
	strata := engine.InputOf(cells.Strata)
	defer strata.Release()
	return s.db.Query(ctx, fmt.Sprintf(`SELECT "#stratum", "#band", %s FROM %s r GROUP BY 1, 2 ORDER BY 1, 2 LIMIT %d`,
		strings.Join(items, ", "), placed(s.prioritised(upTo), s.schema.Prioritised().Names(), cells, strata), limit))
}
