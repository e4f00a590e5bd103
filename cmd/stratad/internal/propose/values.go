package propose

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

// reading is a column's type, and how it is written.
type reading struct{ Type, Unit, Layout string }

// candidate is a reading that has fitted every value so far.
type candidate struct {
	reading
	def config.Column
	// plausible is nil if any value that the decoder takes will do.
	plausible func(text []byte) bool
}

// values finds the first of the candidates that fits all of a field's values.
type values struct {
	candidates []*candidate
	scratch    row.Column
	// count leaves out the empty ones, and numbers counts those that are numbers.
	count, numbers int64
	// serials counts those, from the first on, that a spreadsheet would show as a day of 1982 to 2064.
	serials int64
	// unquoted is true once a value is no JSON string, and padded once one ends in a 0 that a double would drop.
	unquoted, padded bool
	// places is what every value has after its point, or -1.
	places, longest int
	// mostPlaces is the most that any has, and greatest is of those that are whole numbers.
	mostPlaces, greatest int
	// notBase64 is true once a value is no string of that, and base64Padded once one ends as it does.
	notBase64, base64Padded bool
	// first is the first value, and odd the first that is not a number.
	first, odd string
}

var timeName = regexp.MustCompile(`(?i:(^|[^a-z])(ts|time|timestamp|date|datetime|epoch|at|created|updated)($|[^a-z]))|[a-z](At|Time|Timestamp|Date|Ts)$`)

var (
	dateName   = regexp.MustCompile(`(?i)date|day|_at$`)
	serialDate = regexp.MustCompile(`^[345]\d{4}(\.\d+)?$`)
)

var plainNumber = regexp.MustCompile(`^-?\d*\.?\d+$`)

var base64Text = regexp.MustCompile(`^[A-Za-z\d+/]+={0,2}$`)

func (v *values) isBase64() bool { return v.count > 0 && !v.notBase64 }

// notCode keeps the leading zero or plus sign of a postcode or a telephone number.
func notCode(text []byte) bool {
	return text[0] != '+' && (len(text) == 1 || text[0] != '0' || text[1] == '.')
}

func whole(text []byte) bool { return notCode(text) && !bytes.ContainsAny(text, ".eE") }

func newValues(name string) *values {
	v := &values{}
	add := func(r reading, t row.Type, plausible func([]byte) bool) {
		c := &candidate{reading: r, def: config.Column{Type: t, Unit: r.Unit}, plausible: plausible}
		if r.Layout != "" {
			c.def.Layout, _ = config.TimeLayout(r.Layout) // a faulty one would fail the final check
		}
		v.candidates = append(v.candidates, c)
	}
	add(reading{Type: "boolean"}, row.Bool.Type(), func(text []byte) bool { return len(text) >= len("true") })
	if timeName.MatchString(name) {
		// The number of digits tells the unit, for the years 2001 to 2096.
		for i, unit := range []string{"s", "ms", "us", "ns"} {
			add(reading{Type: "timestamp", Unit: unit}, row.Timestamp.Type(), func(text []byte) bool {
				digits, _, _ := bytes.Cut(text, []byte("."))
				return len(digits) == 10+3*i && text[0] >= '1' && text[0] <= '3' && bytes.IndexByte(text, '-') < 0
			})
		}
	}
	add(reading{Type: "bigint"}, row.Int64.Type(), whole)
	add(reading{Type: "decimal(38,0)"}, row.Type{Kind: row.Decimal, Precision: 38}, whole)
	// A longer run of digits is a code, which a double would spoil.
	add(reading{Type: "double"}, row.Float64.Type(), func(text []byte) bool { return notCode(text) && (len(text) < 38 || !whole(text)) })
	for _, spelling := range append([]datafile.Spelling{""}, datafile.DateLayouts...) {
		layout := string(spelling)
		add(reading{Type: "date", Layout: layout}, row.Date.Type(), func(text []byte) bool { return bytes.IndexByte(text, ':') < 0 })
		add(reading{Type: "timestamp", Layout: layout}, row.Timestamp.Type(), nil)
	}
	return v
}

func (v *values) see(text []byte, quoted bool) {
	if len(text) == 0 {
		return
	}
	_, fraction, _ := bytes.Cut(text, []byte("."))
	v.unquoted = v.unquoted || !quoted
	v.padded = v.padded || (len(fraction) > 1 && fraction[len(fraction)-1] == '0')
	v.mostPlaces = max(v.mostPlaces, len(fraction))
	v.notBase64 = v.notBase64 || !quoted || len(text)%4 != 0 || !base64Text.Match(text)
	v.base64Padded = v.base64Padded || text[len(text)-1] == '='
	if !quoted && len(text) <= 9 && whole(text) && text[0] <= '9' {
		n, _ := strconv.Atoi(string(text)) // what is no number counts as 0
		v.greatest = max(v.greatest, n)
	}
	if v.count++; v.count == 1 {
		v.places, v.first = len(fraction), string(text)
	}
	if v.serials+1 == v.count && serialDate.Match(text) {
		v.serials++
	}
	if v.longest = max(v.longest, len(text)); len(fraction) != v.places || len(text) > 36 || bytes.ContainsAny(fraction, "eE") {
		v.places = -1
	}
	if len(bytes.Trim(text, "0123456789")) == 0 || (len(text) < 25 && plainNumber.Match(text)) {
		v.numbers++
	} else if v.odd == "" {
		v.odd = string(text)
	}
	v.candidates = slices.DeleteFunc(v.candidates, func(c *candidate) bool {
		return (c.plausible != nil && !c.plausible(text)) || !decode.Fits(&c.def, text, &v.scratch)
	})
}

// isText reports whether values that fit the candidate are meant as text all the same. In a file, quotes say so.
// Serializers put a topic's amounts in quotes too, but would not write both "1.2" and "1.10".
func (v *values) isText(c *candidate, format string) bool {
	// JSON has no other way to write a time.
	if v.unquoted || (c.def.Type.Temporal() && c.Unit == "") {
		return false
	}
	return format != "" || (c.def.Type.Float() && v.padded && v.places < 0)
}

// best takes the format of the file that the values are from, which is empty for a topic.
func (v *values) best(name, format string, warn func(string, ...any)) reading {
	if v.count == 0 || len(v.candidates) == 0 {
		// The reader of a CSV file has said so, with the line.
		if format != datafile.CSV && v.odd != "" && 2*v.numbers > v.count {
			warn("%s is a string, because it has %.40q among its numbers; make it a number to have such rows rejected", name, v.odd)
		}
		return reading{Type: "string"}
	}
	best := v.candidates[0].reading
	if v.isText(v.candidates[0], format) {
		if format != datafile.CSV && best.Type != "boolean" {
			warn("%s is a string, because it has its numbers in quotes, such as %.40q; make it a number to sum it",
				name, v.first)
		}
		return reading{Type: "string"}
	}
	if format == datafile.CSV && v.serials == v.count && dateName.MatchString(name) {
		warn("%s is a number, though %s looks like a spreadsheet's serial date; if it is, save the column as dates",
			name, v.first)
	}
	switch other := slices.IndexFunc(v.candidates, func(c *candidate) bool { return c.Layout != best.Layout }); {
	case best.Layout != "" && other >= 0 && v.candidates[other].Layout[:2] != best.Layout[:2]:
		warn("%s is a string, because %q does not tell the day from the month; write {type: %s, layout: %q} or {type: %[3]s, layout: %[5]q}",
			name, v.first, best.Type, best.Layout, v.candidates[other].Layout)
		return reading{Type: "string"}
	case best.Type == "double" && v.places >= 2 && v.places <= 9 && v.count >= 20:
		// Only an amount is written to a fixed number of places.
		precision := 18
		if v.longest > precision-2 {
			precision = 38
		}
		return reading{Type: fmt.Sprintf("decimal(%d,%d)", precision, v.places)}
	}
	return best
}
