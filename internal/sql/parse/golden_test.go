package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestGolden pins what we read from DuckDB's syntax tree, which changes between its versions.
// Each line of a step is a statement, and the command says which part of it to print.
func TestGolden(t *testing.T) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, step *datadriven.TestData) string {
			var out []string
			for sql := range strings.SplitSeq(step.Input, "\n") {
				var q *parse.Query
				s, err := parse.Scan(sql)
				if err == nil {
					q, err = s.Parse(t.Context(), db)
				}
				if err != nil {
					out = append(out, "error: "+err.Error())
				} else {
					out = append(out, strings.Join(strings.Fields(printers[step.Cmd](q)), " "))
				}
			}
			return strings.Join(out, "\n")
		})
	})
}

var printers = map[string]func(*parse.Query) string{
	"select": func(q *parse.Query) string { return printSelect(q.Select) },
	"text":   func(q *parse.Query) string { return q.Text },
	"clause": func(q *parse.Query) string {
		return fmt.Sprintf("%+v", q.Clause.Over(contract.Contract{Error: 0.1, Confidence: 0.95, Behavior: contract.MostRows}))
	},
	"rewrite": func(q *parse.Query) string {
		relations := make([]parse.Relation, len(q.Tables))
		for i, table := range q.Tables {
			relations[i] = parse.Relation{SQL: "<" + strings.Join(table.Path, ".") + ">", Hide: []string{"_batch"}}
			if table.Sample != nil {
				relations[i].SQL += fmt.Sprintf("[%s from %s]", table.Sample.Size.RatString(), table.Sample.Offset.RatString())
			}
		}
		return q.Rewrite(relations)
	},
}

func printSelect(s *ast.Select) string {
	if s.Unknown != "" {
		return "unknown: " + s.Unknown
	}
	var b strings.Builder
	part := func(name string, exprs ...*ast.Expr) {
		for _, e := range exprs {
			if e != nil && e.Kind == ast.Star {
				fmt.Fprintf(&b, "%s *; ", name)
			} else if e != nil {
				fmt.Fprintf(&b, "%s %s; ", name, e)
			}
		}
	}
	flag := func(name string, set bool) {
		if set {
			b.WriteString(name + "; ")
		}
	}
	for _, cte := range s.With {
		fmt.Fprintf(&b, "with %s%v {%s}; ", cte.Name, cte.Columns, printSelect(cte.Query))
	}
	flag("distinct", s.Distinct)
	for _, item := range s.Items {
		part(item.Alias+"=", item.Expr)
	}
	if s.From.Query != nil {
		flag("from {"+printSelect(s.From.Query)+"}", true)
	}
	flag("from "+strings.Join(s.From.Path, "."), s.From.Path != nil)
	flag(fmt.Sprint("as ", s.From.Alias, s.From.Columns), s.From.Alias != "")
	part("where", s.Where)
	part("group", s.GroupBy...)
	flag("group all", s.GroupAll)
	part("having", s.Having)
	flag("order all", s.OrderAll)
	for _, order := range s.OrderBy {
		flag(fmt.Sprint("order ", order.Expr, " descending=", order.Descending, " ", order.Nulls), !s.OrderAll)
	}
	part("limit", s.Limit)
	part("offset", s.Offset)
	return strings.TrimSuffix(b.String(), "; ")
}

func TestAStatementPastALimitIsRefused(t *testing.T) {
	for _, sql := range []string{"SELECT " + strings.Repeat("1+", parse.MaxLength), "SELECT " + strings.Repeat("(", parse.MaxNesting+1)} {
		_, err := parse.Scan(sql)
		var mistake *parse.Error
		require.ErrorAs(t, err, &mistake)
		assert.Equal(t, parse.TooLarge, mistake.Fault)
	}
}
