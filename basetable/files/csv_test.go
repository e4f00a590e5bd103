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
		"zipped.csv.gz":    zipped.String(),
	} {
		rows, err := read(b, filepath.Join(dir, name), text)
		if assert.NoError(t, err, name) {
			assert.Equal(t, cleanRows, rows, name)
		}
	}
}

func TestWhatIsAmbiguousOrWrongIsNamed(t *testing.T) {
	b, dir := tableOf(t, columns)
	for text, want := range map[string]string{
		strings.Replace(clean, "2026-01-06", "06/01/26", 1): `row 2: day: "06/01/26" is not a value of type date`,
		strings.Replace(clean, "2.5", `"2,5"`, 1):           `row 1: fare: "2,5" is not a value of type double`,
		strings.Replace(clean, "\n2,", "\n2.5,", 1):         `row 2: id: "2.5" is not a value of type integer`,
		strings.Replace(clean, "\n2,", "\n2.000,", 1):       `row 2: id: "2.000" is not a value`,
		strings.Replace(clean, "\n2", "\r\n2", 1):           "line ending",
		strings.Replace(clean, "fare", "fares", 1):          `no column "fare"; did you mean "fares"?`,
		strings.Replace(clean, "é", "\xe9", 1):              "UTF-8",
		clean + "3,West,1,2026-01-07,more\n":                "Line: 4",
		clean + "  \n":                                      "line 4 holds only spaces",
		clean + "3,West\n":                                  "Line: 4",
		strings.Replace(clean, "day", "day,Fare", 1):        `two columns named "Fare"`,
	} {
		_, err := read(b, filepath.Join(dir, "a.csv"), text)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "/dev/fd")
		}
	}
}

func TestATitleNeverCostsRows(t *testing.T) {
	b, dir := tableOf(t, columns)
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for _, title := range []string{"Trips\n", "Trips\r\n", "Trips\r", "\n", "\"Trips\nof January\",,," + end, "\"Trips" + end, "5\" pipes" + end} {
			text := title + strings.ReplaceAll(clean, "\n", end)
			if rows, err := read(b, dir+"/a.csv", text); err != nil {
				assert.ErrorContains(t, err, "line ending", "%q", text)
			} else {
				assert.Equal(t, cleanRows, rows, "%q", text)
			}
		}
	}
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
	_, err = read(b, dir+"/a.csv", strings.Replace(text, "2,5", "2.500", 1))
	assert.ErrorContains(t, err, `"2.500" is not a value`)
}
