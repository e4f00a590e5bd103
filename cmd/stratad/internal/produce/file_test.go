package produce

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// read returns a file's messages and then its warnings, or its error.
func read(t *testing.T, path string) string {
	f, err := ReadFile(t.Context(), path)
	if err != nil {
		return err.Error()
	}
	var lines []string
	require.NoError(t, f.Each(t.Context(), func(message []byte) error {
		lines = append(lines, string(message))
		return nil
	}))
	assert.Len(t, lines, int(f.Rows))
	return strings.Join(append(lines, f.Warnings...), "\n")
}

func readText(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return read(t, path)
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "day,zip,price\n2026-01-31,01234,1234.50\n2026-02-01,é,\n"
	const want = `{"day":"2026-01-31","zip":"01234","price":1234.50}` + "\n" + `{"day":"2026-02-01","zip":"é","price":null}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write([]byte(clean))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	for name, text := range map[string]string{
		"clean.csv": clean, "wide.CSV": wide, "packed.csv.gz": packed.String(),
		"windows.csv":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"mac.csv":      strings.ReplaceAll("Sales\n\n"+clean, "\n", "\r"),
		"tabs.tsv":     strings.ReplaceAll(clean, ",", "\t"),
		"title.csv":    "Sales \"2026\", all shops\n\nExported,2026-03-01,\n,,\n" + clean + ",,\n  \n",
		"trailing.csv": strings.ReplaceAll(clean, "\n", ",\n"),
		"german.csv":   "sep=;\nday;zip;price\n31.01.2026;01234;1.234,50\n1.2.2026;é;NA\n",
		"american.csv": "day, zip, price\n1/31/2026, 01234, \"1,234.50\"\n2/1/2026, é, #N/A",
	} {
		assert.Equal(t, want, readText(t, name, text), name) //nolint:testifylint // two messages, whose digits must stay as written
	}
}

func TestWhatIsNotPlainIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"day\n01/02/2026":       `{"day":"01/02/2026"}`,
		"day\n1/2/2026":         `line 2: day: "1/2/2026" can be "2026-02-01" or "2026-01-02"`,
		"a,b\nx,\"1,234\"":      `b: "1,234" can be 1234 or 1.234`,
		"a;b\nx;1.234":          `b: "1.234" can be 1.234 or 1234`,
		"a,b\nx,1.234":          `"b":1.234}`,
		"a,b\nNA,1\nGB,x":       `{"a":"NA","b":"1"}`,
		",a\n0,(5)\n1,3":        `{"column1":0,"a":-5}`,
		"a,b\nx,1\nTotal,1":     "line 3 looks like a total",
		"a,b\n,kg\nx,1\ny,2":    `line 2: b: "kg" is among numbers`,
		"x,1\ny,2":              "give the file a header",
		"\"a\nb\",c\r1,2\r":     `{"a\nb":1,"c":2}`,
		"a,a\n1,2":              "two columns",
		"a,b\n1,2\n3,4\n5,6,7":  "line 4 has 3 fields",
		"T\na,b\n1,2\n3,\"4\n5": "line 4: ",
		"a,b\n1,\xe9":           "line 2: this is not UTF-8",
	} {
		assert.Contains(t, readText(t, "rows.csv", text), want)
	}
	assert.Empty(t, readText(t, "empty.csv", ""))
	for _, layout := range DateLayouts() {
		_, err := config.TimeLayout(layout)
		assert.NoError(t, err, layout)
	}
}

func TestARowTooLongForKafkaIsFoundBeforeSending(t *testing.T) {
	for name, text := range map[string]string{
		"rows.jsonl": `{"a":1}` + "\n" + `{"a":"` + strings.Repeat("x", maxMessageBytes) + `"}`,
		"rows.csv":   "a\nx\n" + strings.Repeat("\x01", maxMessageBytes/6),
	} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		f, err := ReadFile(t.Context(), path)
		require.NoError(t, err)
		require.ErrorContains(t, f.TooLong, "row 2 has")
		assert.EqualValues(t, 2, f.Rows)
	}
}

func TestJSONGoesAsItIsWritten(t *testing.T) {
	const one, two = `{"a":0.10000000000000000001}`, `{"a": 2}`
	for _, text := range []string{one + "\n" + two, "\ufeff" + one + "\r\n\r\n" + two + "\r\n", "[\n" + one + ",\n" + two + "\n]\n"} {
		assert.Equal(t, one+"\n"+two, readText(t, "rows.json", text))
	}
	assert.Contains(t, readText(t, "rows.jsonl", one+"\n{bad\n"), "row 2 is not valid JSON")
	assert.Contains(t, readText(t, "rows.json", "["+one), "not closed")
}

func TestParquetLosesNoDigit(t *testing.T) {
	db, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer db.Close()
	path := filepath.Join(t.TempDir(), "rows.parquet")
	require.NoError(t, db.Exec(t.Context(), "COPY (SELECT 12345678901234567890.12 AS d, 9007199254740993 AS i) TO "+ast.Text(path)))
	assert.Equal(t, `{"d":"12345678901234567890.12","i":9007199254740993}`, read(t, path)) //nolint:testifylint // JSONEq would round the number
}
