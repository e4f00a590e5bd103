package produce

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

// spelling is one way to write a column's values. read gives a cell's value as JSON.
type spelling struct {
	read func(cell string) (value string, ok bool)
	// grouped is true where a point is not the decimal sign. That is doubted only where commas do not part the fields.
	grouped bool
}

// With a leading zero or a plus sign it is a code, such as a postcode or a telephone number.
var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func number(groups, point string) spelling {
	shape := regexp.MustCompile(fmt.Sprintf(`^-?(0|[1-9]\d*|[1-9]\d{0,2}([%s]\d{3})+)([%s]\d+)?([eE][-+]?\d+)?$`, groups, point))
	return spelling{grouped: point == ",", read: func(cell string) (string, bool) {
		if cell[0] != '0' && len(cell) < 19 && !strings.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' }) {
			return cell, true
		}
		if cell = strings.Replace(cell, "−", "-", 1); strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") {
			cell = "-" + cell[1:len(cell)-1]
		} else if strings.HasSuffix(cell, "-") {
			cell = "-" + cell[:len(cell)-1]
		}
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(groups, r) {
				return -1
			} else if r == ',' {
				return '.'
			}
			return r
		}, cell), shape.MatchString(cell)
	}}
}

var clocks = []string{"", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S"}

// DateLayouts are the spellings of times, beside the ISO ones, that are recognised unasked. All have the year in full.
func DateLayouts() (layouts []string) {
	for _, date := range []string{"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"} {
		for _, clock := range clocks {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

func date(strptime string) spelling {
	layout, _ := config.TimeLayout(strptime) // the tests read every one
	iso := `"2006-01-02"`
	if strings.Contains(strptime, "%M") {
		iso = `"2006-01-02 15:04:05.999999"`
	}
	return spelling{read: func(cell string) (string, bool) {
		t, err := time.Parse(layout, cell)
		return t.Format(iso), err == nil
	}}
}

var spellings = func() []spelling {
	const blanks = " \u00a0\u202f'"
	timestamp := &config.Column{Type: row.Timestamp.Type()}
	all := []spelling{number(","+blanks, "."), number("."+blanks, ","),
		{read: func(cell string) (string, bool) {
			word := strings.ToLower(cell)
			return word, word == "true" || word == "false"
		}},
		{read: func(cell string) (string, bool) {
			return `"` + cell + `"`, decode.Fits(timestamp, []byte(cell), new(row.Column))
		}},
	}
	for _, layout := range DateLayouts() {
		all = append(all, date(layout))
	}
	return all
}()

// nullWords stand for no value among numbers, truths and times. Among texts they are text.
var nullWords = []string{"", "na", "n/a", "#n/a", "nan", "null", "none", `\n`, "-"}

func isNull(cell string) bool {
	return len(cell) <= 4 && slices.Contains(nullWords, strings.ToLower(cell))
}

// column finds the one spelling that fits all of a CSV column. Failing that, the cells go as text, and the table's types decide.
type column struct {
	name      string
	delimiter rune
	values    int64
	fitting   []spelling
	// doubt is the first cell that two spellings read differently.
	doubt string
	// numbers counts the cells that are plainly numbers, and odd is the first that is not.
	numbers int64
	odd     string
}

func newColumn(name string, delimiter rune) column {
	return column{name: name, delimiter: delimiter, fitting: slices.Clone(spellings)}
}

func (c *column) see(line int, cell string) {
	if cell = strings.TrimSpace(cell); isNull(cell) {
		return
	}
	if c.values++; (cell[0]-'0' <= 9 || cell[0] == '-') && plainNumber.MatchString(cell) {
		c.numbers++
	} else if c.odd == "" {
		c.odd = fmt.Sprintf("line %d: %s: %.40q", line, c.name, cell)
	}
	var first string
	c.fitting = slices.DeleteFunc(c.fitting, func(s spelling) bool {
		value, ok := s.read(cell)
		if ok && first == "" {
			first = value
		} else if ok && value != first && c.doubt == "" {
			c.doubt = fmt.Sprintf("line %d: %s: %q can be %s or %s", line, c.name, cell, first, value)
		}
		return !ok
	})
}

// settle returns a warning if the column can be read in two ways, or is spoilt by a few cells.
func (c *column) settle() string {
	switch {
	case c.values == 0:
		c.fitting = nil
	case len(c.fitting) == 0 && 2*c.numbers > c.values:
		return c.odd + " is among numbers, so the column goes as text; a numeric column rejects that row"
	case len(c.fitting) < 2 || c.doubt == "":
	case c.fitting[1].grouped && c.delimiter != ';' && !strings.Contains(c.doubt[strings.LastIndex(c.doubt, `: "`):], ","):
		// 1.234 is a fraction unless the file is laid out as where commas are the decimal sign.
	case c.fitting[1].grouped:
		c.fitting = nil
		return c.doubt + ", so the column goes as it is written, and a point is read as the decimal sign; save it with no thousands separator"
	default:
		c.fitting = nil
		return c.doubt + `, so the column goes as it is written; give it a layout in the configuration, such as "%d/%m/%Y"`
	}
	return ""
}

func (c *column) write(w *jx.Writer, cell string) {
	switch trimmed := strings.TrimSpace(cell); {
	case trimmed == "" || (len(c.fitting) > 0 && isNull(trimmed)):
		w.Null()
	case len(c.fitting) == 0:
		w.Str(trimmed)
	default:
		if value, ok := c.fitting[0].read(trimmed); ok {
			w.RawStr(value)
		} else {
			w.Str(trimmed) // the file has changed since it was read
		}
	}
}
