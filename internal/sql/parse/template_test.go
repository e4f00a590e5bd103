package parse

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func spellSelect(s *ast.Select) string {
	if s == nil {
		return ""
	}
	text := fmt.Sprint(s.Where.SQL(), s.Having.SQL(), s.Limit.SQL(), ast.List(s.GroupBy), spellSelect(s.From.Query))
	for _, item := range s.Items {
		text += item.Expr.SQL()
	}
	for _, cte := range s.With {
		text += spellSelect(cte.Query)
	}
	return regexp.MustCompile(`\(-(0|0\.0)\)`).ReplaceAllString(text, "$1")
}

func TestAFilledTemplateIsWhatTheParserGives(t *testing.T) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	literals := map[string][]string{
		"#": {"0", "1", "7", "999999999", "2147483648", "5000000000", "0.0", "1.5", "12.25", "1e3", "1_000"},
		"@": {"''", "'a'", "'it''s'", "'é -- 5'", "'2001-02-03'", `e'a\tb'`, "$$a$$", "'hour'", "'DOW'"},
	}
	// Each form has its number of literals that can be lifted.
	for form, most := range map[string]int{
		"SELECT 'é', count(*) FROM t WHERE a > # AND b <> @ GROUP BY 1 LIMIT 3 WITH ERROR 0.1":       2,
		"SELECT sum(a + #) FILTER (WHERE b = @) FROM t WHERE a BETWEEN -# AND - - # HAVING a > #":    1,
		"SELECT count(*) FROM t WHERE a - # < -(#) OR CASE # WHEN a THEN true WHEN b THEN false END": 2,
		"SELECT count(*) FROM t WHERE b IN (@, @) AND t >= TIMESTAMP @ - INTERVAL @":                 3,
		"SELECT count(*) FROM t WHERE date_part(@, t) = # AND date_trunc(@, t) = @\n''":              2,
		"WITH c AS (FROM t WHERE a = #) SELECT toYear(t) FROM (FROM c WHERE toHour(t + #) = #)":      3,
	} {
		templates, filled, lifted := map[string]*Template{}, 0, 0
		// Each form has its own numbers, since the map's order changes.
		lists, random := map[string][]int{}, rand.New(rand.NewPCG(1, 2))
		for range 200 {
			// Most literals keep their class, so that shapes come again.
			s, err := Scan(regexp.MustCompile(`[#@]`).ReplaceAllStringFunc(form, func(mark string) string {
				return literals[mark][random.IntN([]int{3, 3, 4, len(literals[mark])}[random.IntN(4)])]
			}))
			require.NoError(t, err)
			want, err := s.Parse(t.Context(), db)
			if err != nil {
				continue
			}
			if last := lists[s.Shape(s.Literals())]; last != nil && templates[s.Shape(last)] != nil {
				assert.Equal(t, spellSelect(want.Select), spellSelect(templates[s.Shape(last)].Fill(s).Select), s.Source)
				filled++
			}
			if template, written := want.Template(); template != nil {
				lists[written.Shape(written.Literals())], templates[written.Shape(template.Lifted)] = template.Lifted, template
				lifted = max(lifted, len(template.Lifted))
			}
		}
		assert.Equal(t, most, lifted, form)
		assert.Positive(t, filled, form)
	}
}
