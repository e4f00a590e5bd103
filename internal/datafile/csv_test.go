package datafile

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func zipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.String()
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "day,zip,price\n2026-01-31,01234,1234.50\n2026-02-01,é,\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	table := tableOf(t, `day: date, zip: string, price: "decimal(8,2)"`)
	for name, text := range map[string]string{
		"clean.csv": clean, "wide [1].CSV": wide, "packed.csv.gz": zipped(t, clean),
		"packed.csv.zst": string(encoder.EncodeAll([]byte(clean), nil)),
		"windows.csv":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"last-lf.csv":    strings.Replace(clean, "\n", "\r\n", 2),
		"mixed.csv":      "day,zip,price\n2026-01-31,01234,1234.50\r2026-02-01,é,\r\n",
		"spaces.csv":     strings.ReplaceAll(clean, "\n", "\n   \n"),
		"mac.csv":        strings.ReplaceAll("Sales\n\n"+clean, "\n", "\r"),
		"tabs.tsv":       strings.ReplaceAll(clean, ",", "\t"),
		"bars.txt":       strings.ReplaceAll(clean, ",", " | "),
		"title.csv":      "Sales \"2026\", all shops\n\nExported,2026-03-01,\n,,\n" + clean + ",,\n  \n",
		"remarks.csv":    "# From: a, b, c\n# To: d\n" + clean,
		"trailing.csv":   strings.ReplaceAll(clean, "\n", ",\n"),
		"joined.csv":     strings.Replace(clean, "50\n", "50\nday,zip,price\n", 1),
		"frame.csv":      ",Price,ZIP,Day\n0,1234.5,01234,2026-01-31\n1,NaN,é,2026/02/01\n",
		"german.csv":     "sep=;\nday;zip;price\n31.01.2026;01234;1.234,50\n1.2.2026;é;NA\n",
		"french.csv":     "day;zip;price\n31/01/2026;01234;1\u202f234,5\n01/02/2026;é;-\n",
		"american.csv":   "day, zip, price\n1/31/2026, 01234, \"1,234.50\"\n2/1/2026,   \"é\", #N/A",
		"named.csv":      "day,zip,price\n31 Jan 2026,01234,1.2345e3\n1 Feb 2026,é,\\N\n",
	} {
		bothGive(t, fileOf(t, name, text), table, "2026-01-31|01234|1234.50", "2026-02-01|é|NULL")
	}
}

func TestQuotes(t *testing.T) {
	table := tableOf(t, "item: string, n: int")
	text := "item,n\n24\" monitor,1\n\"a\r\n\r\n7,\"\"b\"\"\",2\n\"NA\",(3)\n,4-\n"
	bothGive(t, fileOf(t, "a.csv", text), table, `24" monitor|1`, "a\n\n7,\"b\"|2", "NA|-3", "NULL|-4")
}

func TestNoLineIsLostWithoutAWord(t *testing.T) {
	const start = "city,status\nOslo,open\nBern,shut\nRiga,open\n"
	table := tableOf(t, "city: string, status: string")
	for text, want := range map[string]string{
		start + strings.Repeat("Rome,open,late\n", 40):                 "line 5 has 3 fields, and the header on line 1 has 2",
		start + strings.Repeat("Rome,open,7\n", 40):                    "line 5 has 3 fields, and the header on line 1 has 2",
		start + "\n" + strings.Repeat("Rome,open,late\n", 40):          "line 6 has 3 fields",
		"city\nOslo\nBern\n" + strings.Repeat("Rome,open\n", 40):       "line 4 has 2 fields",
		start + strings.Repeat("a,b\n", 5000) + "c,d,e,f,g,h,i,j\na,b": "line 5005 has 8 fields",
		start + "\"two\nlines\",x\n\nRome\n":                           "line 8 has 1 fields",
		start + "Rome,\"open\nPisa,shut\n":                             "line 5 has a quote that is not closed",
		start + "\"Rome,open":                                          "line 5 has a quote that is not closed",
		start + "\"Big\" Apple,open\nPisa,shut\n":                      "line 5 has a quote that is not closed",
		start + "\"a \\\"b\\\" c\",open\n":                             "line 5 has a quote that is not closed",
		start + "a,\"b\n" + strings.Repeat("Rome,open\n", 500_000):     "line 5 has a quote that is not closed",
		"\"Cities\n" + start:                                           "line 1 has a quote that is not closed",
		start + "Z\xfcrich,open\n":                                     "line 5: this is not UTF-8",
		"c\x00i\x00t\x00y\x00\n\x00":                                   "line 1: this is not UTF-8",
		start + strings.Repeat("x", maxLineBytes) + ",open\n":          "line 5 has more than the limit",
		"Aachen,7\n" + start:                                           "line 1 ",
		"city,status,City\na,b,c\n":                                    `two columns named "City"`,
		strings.Repeat(" \n", headLines) + start:                       "line 201 is too far down",
	} {
		bothRefuse(t, fileOf(t, "a.csv", text), table, want)
	}
	cut := zipped(t, start+strings.Repeat("Rome,open\n", 1000))
	bothRefuse(t, fileOf(t, "a.csv.gz", cut[:len(cut)-10]), table, "unexpected EOF")
}

func TestWhatIsSkippedOrLeftAsTextIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"Cities\ncity,status\nOslo,open\n":        "line 1 is taken for a title, and line 2 for the header",
		"By,me\nOn,Monday\na,b,c\nx,y,1\nx,y,2\n": "lines 1 to 2 are taken for titles",
		"a,b\nx,1\na,b\ny,2\n":                    "line 3 repeats the header",
		"a,b\n,kg\nx,1\ny,2":                      `line 2: b: "kg" is among numbers`,
		"a\n$5.00\n-$6\n7 kg\n8%":                 `line 2: a: "$5.00" has a sign or a unit`,
		"a\n2026-01-05\nsoon\n":                   `line 3: a: "soon" does not fit the times`,
		"a,b\nx,1\ny,2\nTotal,9":                  "line 4 looks like a total, but counts as a row",
	} {
		_, report, err := messagesOf(t, fileOf(t, "a.csv", text))
		require.NoError(t, err, text)
		assert.Contains(t, strings.Join(report.Warnings, "\n"), want)
	}
}

func TestANumberHasOneMeaningOrIsRefused(t *testing.T) {
	table := tableOf(t, "a: double, q: double")
	for text, want := range map[string]string{
		"a;q\n1.250,50;1.200":     "1250.5|1200",
		"a;q\n2,5;1,200":          "2.5|1.2",
		"a;q\n2.5;1.200":          "2.5|1.2",
		"a,q\n2,1.200":            "2|1.2",
		"a,q\n.5,\"1,200\"":       "0.5|1200",
		"a,q\n−2,1'200'000.5":     "-2|1200000.5",
		"a\tq\n1.200,5\t1.200,25": "1200.5|1200.25",
	} {
		bothGive(t, fileOf(t, "a.csv", text), table, want)
	}
	for text, want := range map[string]string{
		"a;q\n2;1.200":                          `line 2: q: "1.200" can be 1.200 or 1200`,
		"a,q\n2,\"1,200\"":                      `line 2: q: "1,200" can be 1200 or 1.200`,
		"a,q\n\"1.250,50\",1.200":               `line 2: q: "1.200" can be`,
		"a;q;r\n2,5;1.200;2.5":                  `line 2: q: "1.200" can be`,
		"a;q\n2,5;1.200\n2,5;1.300\n2,5;many":   `line 4: q: "many"`,
		"a;q\n1;1.200\n1;2,5\n1;2.5":            `line 3: q: "2,5"`,
		"n,a,q\nx,1,2.5\ny,2,4\nTotal:,3,6.5":   "line 4 is a total of the rows above it",
		"n;a;q\nx;1,5;\ny;2;\nGrand total;3,5;": "line 4 is a total of the rows above it",
	} {
		bothRefuse(t, fileOf(t, "a.csv", text), table, want)
	}
	f := fileOf(t, "a.csv", "a;q\n2;1.200")
	f.Decimal = Comma
	bothGive(t, f, table, "2|1200")
	f.Decimal = Point
	bothGive(t, f, table, "2|1.2")

	_, _, err := typed(t, fileOf(t, "a.csv", "n\n25.000"), tableOf(t, "n: int"))
	assert.ErrorContains(t, err, `line 2: n: "25.000" can be 25.000 or 25000`)
}

func TestADateHasOneMeaningOrIsRefused(t *testing.T) {
	table := tableOf(t, "day: date")
	f := fileOf(t, "a.csv", "day\n01/01/2026\n01/02/2026\n")
	bothRefuse(t, f, table, `line 3: day: "01/02/2026" can be 2026-02-01 or 2026-01-02`)
	f.DateOrder = DayFirst
	bothGive(t, f, table, "2026-01-01", "2026-02-01")
	f.DateOrder = MonthFirst
	bothGive(t, f, table, "2026-01-01", "2026-01-02")
	for text, want := range map[string]string{
		"day\n2024-01-02 23:30:00-05:00": "has a time of day in UTC, which a date would lose",
		"day\n13/01/2026\n01/13/2026":    "is not a time",
		"day\n06/01/26":                  "is not a time",
		"day\n46023":                     "is a number",
	} {
		bothRefuse(t, fileOf(t, "a.csv", text), table, want)
	}
	for _, layout := range DateLayouts {
		_, err := config.TimeLayout(string(layout))
		assert.NoError(t, err, layout)
	}
}

func TestMessagesKeepCodesAndDigits(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\nNA,1.10\nGB,1.1":  `{"a":"NA","b":1.10}`,
		"a,b\n007,+4\n1,5":      `{"a":"007","b":"+4"}`,
		",a\n0,TRUE\n1,false":   `{"column1":0,"a":true}`,
		"\"a\nb\",c\r1,2\r":     `{"a\nb":1,"c":2}`,
		"name\nname\nSmith; J.": `{"name":"name"}`,
	} {
		messages, _, err := messagesOf(t, fileOf(t, "a.csv", text))
		require.NoError(t, err, text)
		assert.Equal(t, want, messages[0])
	}
	_, _, err := messagesOf(t, fileOf(t, "a.csv", "x,1\ny,2"))
	require.ErrorContains(t, err, "line 1 has 1 where a column's name should be")
	for _, text := range []string{"", "\n\n", "a,b\n"} {
		messages, _, err := messagesOf(t, fileOf(t, "a.csv", text))
		require.NoError(t, err)
		assert.Empty(t, messages)
	}
}

func TestAWideFile(t *testing.T) {
	var names []string
	for i := range 1500 {
		names = append(names, fmt.Sprint("c", i))
	}
	text := strings.Join(names, ",") + "\n" + strings.Repeat("1,", 1499) + "2\n"
	bothGive(t, fileOf(t, "a.csv", text), tableOf(t, "c0: int, c1499: int"), "1|2")
}

func TestALongFileKeepsItsOrderAndCanBeLeft(t *testing.T) {
	const rows = 120_000
	var text strings.Builder
	text.WriteString("n,note\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,\"a note of\ntwo lines, to pass the end of a piece\"\n", i)
	}
	f, columns := fileOf(t, "a.csv", text.String()), tableOf(t, "n: bigint").Columns
	report, err := f.Check(t.Context(), columns)
	require.NoError(t, err)
	next := int64(0)
	require.NoError(t, f.Rows(t.Context(), report.Layout, columns, func(b *row.Batch) error {
		for _, n := range row.Values[int64](&b.Columns[0]) {
			if n != next {
				return fmt.Errorf("row %d came for %d", n, next)
			}
			next++
		}
		return nil
	}))
	assert.EqualValues(t, rows, next)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = f.Rows(ctx, report.Layout, columns, func(*row.Batch) error {
		cancel()
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAFileMayBeLargerThanTheEnginesMemory(t *testing.T) {
	const memory, rows = 24_000_000, 30_000
	db, err := engine.Open(engine.Options{ReadFiles: true, MemoryLimit: memory, Threads: 1, Setup: []string{NoCache}})
	require.NoError(t, err)
	defer db.Close()
	f := fileOf(t, "a.csv", "s\n"+strings.Repeat(strings.Repeat("x", memory/rows)+"\n", rows))
	f.Engine = db
	report, err := f.Check(t.Context(), tableOf(t, "s: string").Columns)
	require.NoError(t, err)
	assert.EqualValues(t, rows, report.Rows)
}

func TestARowOfTextIsNoHeader(t *testing.T) {
	for _, text := range []string{"Oslo,open\nBern,shut\nRiga,open\nRome,open\n", "Ada,ada@example.org\nBo,bo@example.org\n"} {
		_, err := fileOf(t, "a.csv", text).Inspect(t.Context(), 1000)
		require.ErrorContains(t, err, "give the file a header of names", text)
	}
	for text, warnings := range map[string]int{"Oslo,open\nBern,shut\nRiga,open\n": 1, "city,status\nOslo,open\nRiga,open\n": 0} {
		report, err := fileOf(t, "a.csv", text).Inspect(t.Context(), 1000)
		require.NoError(t, err)
		assert.Len(t, report.Warnings, warnings, text)
	}
}
