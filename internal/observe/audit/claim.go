package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// These bound the memory of one claim.
const (
	maxValues   = 1000
	maxKeyBytes = 64 << 10
)

// claim is what one answer said of some of its rows.
type claim struct {
	id          int64
	aggregation *plan.Aggregation
	zone        string
	asOf        basetable.Position
	confidence  float64
	// keys has each row's number, and then the outputs that keyOutputs lists, which depend on its group alone.
	keys       *row.Batch
	keyOutputs []int
	// intervals is by index in estimateOutputs and then by row.
	estimateOutputs []int
	intervals       [][]contract.Interval
}

// newClaim returns nil for an answer that bounds no value.
func newClaim(e *answer.Event, id int64) *claim {
	a := e.Answer
	c := &claim{id: id, aggregation: e.Aggregation, zone: e.Zone, asOf: a.AsOf, confidence: a.Confidence, keys: &row.Batch{}}
	for i, output := range e.Aggregation.Outputs {
		switch {
		case !plan.HasAggregate(output) && a.Columns[i].Type.Kind != row.Invalid:
			c.keyOutputs = append(c.keyOutputs, i)
		case a.Bounds != nil && slices.ContainsFunc(a.Bounds[i], func(in contract.Interval) bool { return in.Certainty == contract.Bounded }):
			c.estimateOutputs = append(c.estimateOutputs, i)
		}
	}
	if c.estimateOutputs == nil {
		return nil
	}
	// Rows are taken evenly, since the first of a sorted answer are not like the rest.
	rows := row.Sequence(min(a.Len(), max(1, maxValues/len(c.estimateOutputs))))
	c.keys.Add("#row", row.Of(row.Int32.Type(), slices.Clone(rows)))
	for k := range rows {
		rows[k] = int32(k * a.Len() / len(rows))
	}
	for _, i := range c.keyOutputs {
		c.keys.Add(outputName(i), a.Rows.Columns[i].Take(rows))
	}
	if c.keys.Size() > maxKeyBytes {
		return nil
	}
	for _, i := range c.estimateOutputs {
		intervals := make([]contract.Interval, len(rows))
		for k, at := range rows {
			intervals[k] = a.Bound(i, int(at))
		}
		c.intervals = append(c.intervals, intervals)
	}
	return c
}

func outputName(i int) string { return fmt.Sprintf("#output%d", i) }

// verdict is how one claim's bounded values stand to the truth.
type verdict struct {
	estimates, covered int64
	// worst is the largest error, relative to the estimate as contracts have it.
	worst float64
}

// check finds nothing where rows have been deleted since, as the table is then no longer as it was.
func (c *claim) check(ctx context.Context, t *catalog.Table, base *engine.DB) (v verdict, err error) {
	keys := engine.InputOf(c.keys)
	defer keys.Release()
	truth, err := base.Query(engine.WithZone(ctx, c.zone), c.truthSQL(t.Base.Relation(c.asOf.Batch, nil), keys.SQL()))
	if now, failure := t.Base.Position(ctx); failure != nil || now.ID != c.asOf.ID || now.Generation != c.asOf.Generation {
		return v, failure
	}
	if basetable.Changed(err) {
		return v, nil
	} else if err != nil {
		return v, err
	}
	for i, at := range row.Values[int32](&truth.Columns[0]) {
		for k, intervals := range c.intervals {
			if in := intervals[at]; in.Certainty == contract.Bounded {
				v.add(in, &truth.Columns[1+k], i)
			}
		}
	}
	return v, nil
}

func (v *verdict) add(in contract.Interval, truth *row.Column, i int) {
	if v.estimates++; truth.IsNull(i) {
		return
	}
	value := truth.Float(i)
	if in.Low <= value && value <= in.High {
		v.covered++
	}
	if off := math.Abs(value/in.Value - 1); off > v.worst && !math.IsInf(off, 1) {
		v.worst = off
	}
}

// truthSQL gives each row's number and true values. HAVING and LIMIT are left out, as the true values might
// choose other groups. A row is passed over if its keys fit several groups: the query did not show them all.
func (c *claim) truthSQL(table, keys string) string {
	a := c.aggregation
	var outputs []string
	on, items := []string{"true"}, []string{`"#row"`}
	for _, i := range c.keyOutputs {
		outputs = append(outputs, a.Outputs[i].SQL()+" AS "+ast.Ident(outputName(i)))
		on = append(on, fmt.Sprintf("shown.%[1]s IS NOT DISTINCT FROM truth.%[1]s", ast.Ident(outputName(i))))
	}
	for _, i := range c.estimateOutputs {
		outputs = append(outputs, ast.CastTo(a.Outputs[i], "DOUBLE").SQL()+" AS "+ast.Ident(outputName(i)))
		items = append(items, "first(truth."+ast.Ident(outputName(i))+")")
	}
	return fmt.Sprintf("SELECT %s FROM %s shown JOIN (SELECT %s FROM %s) truth ON %s GROUP BY 1 HAVING count(*) = 1", strings.Join(items, ", "),
		keys, strings.Join(outputs, ", "), plan.GroupSQL(table, a.Filter, a.Groups, a.Aggregates), strings.Join(on, " AND "))
}
