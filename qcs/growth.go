package qcs

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Growth is an expression that takes new values for as long as time goes on.
type Growth struct {
	Name string
	// PerYear is about how many. A grain under a second counts as a second.
	PerYear int64
}

const hoursInYear = 365 * 24

// Growing returns the expressions that grow with time.
//
// The calendar repeats every 400 years, weekdays included, so these are the ones that tell two such moments apart.
// Both are far ahead, where a comparison with a fixed date has settled.
func (s Set) Growing(ctx context.Context, db *engine.DB) ([]Growth, error) {
	var growing []Growth
	for i, key := range s.Keys() {
		apart, err := s.valuesAt(ctx, db, key.Name, "to_years(400)", 2)
		if err != nil {
			return nil, err
		}
		if apart < 2 {
			continue
		}
		perYear, err := s.valuesAt(ctx, db, key.Name, "to_hours(1)", hoursInYear)
		if err == nil && perYear == hoursInYear {
			perYear, err = s.valuesAt(ctx, db, key.Name, "to_seconds(1)", 3600)
			perYear *= hoursInYear
		}
		if err != nil {
			return nil, err
		}
		growing = append(growing, Growth{Name: s.Names()[i], PerYear: perYear})
	}
	return growing, nil
}

// valuesAt counts a key's values over made-up rows, whose times are a step apart and whose other columns are fixed.
func (s Set) valuesAt(ctx context.Context, db *engine.DB, key, step string, rows int) (int64, error) {
	items := []string{"0::UBIGINT AS _priority"}
	for _, f := range s.schema {
		value := "'1'"
		if f.Type.Temporal() {
			value = `TIMESTAMP '2401-01-01' + "#step"::INTEGER * ` + step
		}
		items = append(items, fmt.Sprintf("TRY_CAST(%s AS %s) AS %s", value, f.Type, ast.Ident(f.Name)))
	}
	madeUp := fmt.Sprintf(`(SELECT %s FROM range(%d) AS "#steps"("#step"))`, strings.Join(items, ", "), rows)
	b, err := db.Query(ctx, fmt.Sprintf("SELECT count(DISTINCT %s) FROM %s", ast.Ident(key), s.Keyed(madeUp)))
	if err != nil {
		return 0, err
	}
	return b.Columns[0].Int64(0), nil
}
