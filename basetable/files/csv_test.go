package files_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const clean = "id,zone,fare,day\n1,\"Nord, é\",2.5,2026-01-05\n2,South,,2026-01-06\n"

var cleanRows = []string{"1 | Nord, é | 2.5 | 2026-01-05", "2 | South | NULL | 2026-01-06"}

// tableOf opens a table over one folder's files.
func tableOf(t *testing.T, keys string) (b *testbed.Bed, dir string) {
	t.Parallel()
	dir = t.TempDir()
	return testbed.New(t, fmt.Sprintf("tables: [{name: t, files: [%q], %s}]", dir+"/**/*", keys)), dir
}

// read makes text the table's only file.
func read(b *testbed.Bed, path, text string) ([]string, error) {
	require.NoError(b.T, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(b.T, os.WriteFile(path, []byte(text), 0o600))
	defer os.Remove(path)
	if _, err := b.RunJob(b.T.Context(), "refresh"); err != nil {
		return nil, err
	}
	return testbed.Lines(b.Ask("FROM t ORDER BY 1")), nil
}

const columns = "columns: {id: int, zone: string, fare: double, day: date}"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	b, dir := tableOf(t, columns)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte(clean))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	for name, text := range map[string]string{
		"clean.csv":        clean,
		"CAPITALS [1].CSV": strings.Replace(clean, "id,zone,fare,day", "ID, Zone ,FARE,Day", 1),
		"windows.csv":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"semicolons.csv":   "id;zone;fare;day\n1;Nord, é;2.5;2026-01-05\n2;South;;2026-01-06",
		"tabs.tsv":         "id\tzone\tfare\tday\n1\tNord, é\t2.5\t2026-01-05\n2\tSouth\t\t2026-01-06\n",
		"order.csv":        "day,note,fare,zone,id\n2026/01/05,x, 2.50 ,\"Nord, é\",1.0\n2026-01-06,y,,South,2\n",
		"spaced.csv":       "id, zone, fare, day\n1, \"Nord, é\", 2.5, 2026-01-05\n2, South, , 2026-01-06\n",
		"title.csv":        "Trips of January\n\n" + clean,
		"padded-title.csv": "Trips of January,,,\n,,,\n" + clean,
		"excel.csv":        "sep=,\n" + clean,
		"empty-rows.csv":   strings.Replace(clean, "\n2", "\n\n,,,\n2", 1) + ",,,\n\n",
		"last-lf.csv":      strings.Replace(clean, "\n", "\r\n", 2),
		"spaces.csv":       strings.Replace(clean, "\n2", "\n   \n2", 1),
		"lines.jsonl": `{"id":1,"zone":"Nord, é","fare":2.5,"day":"2026-01-05"}
			{"id":2,"zone":"South","day":"2026-01-06"}`,
		"zipped.csv.gz": zipped.String(),
	} {
		rows, err := read(b, filepath.Join(dir, name), text)
		if assert.NoError(t, err, name) {
			assert.Equal(t, cleanRows, rows, name)
		}
	}
}

func TestWhatIsAmbiguousOrWrongIsNamed(t *testing.T) {
	b, dir := tableOf(t, columns)
	with := func(old, text string) string { return strings.Replace(clean, old, text, 1) }
	for text, want := range map[string]string{
		with("2026-01-06", "06/01/26"):                  `a.csv: line 3: day: "06/01/26" is not a time`,
		with("2026-01-06", "06/01/2026"):                "can be 2026-01-06 or 2026-06-01; give the column its layout",
		with("2026-01-06", "2024-01-02 23:30:00-05:00"): "which a date would lose",
		with("2.5", `"2,500"`):                          `line 2: fare: "2,500" can be 2500 or 2.500; set csv.decimal_comma`,
		with("\n2,", "\n2.5,"):                          `line 3: id: "2.5" has too many decimal places`,
		with("fare", "fares"):                           `no column "fare", nor has any other file; did you mean "fares"?`,
		with("é", "\xe9"):                               "line 2: this is not UTF-8",
		with("day", "day,Fare"):                         "line 2 has 4 fields, and the header on line 1 has 5",
		clean + "3,West,1,2026-01-07,more\n":            "line 4 has 5 fields",
		clean + "3,West\n":                              "line 4 has 2 fields",
	} {
		_, err := read(b, filepath.Join(dir, "a.csv"), text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestATitleNeverCostsRows(t *testing.T) {
	b, dir := tableOf(t, columns)
	for _, end := range []string{"\n", "\r\n", "\r"} {
		titles := []string{"Trips\n", "Trips\r\n", "Trips\r", "\n", "\"Trips\nof January\",,," + end, "5\" pipes" + end}
		for _, title := range titles {
			rows, err := read(b, dir+"/a.csv", title+strings.ReplaceAll(clean, "\n", end))
			require.NoError(t, err, "%q", title)
			assert.Equal(t, cleanRows, rows, "%q", title)
			assert.Empty(t, b.Status().Tables[0].Reason)
		}
	}
	_, err := read(b, dir+"/a.csv", "From,January\n"+clean)
	require.NoError(t, err)
	assert.Contains(t, b.Status().Tables[0].Reason, "a.csv: line 1 is taken for a title")
}

func TestEachFilesSpellingOutlastsARestart(t *testing.T) {
	b, dir := tableOf(t, columns)
	german := "id;zone;fare;day\n3;West;1.200;01.02.2026\n4;West;0,5;13.02.2026\n"
	require.NoError(t, os.WriteFile(dir+"/a.csv", []byte(german), 0o600))
	require.NoError(t, os.WriteFile(dir+"/b.csv", []byte(clean), 0o600))
	b.Run("refresh")
	at := b.Table("t").Keeper.Snapshot().Position
	b.Restart(fmt.Sprintf("tables: [{name: t, files: [%q], %s}]", dir+"/**/*", columns))
	b.Settle()
	assert.Equal(t, at, b.Table("t").Keeper.Snapshot().Position)
	assert.Equal(t, []string{"3 | West | 1200 | 2026-02-01"}, testbed.Lines(b.Ask("FROM t WHERE id = 3")))
}

func TestOptionsLayoutsFoldersAndComputedColumns(t *testing.T) {
	b, dir := tableOf(t, `format: csv, csv: {fields: [id, day, at, zoned], null_text: NA}, columns: {id: int, day: {type: date, layout: "%d/%m/%Y"},
  at: {type: timestamp, unit: ms}, zoned: timestamp, twice: {expr: id * 2}}`)
	rows, err := read(b, dir+"/part-0", "1,06/01/2026,1500,2026-01-05T10:00:00+02:00\n2,NA,NA,2026-01-05 10:00:00\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"1 | 2026-01-06 | 1970-01-01 00:00:01.5 | 2026-01-05 08:00:00 | 2", "2 | NULL | NULL | 2026-01-05 10:00:00 | 4"}, rows)

	b.Restart(fmt.Sprintf("tables: [{name: t, files: [%q], columns: {id: int, year: int, city: string}}]", dir+"/**/*.csv"))
	rows, err = read(b, dir+"/year=2026/city=New%20York/a.csv", clean)
	require.NoError(t, err)
	assert.Equal(t, []string{"1 | 2026 | New York", "2 | 2026 | New York"}, rows)
}

func TestDecimalCommas(t *testing.T) {
	b, dir := tableOf(t, "csv: {decimal_comma: true}, "+columns)
	const text = "id;zone;fare;day\n1;Nord, é;2,5;2026-01-05\n2;South;;2026-01-06"
	rows, err := read(b, dir+"/a.csv", text)
	require.NoError(t, err)
	assert.Equal(t, cleanRows, rows)
	_, err = read(b, dir+"/a.csv", strings.Replace(text, "2,5", "2.5", 1))
	require.ErrorContains(t, err, `line 2: fare: "2.5" is not a number with a decimal comma`)
	rows, err = read(b, dir+"/a.csv", strings.Replace(text, "2,5", "2.500", 1))
	require.NoError(t, err)
	assert.Equal(t, "1 | Nord, é | 2500 | 2026-01-05", rows[0])
}

func TestAnExprThatFailsIsNoNULL(t *testing.T) {
	const text = "code\n7\nx\n"
	b, dir := tableOf(t, `columns: {code: string, n: {expr: "code::INT + code::INT"}}`)
	_, err := read(b, dir+"/a.csv", text)
	require.ErrorContains(t, err, "a.csv: row 2: n: its expr fails")

	const lenient = `tables: [{name: t, files: [%q], columns: {code: string, n: {expr: "TRY(code::INT)"}}}]`
	b.Restart(fmt.Sprintf(lenient, dir+"/*"))
	rows, err := read(b, dir+"/a.csv", text)
	require.NoError(t, err)
	assert.Equal(t, []string{"7 | 7", "x | NULL"}, rows)
}
