package decode

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
)

// wrapper is the object in which Kafka Connect's JSON converter sends a payload with its schema.
type wrapper struct{ root, schema, payload *field }

func newWrapper(root *field) *wrapper {
	return &wrapper{root: root, schema: root.descend([]string{"schema"}), payload: root.descend([]string{"payload"})}
}

// knownSchema finds the last message's schema in this one. It is most of the text, and need not be scanned again.
func (d *declarations) knownSchema(text []byte) span {
	const start = `{"schema":`
	rest, found := bytes.CutPrefix(text, []byte(start))
	if !found || d.schemaText == nil || !bytes.HasPrefix(rest, d.schemaText) {
		return span{}
	}
	return span{len(start), len(start) + len(d.schemaText)}
}

// readSchema declares what the wrapper, which has been entered, says.
// Paths start at the payload, or with a name for it.
func (d *reader) readSchema(w *wrapper, name string) {
	text := d.valueOf(w.schema)
	if w.payload.match == absent || len(text) == 0 || text[0] != '{' {
		return
	}
	if !bytes.Equal(text, d.schemaText) {
		d.schemaText, d.schema = bytes.Clone(text), ConnectSchema(text)
		if name != "" {
			d.schema = &Declared{fields: map[string]*Declared{name: d.schema}}
		}
	}
	d.declare(d.schema)
}

type connectSchema struct {
	Type       string            `json:"type"`
	Name       string            `json:"name"`
	Field      string            `json:"field"`
	Parameters map[string]string `json:"parameters"`
	Fields     []connectSchema   `json:"fields"`
	Items      *connectSchema    `json:"items"`
}

// ConnectSchema reads the schema that Kafka Connect's JSON converter sends. Any other object declares nothing.
func ConnectSchema(text []byte) *Declared {
	var s connectSchema
	if json.Unmarshal(text, &s) != nil {
		return nil
	}
	return s.declared()
}

var connectKinds = map[string]row.Kind{
	"int8": row.Int64, "int16": row.Int64, "int32": row.Int64, "int64": row.Int64, "float": row.Float64,
	"double": row.Float64, "boolean": row.Bool, "string": row.String, "bytes": row.String,
}

func (s *connectSchema) declared() *Declared {
	if s.Name == "org.apache.kafka.connect.data.Decimal" {
		scale, err := strconv.Atoi(s.Parameters["scale"])
		if err != nil {
			return nil
		}
		precision, _ := strconv.Atoi(s.Parameters["connect.decimal.precision"]) // only Debezium gives it
		return &Declared{Type: decimalType(precision, scale), coding: codedAsUnscaled, scale: scale}
	}
	if d := connectTypes[s.Name]; d != nil {
		return d
	}
	d := &Declared{Type: row.Type{Kind: connectKinds[s.Type]}}
	if s.Items != nil {
		d.items = s.Items.declared()
	}
	if s.Fields != nil {
		d.fields = map[string]*Declared{}
	}
	for _, f := range s.Fields {
		d.fields[strings.ToLower(f.Field)] = f.declared()
	}
	return d
}

// decimalType takes a precision of 0 for one that is not known.
func decimalType(precision, scale int) row.Type {
	const most = 38
	if scale > most {
		return row.Float64.Type()
	}
	if precision <= 0 || precision > most || scale < 0 {
		precision = most
	}
	return row.Type{Kind: row.Decimal, Precision: uint8(max(precision, scale)), Scale: uint8(max(scale, 0))}
}

func epoch(unit time.Duration) *Declared {
	return &Declared{Type: row.Timestamp.Type(), coding: codedAsEpoch, unit: unit}
}

func clock(unit time.Duration) *Declared {
	return &Declared{Type: row.String.Type(), coding: codedAsClock, unit: unit}
}

// connectTypes has the logical types of times, by the names that they have in JSON and in Avro alike.
var connectTypes = map[string]*Declared{
	"org.apache.kafka.connect.data.Date":      {Type: row.Date.Type(), coding: codedAsDays},
	"org.apache.kafka.connect.data.Time":      clock(time.Millisecond),
	"org.apache.kafka.connect.data.Timestamp": epoch(time.Millisecond),
	"io.debezium.time.Date":                   {Type: row.Date.Type(), coding: codedAsDays},
	"io.debezium.time.Time":                   clock(time.Millisecond),
	"io.debezium.time.MicroTime":              clock(time.Microsecond),
	"io.debezium.time.NanoTime":               clock(time.Nanosecond),
	"io.debezium.time.Timestamp":              epoch(time.Millisecond),
	"io.debezium.time.MicroTimestamp":         epoch(time.Microsecond),
	"io.debezium.time.NanoTimestamp":          epoch(time.Nanosecond),
	"io.debezium.time.ZonedTimestamp":         {Type: row.Timestamp.Type()},
	"io.debezium.time.IsoTimestamp":           {Type: row.Timestamp.Type()},
	"io.debezium.time.IsoDate":                {Type: row.Date.Type(), coding: codedAsDays},
}
