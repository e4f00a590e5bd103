package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func answerOf(t *testing.T, text string) (a api.Answer) {
	require.NoError(t, json.Unmarshal([]byte(text), &a))
	return a
}

func TestATableLinesUpValuesAndErrors(t *testing.T) {
	var out strings.Builder
	report.Table(&out, answerOf(t, `{"columns": [{"name": "k", "type": "VARCHAR"}, {"name": "mean", "type": "DOUBLE"}],
		"rows": [["a", 9.4321], ["b\u001b[2J", 108348.2], ["c", 4], [null, 7.77777]],
		"bounds": [[null, [8.3, 10.6]], [null, [103459, 113000]], [null, null], [null, [null, null]]]}`))
	assert.Equal(t, []string{
		` k        │          mean `,
		`──────────┼───────────────`,
		` a        │    9.4 ± 1.2  `,
		` b\x1b[2J │ 108348 ± 4889 `,
		` c        │      4        `,
		` NULL     │  7.778 ± ?    `,
		"",
	}, strings.Split(out.String(), "\n"))
}

func TestATableKeepsTheSignsOfItsNames(t *testing.T) {
	var out strings.Builder
	report.Table(&out, answerOf(t, `{"columns": [{"name": ">60", "type": "BOOLEAN"}, {"name": "<5", "type": "VARCHAR"}, {"name": "<1", "type": "BIGINT"}]}`))
	assert.Contains(t, out.String(), ">60 │ <5 │ <1")
}

func TestCSVHoldsNoFormula(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.CSV(&out, answerOf(t, `{"columns": [{"name": "=k"}, {"name": "n"}], "rows": [
		["=1+1", -5], ["  @SUM(A1)", 9007199254740993], ["-2+3", null], ["\t+1", -1.5e-7], ["＝1", 0], ["a,\"b\"", 1], ["", 2]]}`)))
	assert.Equal(t, `'=k,n
'=1+1,-5
'  @SUM(A1),9007199254740993
'-2+3,
'`+"\t"+`+1,-1.5e-7
'＝1,0
"a,""b""",1
,2
`, out.String())
}
