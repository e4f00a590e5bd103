package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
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
	"text": func(q *parse.Query) string { return q.Text },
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

func TestAStatementPastALimitIsRefused(t *testing.T) {
	for _, sql := range []string{"SELECT " + strings.Repeat("1+", parse.MaxLength), "SELECT " + strings.Repeat("(", parse.MaxNesting+1)} {
		_, err := parse.Scan(sql)
		var mistake *parse.Error
		require.ErrorAs(t, err, &mistake)
		assert.Equal(t, parse.TooLarge, mistake.Fault)
	}
}
