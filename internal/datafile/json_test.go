package datafile

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const one, two = `{"a":0.10000000000000000001,"o":{"s":"1.10"}}`, `{"a": 2}`

func TestJSONAsPeopleSaveIt(t *testing.T) {
	table := tableOf(t, `a: "decimal(22,20)", s: {type: string, path: o.s}`)
	for name, text := range map[string]string{
		"lines.jsonl":     one + "\n" + two,
		"windows.ndjson":  "\ufeff" + one + "\r\n  \r\n" + two + "\r\n",
		"array.json":      "[\n" + one + ",\n" + two + "\n]\n",
		"short.json":      "[" + one + " , " + two + "]",
		"arrays.jsonl":    "[" + one + "]\n[]\n[" + two + "]\n",
		"packed.jsonl.gz": zipped(t, one+two),
	} {
		f := fileOf(t, name, text)
		bothGive(t, f, table, "0.10000000000000000001|1.10", "2.00000000000000000000|NULL")
		messages, _, err := messagesOf(t, f)
		require.NoError(t, err)
		assert.Equal(t, []string{one, two}, messages)
	}
	bothGive(t, fileOf(t, "empty.json", " \n"), table)
}

func TestAFaultInJSONHasItsLine(t *testing.T) {
	table := tableOf(t, "a: double")
	for text, want := range map[string]string{
		one + "\n\n{bad\n" + two:                   "line 3: not valid JSON",
		strings.Repeat(two+"\n", 5000) + "{\"a\":": "line 5001: not valid JSON",
		one + "\n{\"a\":NaN}\n":                    "line 2: not valid JSON",
		one + "\n{\"a\":1,}\n":                     "line 2: not valid JSON",
		"// notes\n" + one:                         "line 1: not valid JSON",
		"[\n" + one + ",\n\n5]":                    "line 4: expected a JSON object",
		"[\n" + one:                                "line 2: ",
		one + "\n{\"b\":\"\xe9\"}":                 "line 2: this is not UTF-8",
	} {
		bothRefuse(t, fileOf(t, "a.jsonl", text), table, want)
	}
	_, _, err := messagesOf(t, fileOf(t, "a.json", one+"\n\""+strings.Repeat("x", maxObjectBytes+bufferBytes)))
	require.ErrorContains(t, err, "line 2: its row has more than the limit")
	_, _, err = typed(t, fileOf(t, "a.json", "[\n{\n\"a\":1\n},\n{\"a\":\"x\"}\n]"), table)
	assert.ErrorContains(t, err, `line 5: a: "x" is not a finite number`)
}

func TestARowTooLongForAMessageIsFoundFirst(t *testing.T) {
	for name, text := range map[string]string{
		"a.jsonl": two + "\n\n" + `{"a":"` + strings.Repeat("x", 1<<20) + `"}`,
		"a.csv":   "a\nx\n" + strings.Repeat("\x01", 1<<18),
	} {
		_, _, err := messagesOf(t, fileOf(t, name, text))
		assert.ErrorContains(t, err, "line 3: it has 1")
	}
}

func TestSomeColumnsOfJSONAndAFoldersValue(t *testing.T) {
	f := fileOf(t, "year=2026/a.jsonl", one+"\n"+two)
	table := tableOf(t, "s: {type: string, path: o.s}, a: double, year: int, gone: int")
	lines, report, err := typed(t, f, table)
	require.NoError(t, err)
	assert.Equal(t, []string{"1.10|0.1|2026|NULL", "NULL|2|2026|NULL"}, lines)
	assert.Equal(t, []string{"gone"}, report.Lacks)
	require.NoError(t, f.Rows(t.Context(), report.Layout, table.Columns[:1], func(b *row.Batch) error {
		lines = linesOf(b)
		return nil
	}))
	assert.Equal(t, []string{"1.10", "NULL"}, lines)
}
