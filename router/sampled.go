package router

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
)

func (r *run) hasSampleClause() bool {
	return slices.ContainsFunc(r.Tables, func(t parse.Table) bool { return t.Sample != nil })
}

// fromKeys runs a query with SAMPLE as it was written, over the rows whose keys the clause takes.
func (r *run) fromKeys(ctx context.Context) (*answer.Answer, error) {
	reason, whole := "SAMPLE runs as written, with no scaling and no contract", true
	for i, t := range r.Tables {
		switch e := r.entries[i]; {
		case e.Synopsis && e.Schema == catalog.MainSchema, t.Sample != nil && e.Schema != catalog.MainSchema:
			return nil, answer.CannotAnswer.Fail("SAMPLE reads base tables, and %s is not one; remove SAMPLE, or name a table", e.Path())
		case t.Sample != nil && !t.Sample.Fraction(r.snapshots[e.Table].Rows).IsInt():
			whole = false
			warning, err := r.router.keyWarning(ctx, e.Table)
			if err != nil {
				return nil, err
			}
			if !strings.Contains(reason, warning) {
				reason += "; " + warning
			}
		}
	}
	a, err := r.fromBase(ctx, reason)
	if err == nil {
		a.Exact, a.AllGroups = whole, whole
	}
	return a, err
}

// baseRelation returns the rows that one mention of a table stands for.
func (r *run) baseRelation(table *catalog.Table, sample *parse.Sample) parse.Relation {
	at := r.snapshots[table]
	if sample == nil || sample.Fraction(at.Rows).IsInt() {
		return parse.Relation{SQL: table.Base.Relation(at.Batch, r.hidden), Hide: r.hidden}
	}
	fraction, hidden, star := sample.Fraction(at.Rows), r.hidden, "*"
	if !slices.Contains(hidden, row.SampleKeyColumn) {
		hidden, star = append(slices.Clip(hidden), row.SampleKeyColumn), "* EXCLUDE ("+row.SampleKeyColumn+")"
	}
	if slices.Contains(hidden, row.SampleFactorColumn) {
		factor, _ := new(big.Rat).Inv(fraction).Float64()
		star += fmt.Sprintf(" REPLACE ('%v'::DOUBLE AS %s)", factor, row.SampleFactorColumn)
	}
	// Plain comparisons with constants of the column's type are made in the scan, before any other column is read.
	within := fmt.Sprintf("%s >= %d::UBIGINT", row.SampleKeyColumn, keyAt(sample.Offset))
	if end := keyAt(new(big.Rat).Add(sample.Offset, fraction)); end.IsUint64() {
		within += fmt.Sprintf(" AND %s < %d::UBIGINT", row.SampleKeyColumn, end)
	}
	return parse.Relation{SQL: fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", star, table.Base.Relation(at.Batch, hidden), within), Hide: r.hidden}
}

// keyAt returns the key that has a share of all keys below it, rounded down as ClickHouse does.
func keyAt(share *big.Rat) *big.Int {
	key := new(big.Int).Lsh(share.Num(), 64)
	return key.Quo(key, share.Denom())
}
