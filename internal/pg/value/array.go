package value

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// elementOIDs is by the engine's name for a type, less its modifiers.
var elementOIDs = map[string]OID{
	"BOOLEAN": pgtype.BoolOID, "TINYINT": pgtype.Int2OID, "SMALLINT": pgtype.Int2OID, "INTEGER": pgtype.Int4OID,
	"BIGINT": pgtype.Int8OID, "HUGEINT": pgtype.NumericOID, "DECIMAL": pgtype.NumericOID, "FLOAT": pgtype.Float4OID,
	"DOUBLE": pgtype.Float8OID, "VARCHAR": pgtype.TextOID, "DATE": pgtype.DateOID, "TIME": pgtype.TimeOID,
	"TIMESTAMP": pgtype.TimestampOID, "TIMESTAMP WITH TIME ZONE": pgtype.TimestamptzOID, "UUID": pgtype.UUIDOID,
	`"NULL"`: pgtype.TextOID,
}

// arrayType returns PostgreSQL's type for one of the engine's lists of plain values.
func arrayType(list string) (Type, bool) {
	element, _, _ := strings.Cut(strings.TrimRight(list, "[]"), "(")
	for _, t := range Types {
		if t.OID == elementOIDs[element] {
			return Type{OID: t.Array, Name: "_" + t.Name, SQLName: t.SQLName + "[]", Size: -1}, true
		}
	}
	return Type{}, false
}

var (
	listPart    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^,\[\]]+|.`)
	needsQuotes = regexp.MustCompile(`(?i)[{},"\\\s]|^(null)?$`)
	arrayWords  = map[string]string{"[": "{", "]": "}", "null": "NULL", "true": "t", "false": "f"}
	escapeItem  = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// appendArray writes a list, which the engine hands over as JSON, as an array.
func appendArray(out []byte, list string, oid OID) []byte {
	for _, part := range listPart.FindAllString(list, -1) {
		var text string
		switch {
		case arrayWords[part] != "":
			text = arrayWords[part]
		case part[0] != '"' && oid != pgtype.NumericArrayOID:
			text = strings.TrimSuffix(part, ".0")
		case part[0] != '"' || json.Unmarshal([]byte(part), &text) != nil:
			text = part
		case needsQuotes.MatchString(text):
			text = `"` + escapeItem.Replace(text) + `"`
		}
		out = append(out, text...)
	}
	return out
}

var (
	minusOne      = regexp.MustCompile(`(-1 (?:year|mon|day))\b`)
	afterNegative = regexp.MustCompile(`(-\d+ [a-z]+ )(\d)`)
)

// intervalText turns the engine's text of an interval into PostgreSQL's.
func intervalText(text string) string {
	text = minusOne.ReplaceAllString(strings.Replace(text, "month", "mon", 1), "${1}s")
	return afterNegative.ReplaceAllString(text, "$1+$2")
}
