// Package report prints the daemon's replies for people and for spreadsheets.
package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stratad/stratad/internal/api"
)

// Grid prints an aligned table. A header that starts with ">" marks a column of numbers, and "<" may mark any other.
func Grid(w io.Writer, header []string, rows [][]string) {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header, t.Style().Options.DrawBorder = text.FormatDefault, false
	var names table.Row
	var configs []table.ColumnConfig
	for i, name := range header {
		name, numeric := strings.CutPrefix(name, ">")
		if !numeric {
			name = strings.TrimPrefix(name, "<")
		}
		if names = append(names, printable(name)); numeric {
			configs = append(configs, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	t.AppendHeader(names)
	t.SetColumnConfigs(configs)
	for _, cells := range rows {
		line := make(table.Row, len(cells))
		for i, cell := range cells {
			line[i] = printable(cell)
		}
		t.AppendRow(line)
	}
	fmt.Fprintln(w, strings.ReplaceAll(t.Render(), padding, " "))
}

// printable keeps stored text from driving the terminal.
func printable(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return s
	}
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

// plain returns a JSON value as text, and whether it was a string.
func plain(value json.RawMessage) (s string, quoted bool) {
	if value[0] == '"' && json.Unmarshal(value, &s) == nil {
		return s, true
	}
	return string(value), false
}

// Value returns one value of an answer. An estimate has its error, and no more digits than that leaves meaning in.
func Value(a api.Answer, i, column int) string {
	value, bound := a.Rows[i][column], a.Bounds[i][column]
	s, _ := plain(value)
	number, err := strconv.ParseFloat(s, 64)
	switch {
	case string(value) == "null":
		return "NULL"
	case bound == nil || err != nil:
		return s
	case bound[0] == nil || bound[1] == nil:
		return strconv.FormatFloat(number, 'f', places(number/100), 64) + " ± ?"
	}
	side := max(number-*bound[0], *bound[1]-number)
	return fmt.Sprintf("%.*f ± %.*f", places(side), number, places(side), side)
}

// places returns the decimal places that show two digits of v.
func places(v float64) int {
	if v == 0 {
		return 0
	}
	return max(0, 1-int(math.Floor(math.Log10(math.Abs(v)))))
}

// Table prints an answer's rows, aligned.
func Table(w io.Writer, a api.Answer) {
	header, rows := make([]string, len(a.Columns)), make([][]string, len(a.Rows))
	for column, c := range a.Columns {
		header[column] = "<" + c.Name
		if strings.Contains(c.Type, "INT") && c.Type != "INTERVAL" || c.Type == "DOUBLE" || c.Type == "FLOAT" || strings.HasPrefix(c.Type, "DECIMAL") {
			header[column] = ">" + c.Name
		}
		for i, cell := range alignedValues(a, column) {
			rows[i] = append(rows[i], cell)
		}
	}
	Grid(w, header, rows)
}

// alignedValues pads a column's errors to one width, so that its values end under each other.
func alignedValues(a api.Answer, column int) []string {
	cells, widths, widest := make([]string, len(a.Rows)), make([]int, len(a.Rows)), 0
	for i := range cells {
		cells[i] = Value(a, i, column)
		if at := strings.Index(cells[i], " ± "); at >= 0 && a.Bounds[i][column] != nil {
			widths[i] = utf8.RuneCountInString(cells[i][at:])
			widest = max(widest, widths[i])
		}
	}
	for i := range cells {
		cells[i] += strings.Repeat(padding, widest-widths[i])
	}
	return cells
}

// padding stands for a space until the table is laid out, which would trim a real one.
const padding = "\u00a0"

// CSV prints an answer's rows so that a spreadsheet runs none of their text as a formula.
func CSV(w io.Writer, a api.Answer) error {
	out, record := csv.NewWriter(w), make([]string, len(a.Columns))
	for i, c := range a.Columns {
		record[i] = inert(c.Name)
	}
	_ = out.Write(record) // Error reports it
	for _, values := range a.Rows {
		for i, value := range values {
			switch s, quoted := plain(value); {
			case quoted:
				record[i] = inert(s)
			case s == "null":
				record[i] = ""
			default:
				record[i] = s
			}
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

func inert(s string) string {
	// Some East Asian locales take the full-width signs for the plain ones.
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, " ")); strings.ContainsRune("=+-@\t\r\n＝＋－＠", first) {
		return "'" + s
	}
	return s
}
