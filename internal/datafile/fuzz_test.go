package datafile

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// startEngine keeps the start out of the first input, which has only ten seconds on however busy a machine.
func startEngine(f *testing.F) {
	_, err := reading()
	require.NoError(f, err)
}

// numberShape is the grammar of a number, but for its sign.
func numberShape(point, other string) *regexp.Regexp {
	whole := `0|[1-9]\d*`
	for _, mark := range []string{other, " ", "'", "\u00a0", "\u202f"} {
		whole += fmt.Sprintf(`|[1-9]\d{0,2}(?:[%s]\d{3})+`, mark)
	}
	return regexp.MustCompile(fmt.Sprintf(`^(?:(%s)(?:[%s](\d+))?|[%[2]s](\d+))([eE][-+]?\d+)?$`, whole, point))
}

// FuzzNumberSpelling sets the reader of numbers against their grammar.
func FuzzNumberSpelling(f *testing.F) {
	shapes := map[Spelling]*regexp.Regexp{Point: numberShape(".", ","), Comma: numberShape(",", ".")}
	signed, notDigit := regexp.MustCompile(`^(?:-(.+)|\((.*)\)|(.+)-|−(.*))$`), regexp.MustCompile(`\D`)
	for _, text := range []string{"1.234,50", "(1,200)", "1 000-", "−.5e-3", "007", "0.", ".", "1,23,456", ",e1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sign, unsigned := "", text
		if m := signed.FindStringSubmatch(text); m != nil {
			sign, unsigned = "-", strings.Join(m[1:], "")
		}
		for spelling, shape := range shapes {
			got, ok := spelling.rewrite(nil, []byte(text))
			m := shape.FindStringSubmatch(unsigned)
			require.Equal(t, m != nil, ok, spelling)
			if !ok {
				continue
			}
			whole := notDigit.ReplaceAllString(m[1], "")
			if whole == "" {
				whole = "0"
			}
			require.Equal(t, sign+strings.TrimSuffix(whole+"."+m[2]+m[3], ".")+m[4], string(got))
			require.True(t, json.Valid(got))
		}
	})
}

// FuzzRecords sets the numbering of lines, and the engine behind it, against encoding/csv on what that takes.
func FuzzRecords(f *testing.F) {
	startEngine(f)
	for _, piece := range []uint8{0, 9, 200} {
		f.Add("a,b\r\n\n\"x\n\n3,\"\"y\",\r,\n", piece)
		f.Add("a\n\"b", piece)
	}
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		file := fileOf(t, "a.csv", "h\n"+text)
		var got []string
		s := splitter{File: file, delimiter: ",", width: 8, pieceBytes: int(piece)}
		s.yield = func(r record) error {
			if r.filled() > 0 {
				got = append(got, fmt.Sprintf("%d %q", r.line, r.cells))
			}
			return nil
		}
		err := s.run(t.Context(), file.eachLine)
		reader := csv.NewReader(strings.NewReader("h\n" + strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
		reader.FieldsPerRecord = -1
		var want []string
		for {
			cells, fault := reader.Read()
			if errors.Is(fault, io.EOF) {
				break
			}
			if fault != nil || len(cells) > 8 || !utf8.ValidString(text) {
				return
			}
			for i, cell := range cells {
				cells[i] = string(trimmed([]byte(cell)))
			}
			if line, _ := reader.FieldPos(0); strings.Join(cells, "") != "" {
				want = append(want, fmt.Sprintf("%d %q", line, cells))
			}
		}
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

// FuzzCSVFile requires of a file without quotes that is read: each line that has several fields is
// the header, a row or a remark, or else there is a warning; and every message is a JSON object.
func FuzzCSVFile(f *testing.F) {
	startEngine(f)
	f.Add("Title\n\na;b\n1,5;31.01.2026\n")
	f.Add("a,b\nx,y\nx,y,z\nx,y,z\n")
	f.Fuzz(func(t *testing.T, text string) {
		messages, report, err := messagesOf(t, fileOf(t, "a.csv", text))
		if err != nil {
			require.Regexp(t, `^line \d+`, err.Error())
			return
		}
		for _, message := range messages {
			require.NoError(t, json.Unmarshal([]byte(message), new(map[string]json.RawMessage)))
		}
		if strings.Contains(text, `"`) || !utf8.ValidString(text) || report.Warnings != nil {
			return
		}
		rows := 0
		lines := regexp.MustCompile(`\r\n?|\n`).Split(strings.TrimPrefix(text, "\ufeff"), -1)
		for i, line := range lines {
			cells := slices.DeleteFunc(strings.Split(line, string(report.Layout.Delimiter)), func(cell string) bool {
				return strings.TrimSpace(cell) == ""
			})
			if i+1 > report.Layout.HeaderLine && len(cells) > 0 {
				rows++
			} else if i+1 < report.Layout.HeaderLine && len(cells) > 1 {
				require.True(t, strings.HasPrefix(strings.TrimSpace(line), "# "), "line %d is skipped", i+1)
			}
		}
		require.Len(t, messages, rows)
	})
}

// FuzzJSONFile sets the objects that are found against those that encoding/json finds.
func FuzzJSONFile(f *testing.F) {
	startEngine(f)
	f.Add(`{"a":1}` + "\n" + `{"b":[{}]}`)
	f.Add("[\n{},\n{\"a\":\"]\"}]")
	f.Add("[{}]\n{")
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := messagesOf(t, fileOf(t, "a.json", "\ufeff"+text))
		var want []string
		if err != nil {
			require.Regexp(t, `^line \d+: `, err.Error())
		}
		for d := json.NewDecoder(strings.NewReader(text)); d.More(); {
			var value json.RawMessage
			if d.Decode(&value) != nil {
				require.Error(t, err)
				return
			}
			items := []json.RawMessage{value}
			if value[0] == '[' {
				require.NoError(t, json.Unmarshal(value, &items))
			}
			for _, item := range items {
				want = append(want, string(item))
			}
		}
		if err == nil {
			require.Equal(t, want, got)
		}
	})
}

// FuzzFinite requires that NaN becomes null outside strings, and nowhere else.
func FuzzFinite(f *testing.F) {
	f.Add(`NaN\`, `"-Infinity`)
	f.Fuzz(func(t *testing.T, name, value string) {
		quoted, err := json.Marshal(map[string]string{name: value})
		require.NoError(t, err)
		got, err := finite(fmt.Appendf(nil, "[NaN,%s,NaN]", quoted))
		require.NoError(t, err)
		require.Equal(t, fmt.Sprintf("[null,%s,null]", quoted), string(got))
	})
}
