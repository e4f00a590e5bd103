package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// Sample defines a stratified sample of a table.
type Sample struct {
	Name, Table string
	QCS         qcs.Set
	Policy      reservoir.Policy
	// Measures has columns' names and expressions' texts. It is empty if AutoMeasures is true: the daemon then chooses them.
	Measures     []string
	AutoMeasures bool
	// Computed has each measure that is an expression, by its text.
	Computed map[string]qcs.Set
	// SelfBuilt is true if the daemon has chosen it.
	SelfBuilt bool
	MaxStrata int
	// MemoryLimit is in bytes. It goes before the policy.
	MemoryLimit int64
}

// DefaultSampleMemory is a sample's memory_limit.
const DefaultSampleMemory = 1_000_000_000

// maxSampleRows keeps a sample's rows countable in 32 bits.
const maxSampleRows = 1_000_000_000

func readSample(s *section, c *Config) Sample {
	table, sound := s.get("table").table(c)
	sample := Sample{
		Name:        s.get("name").name("by_origin"),
		Table:       table.Name,
		MaxStrata:   int(s.get("max_strata").integer(100_000, 1, 10_000_000)),
		MemoryLimit: s.get("memory_limit").bytes(DefaultSampleMemory, 100e3),
		Policy: reservoir.Policy{
			Fraction:          s.get("fraction").required("0.01").fraction(),
			MinRowsPerStratum: s.get("min_rows_per_stratum").integer(50, 0, maxSampleRows),
			MaxRows:           s.get("max_rows").integer(10_000_000, 1, maxSampleRows),
		},
	}
	most := sample.Policy.MaxRows
	sample.Policy.MinRows = s.get("min_rows").integer(min(10_000, most), 0, most)
	expressions, measures := s.get("qcs").required("[origin]"), s.get("measures")
	if sound {
		sample.QCS = expressions.qcs(table)
		expressions.warnOfGrowth(sample, table)
		sample.Measures, sample.Computed = measures.measures(table)
		sample.AutoMeasures = !measures.present()
	}
	return sample
}

func (v value) fraction() float64 {
	f, err := strconv.ParseFloat(v.text("1"), 64)
	if err != nil || !(f > 0 && f <= 1) {
		v.fail(v.text("") + " is out of range; give a number above 0 and up to 1, such as 0.01 for 1%")
	}
	return f
}

// expressions returns a list of SQL expressions. Inside [], YAML splits
// date_trunc('day', t) at its comma, so items are joined until their brackets balance.
func (v value) expressions() []string {
	var texts []string
	open := false
	for _, item := range v.list() {
		text := item.text("")
		if open {
			if item.node != nil && item.node.Style != 0 {
				v.fail("put an expression that has a comma in double quotes, such as \"date_trunc('day', date)\"")
				return nil
			}
			text, texts = texts[len(texts)-1]+", "+text, texts[:len(texts)-1]
		}
		texts, open = append(texts, text), item.present() && item.node.Style == 0 && strings.Count(text, "(") > strings.Count(text, ")")
	}
	return texts
}

func (v value) qcs(t Table) qcs.Set {
	set, err := qcs.Compile(v.ctx, v.db, t.Schema(), v.expressions())
	if err != nil {
		v.fail(err.Error())
	}
	return set
}

// No rows are at hand, so growth is judged over so many years, with so many values of the QCS's other expressions.
const (
	growthYears  = 15
	growthOthers = 100
)

// warnOfGrowth tells of strata that pile up fast enough to pass max_strata.
func (v value) warnOfGrowth(s Sample, t Table) {
	if t.Topic == "" || t.Retention > 0 {
		return
	}
	growing, err := s.QCS.Growing(v.ctx, v.db)
	if err != nil {
		v.fail(err.Error())
	}
	for _, growth := range growing {
		text, strata := growth.Name, growth.PerYear*growthYears
		if s.QCS.Len() > len(growing) {
			strata *= growthOthers
		}
		if strata <= int64(s.MaxStrata) {
			continue
		}
		remedy := "use a part of the time that repeats, such as the hour or the day of the week"
		if i := t.Schema().Index(text); i >= 0 && t.Columns[i].Type.Kind == row.Timestamp {
			remedy = fmt.Sprintf("use hour(%s); a raw timestamp is too fine in any case, where date_trunc('day', %[1]s) is not", ast.Name(text))
		}
		v.warn(fmt.Sprintf("%s grows with time and %s has no retention, so the strata will pile up until they pass max_strata (%d); "+
			"give the table a time_column and a retention, or %s", text, t.Name, s.MaxStrata, remedy))
	}
}

// measures returns the names of a list's columns and expressions, and the expressions by those names.
func (v value) measures(t Table) (names []string, computed map[string]qcs.Set) {
	computed = map[string]qcs.Set{}
	for _, text := range v.expressions() {
		f, set, err := v.measure(t, strings.TrimSpace(text))
		switch {
		case err != nil:
			v.fail(err.Error())
		case !f.Type.Numeric():
			v.fail(f.Name + " is not a number; name the numeric columns that queries sum or average")
		case slices.Contains(names, f.Name):
			v.fail(f.Name + " is listed twice; remove one")
		default:
			names = append(names, f.Name)
			if set.Len() > 0 {
				computed[f.Name] = set
			}
		}
	}
	if len(names) > reservoir.MaxMeasures {
		v.fail(fmt.Sprintf("give up to %d; keep the most skewed", reservoir.MaxMeasures))
	}
	return names, computed
}

var plainWord = regexp.MustCompile(`^\pL\w*$`)

// measure reads a column's name, which need not be quoted, or an expression. The set is empty for a column.
func (v value) measure(t Table, text string) (row.Field, qcs.Set, error) {
	schema := t.Schema()
	if i := schema.Index(text); i >= 0 {
		return schema[i], qcs.Set{}, nil
	}
	if plainWord.MatchString(text) {
		return row.Field{}, qcs.Set{}, fmt.Errorf("no column %q in %s; %s", text, t.Name, ast.Suggest(text, schema.Names()))
	}
	set, err := qcs.Compile(v.ctx, v.db, schema, []string{text})
	if err != nil {
		return row.Field{}, set, err
	}
	e := set.Expr(0)
	if e.Expr.Kind == ast.Column {
		return schema[schema.Index(e.Expr.Name)], qcs.Set{}, nil
	}
	return row.Field{Name: text, Type: e.Type}, set, nil
}
