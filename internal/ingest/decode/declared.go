package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// Declared is what a schema says of a value, and of those inside it. It never changes once it is made.
type Declared struct {
	// Type is the column's that suits the value, or zero if the schema does not tell.
	Type row.Type
	// coding is how the message writes it, where that is not as a column reads it.
	coding coding
	// unit is what a time counts, and scale is a decimal's.
	unit  time.Duration
	scale int
	// fields has an object's by their names in lower case, and items an array's.
	fields map[string]*Declared
	items  *Declared
}

type coding uint8

const (
	codedPlainly coding = iota
	codedAsDays
	codedAsEpoch
	codedAsClock
	codedAsUnscaled
)

// At follows a path, through any arrays on the way. It returns nil for what is not declared.
func (d *Declared) At(path []string) *Declared {
	for _, name := range path {
		if d != nil && d.items != nil {
			if d = d.items; isPosition(name) || name == wholeItem {
				continue
			}
		}
		if d == nil {
			return nil
		}
		d = d.fields[strings.ToLower(name)]
	}
	return d
}

// suits reports whether a column is to get the plain spelling. A bigint takes a date's number as it is.
func (d *Declared) suits(t row.Type, spellsAll bool) bool {
	switch {
	case d == nil || d.coding == codedPlainly:
		return false
	case t.Kind == row.String:
		return spellsAll || d.coding == codedAsClock
	case t.Temporal():
		return d.coding == codedAsDays || d.coding == codedAsEpoch
	}
	return t.Numeric() && d.coding == codedAsUnscaled
}

// spell appends a value's plain spelling. A value that is not coded as declared has that already.
func (d *Declared) spell(to, text []byte, quoted bool) ([]byte, error) {
	if d.coding == codedAsUnscaled && quoted {
		return appendBase64Decimal(to, text, d.scale)
	}
	if d.coding == codedAsDays && quoted {
		// Debezium's ISO dates have a zone.
		return append(to, bytes.TrimSuffix(text, []byte("Z"))...), nil
	}
	n, err := strconv.ParseInt(view(text), 10, 64)
	if d.coding == codedAsUnscaled || err != nil {
		return append(to, text...), nil //nolint:nilerr // the column judges it
	}
	if d.coding == codedAsDays {
		if n < earliest/microsPerDay || n > latest/microsPerDay {
			return to, errOutsideYears
		}
		return time.Unix(n*86400, 0).UTC().AppendFormat(to, time.DateOnly), nil
	}
	perSecond := int64(time.Second / d.unit)
	seconds, nanos := n/perSecond, n%perSecond*int64(d.unit)
	switch {
	case d.coding == codedAsClock:
		return appendClock(to, seconds, nanos), nil
	case seconds < earliest/1_000_000 || seconds > latest/1_000_000:
		return to, errOutsideYears
	}
	return time.Unix(seconds, nanos).UTC().AppendFormat(to, time.RFC3339Nano), nil
}

var errOutsideYears = errors.New("is outside the years 1 to 9999")

// appendClock also spells 24:00:00, which PostgreSQL has, and MySQL's longer and negative times.
func appendClock(to []byte, seconds, nanos int64) []byte {
	if seconds < 0 || nanos < 0 {
		to, seconds, nanos = append(to, '-'), -seconds, -nanos
	}
	to = fmt.Appendf(to, "%02d:", seconds/3600)
	return time.Unix(seconds%3600, nanos).UTC().AppendFormat(to, "04:05.999999999")
}

func appendBase64Decimal(to, text []byte, scale int) ([]byte, error) {
	unscaled, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || !isDecimal(unscaled, scale) {
		return to, errors.New("is not a decimal's bytes in base64")
	}
	if len(unscaled) == 0 {
		return to, nil
	}
	return appendUnscaled(to, unscaled, scale), nil
}

// spellVariableScale reads the object in which Debezium sends a decimal whose column has no scale.
func spellVariableScale(to, object []byte) ([]byte, error) {
	var decimal struct {
		Scale *int            `json:"scale"`
		Value json.RawMessage `json:"value"`
	}
	var value string
	if json.Unmarshal(object, &decimal) != nil || decimal.Scale == nil || json.Unmarshal(decimal.Value, &value) != nil {
		return to, errNotNumber
	}
	return appendBase64Decimal(to, []byte(value), *decimal.Scale)
}

// declarations is what the present message's schema says of a table's columns.
type declarations struct {
	// paths has each column's, from where a schema starts. It is nil for one that is read from elsewhere.
	paths [][]string
	// spellsAll is true if a string column too gets a date or a decimal spelt plainly.
	spellsAll bool

	// meanings has, by column, those that suit it. It is nil if none does.
	meanings []*Declared

	// schemaText is the last schema that came in a message, and schema what it declares.
	schemaText []byte
	schema     *Declared
	// bound has the meanings under the last schema that was not nil, which will mostly come again.
	bound   []*Declared
	boundTo *Declared
}

func (d *reader) declare(declared *Declared) {
	d.meanings = nil
	if declared == nil {
		return
	}
	if declared != d.boundTo {
		d.bound, d.boundTo = d.bind(declared, d.defs), declared
	}
	d.meanings = d.bound
}

func (d *declarations) bind(declared *Declared, defs []config.Column) (meanings []*Declared) {
	for i, path := range d.paths {
		meaning := declared.At(path)
		if declared.fields == nil && declared.items == nil {
			meaning = declared // a key that is one value
		}
		if path == nil || !meaning.suits(defs[i].Type, d.spellsAll) {
			continue
		}
		if meanings == nil {
			meanings = make([]*Declared, len(defs))
		}
		meanings[i] = meaning
	}
	return meanings
}

func (d *declarations) meaningOf(column int) *Declared {
	if d.meanings == nil {
		return nil
	}
	return d.meanings[column]
}
