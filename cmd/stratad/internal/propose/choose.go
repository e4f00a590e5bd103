package propose

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// The proposed sample's fraction, and the default of its min_rows.
const (
	fraction = 0.01
	minRows  = 10_000
)

// labelName is that of a number which nobody sums.
var labelName = regexp.MustCompile(`(?i:(^|[^a-z])(id|key|code|no|number|zip|year|month|day|hour|status|version|port|lat|lon|lng|latitude|longitude|column1)$)|[a-z](Id|ID|No|Code|Key)$`)

// profile is what the trial's rows say of a column.
type profile struct {
	row.Field
	distinct int64
	// skew is the root mean square over the mean magnitude.
	skew float64
	// future is true for times that the default time_bounds would reject.
	future bool
}

// choose reads the trial as the daemon would, and fills in the time column, the QCS and the measures.
func (d *draft) choose(ctx context.Context, table config.Table, p *page) error {
	// Every version of a row stands in for the last.
	table.Key, table.KeyNone = nil, true
	rows, decoder := row.NewBatch(table.Schema()), decode.New(table, d.registry)
	var firstFault error
	for i := range d.trial {
		before := rows.Len()
		if _, err := decoder.Message(ctx, &d.trial[i], rows.Columns); err != nil {
			rows.Truncate(before)
			firstFault = cmp.Or(firstFault, err)
		}
	}
	if firstFault != nil {
		d.warn("some messages will be rejected, such as one because %v", firstFault)
	}
	db, err := engine.Open(engine.Options{})
	if err != nil {
		return err
	}
	defer db.Close()
	in := engine.InputOf(rows)
	defer in.Release()
	profiles, err := profileOf(ctx, db, rows.Schema, in.SQL())
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(profiles, func(c profile) bool { return c.Type.Temporal() && !c.future }); i >= 0 {
		p.TimeColumn = profiles[i].Name
	}
	total := max(int64(rows.Len()), int64(float64(d.messages)*float64(rows.Len())/float64(max(1, len(d.trial)))))
	budget := max(minRows, int64(fraction*float64(total)))
	if p.QCS == nil {
		p.QCS = proposeQCS(profiles, min(int64(rows.Len())/2, budget/20))
	}
	set, err := qcs.Compile(ctx, db, rows.Schema, p.QCS)
	if err != nil {
		return fmt.Errorf("--qcs: %w", err)
	}
	census, err := set.Census(ctx, db, in.SQL())
	if err != nil {
		return err
	}
	if census.Rows = total; census.TooFine(budget) {
		d.warn("the QCS %s is too fine: it has at least %d strata for a sample of %d rows; try [%s]",
			set, census.Strata, min(budget, total), strings.Join(set.Coarser(census, budget), ", "))
	}
	p.Strata, p.Sampled = census.Strata, true
	slices.SortStableFunc(profiles, func(a, b profile) int { return cmp.Compare(b.skew, a.skew) })
	for _, c := range profiles {
		label := labelName.MatchString(c.Name) || slices.Contains(p.QCS, sqlName(c.Name))
		label = label || slices.Contains(p.Key, c.Name)
		repeated := p.column(c.Name).From == config.FromMessage
		if c.skew > 0 && c.distinct > 1 && !label && !repeated && len(p.Measures) < reservoir.MaxMeasures {
			p.Measures = append(p.Measures, c.Name)
		}
	}
	return nil
}

// proposeQCS takes the label with most values, up to a limit: its small groups are those that a uniform sample would miss.
// Of two with much the same number the first is taken, and a text before a number.
func proposeQCS(profiles []profile, maxStrata int64) []string {
	for _, numbers := range []bool{false, true} {
		var best profile
		for _, c := range profiles {
			label := c.Type.Kind == row.String || c.Type.Kind == row.Bool || (numbers && c.Type.Integer() && labelName.MatchString(c.Name))
			if label && c.distinct > 1 && c.distinct <= maxStrata && 4*c.distinct > 5*best.distinct {
				best = c
			}
		}
		if best.Name != "" {
			return []string{sqlName(best.Name)}
		}
	}
	return []string{}
}

func profileOf(ctx context.Context, db *engine.DB, schema row.Schema, from string) ([]profile, error) {
	profiles := make([]profile, len(schema))
	for i, f := range schema {
		name, skew, future := ast.Ident(f.Name), "0", "false"
		if f.Type.Numeric() {
			skew = fmt.Sprintf("sqrt(avg(pow(least(abs(%s::DOUBLE), 1e100), 2)) FILTER (%[1]s IS NOT NULL)) / nullif(avg(least(abs(%[1]s::DOUBLE), 1e100)) FILTER (%[1]s IS NOT NULL), 0)", name)
		} else if f.Type.Temporal() {
			future = fmt.Sprintf("epoch(max(%s)) > %d", name, time.Now().Unix()+86400)
		}
		b, err := db.Query(ctx, fmt.Sprintf("SELECT count(DISTINCT %s), coalesce(%s, 0)::DOUBLE, coalesce(%s, true) FROM %s", name, skew, future, from))
		if err != nil {
			return nil, err
		}
		profiles[i] = profile{Field: f, distinct: b.Columns[0].Int64(0), skew: b.Columns[1].Float(0), future: b.Columns[2].Int64(0) != 0}
	}
	return profiles, nil
}
