package plan_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

func open(t *testing.T) *engine.DB {
	db, err := engine.Open(engine.Options{Threads: 1, Setup: []string{
		"CREATE TABLE t (k INT, big BIGINT, x DOUBLE, price DECIMAL(10,2), s VARCHAR, ts TIMESTAMP, day DATE)",
	}})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

func build(t *testing.T, db *engine.DB, s *parse.Statement) (*plan.Query, *parse.Marked, error) {
	q, err := s.Parse(t.Context(), db)
	if err != nil {
		return nil, nil, err
	}
	marked := q.Mark(make([]parse.Relation, len(q.Tables)), func(string) bool { return false })
	root, err := bound.Bind(t.Context(), db, marked.Text)
	if err != nil {
		return nil, nil, err
	}
	return plan.Build(root, false), marked, nil
}

func show(q *plan.Query, literals map[int]string) string {
	values := plan.Values{Now: noon, Literals: literals}
	a, err := q.At(values)
	if err != nil {
		return fmt.Sprintf("%v [rows: %s; peeks: %t]", err, q.RowFilter(values).SQL(), q.Peeks)
	}
	var lines []string
	add := func(label string, exprs ...*ast.Expr) {
		for _, e := range exprs {
			if e != nil {
				lines = append(lines, label+" "+e.String())
			}
		}
	}
	add("filter", a.Filter.Conjuncts()...)
	add("group", a.Groups...)
	add("aggregate", a.Aggregates...)
	for i, step := range a.Steps {
		add(fmt.Sprint("step ", i, " filter"), step.Filter)
		for _, order := range step.OrderBy {
			lines = append(lines, strings.TrimSpace(fmt.Sprint("step ", i, " order ", order.SQL())))
		}
		add(fmt.Sprint("step ", i, " limit"), step.Limit)
		add(fmt.Sprint("step ", i, " offset"), step.Offset)
	}
	add("output", a.Outputs...)
	return strings.Join(lines, "\n")
}

// TestScripts prints the plan of a `plan` step's query, or of each line of an `each` step.
func TestScripts(t *testing.T) {
	db := open(t)
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, step *datadriven.TestData) string {
			queries := []string{step.Input}
			if step.Cmd == "each" {
				queries = strings.Split(step.Input, "\n")
			}
			var out []string
			for _, sql := range queries {
				s, err := parse.Scan(sql)
				require.NoError(t, err)
				q, _, err := build(t, db, s)
				require.NoError(t, err, sql)
				out = append(out, show(q, nil))
			}
			return strings.Join(out, "\n")
		})
	})
}

func TestAFilledTemplateIsWhatTheBinderGives(t *testing.T) {
	db := open(t)
	literals := map[string][]string{
		"#": {"1", "7", "999999999", "0", "2147483648", "5000000000", "1.5", "12.25", "1e3", "1_000"},
		"@": {"'2001-02-03'", "'2001-02-03 04:05:06'", "'2026-01-01 00:00:00+02'", "'it''s'", "''", `e'a\tb'`, "$$a$$"},
	}
	// Each form has its number of literals that can be lifted.
	for _, c := range []struct {
		form string
		most int
	}{
		{"SELECT 'é', count(*) FROM t WHERE k > # AND s <> @ GROUP BY 1 LIMIT 3 WITH ERROR 0.1", 2},
		{"SELECT sum(k + #) FILTER (WHERE s = @) FROM t WHERE price BETWEEN -# AND # HAVING count(*) > #", 2},
		{"SELECT count(*) FROM t WHERE k - # < # OR NOT x IN (#, #) OR big > 1 * #", 3},
		{"SELECT lower_bound(count(*)) FROM t WHERE ts >= TIMESTAMP @ AND ts < @::timestamp AND day = DATE @", 3},
		{"SELECT count(*) FROM t WHERE ts > now() - INTERVAL 1 DAY AND ts BETWEEN @ AND TIMESTAMP WITH TIME ZONE @ AND k = #", 3},
		{"SELECT count(*) FROM t WHERE ts > TIMESTAMP @ - INTERVAL 1 DAY AND k BETWEEN '5' AND # AND nullif(k, #) = #", 2},
		{"WITH c AS (FROM t WHERE k = #) SELECT count(*) FROM (SELECT toYear(ts) AS y, big FROM c) WHERE y = # AND big < #", 3},
	} {
		type kept struct {
			*parse.Template
			plan *plan.Query
		}
		templates, lists, random := map[string]kept{}, map[string][]int{}, rand.New(rand.NewPCG(1, 2))
		filled, lifted := 0, 0
		for range 80 {
			// Most literals keep their class, so that shapes come again.
			s, err := parse.Scan(regexp.MustCompile(`[#@]`).ReplaceAllStringFunc(c.form, func(mark string) string {
				return literals[mark][random.IntN([]int{3, 3, 4, len(literals[mark])}[random.IntN(4)])]
			}))
			require.NoError(t, err)
			want, marked, err := build(t, db, s)
			if err != nil {
				continue
			}
			if found, ok := templates[s.Shape(lists[s.Shape(s.Literals())])]; ok {
				_, values := found.Fill(s)
				assert.Equal(t, strings.ReplaceAll(show(want, nil), "(-0)", "0"), strings.ReplaceAll(show(found.plan, values), "(-0)", "0"), s.Source)
				filled++
			}
			if template, written := marked.Template(want.Liftable()); template != nil {
				lists[written.Shape(written.Literals())] = template.Lifted
				templates[written.Shape(template.Lifted)] = kept{template, want}
				lifted = max(lifted, len(template.Lifted))
			}
		}
		assert.Equal(t, c.most, lifted, c.form)
		assert.Positive(t, filled, c.form)
	}
}
