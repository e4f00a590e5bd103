package config

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// MessageSizeCeiling is the most that max_message_size can be.
const MessageSizeCeiling = 32_000_000

// Messages says which of a topic's messages a table reads, and how rows lie in them.
type Messages struct {
	Start Start
	// MaxSize is the bytes that a message may have once it is decompressed.
	MaxSize int64
	// MaxRejects is how many rejected messages are kept.
	MaxRejects int64
	// RowsPath leads to the row, or array of rows, in a message. It is empty for the message itself.
	RowsPath []string
	// Debezium is true for `envelope: debezium`.
	Debezium bool
	// KeyFormat is empty where each key shows its own.
	KeyFormat string
	CSV       CSV
	Protobuf  Protobuf
}

// KeyText is for keys that are text whatever they look like, and KeyInteger for big-endian ones of 4 or 8 bytes.
const (
	KeyText    = "text"
	KeyInteger = "integer"
)

// Start is where a table begins in a topic that it has never read. The zero value is the earliest offset.
type Start struct {
	Latest bool
	Time   time.Time
}

// CSV says how a CSV message is laid out.
type CSV struct {
	Delimiter rune
	// Header is true if each message starts with a line of names. Otherwise Fields has them.
	Header bool
	Fields []string
	// Null is a spelling of NULL beside the empty field.
	Null string
}

func readMessages(s *section, t Table) Messages {
	size, rows, csv := s.get("max_message_size"), s.get("rows_path"), s.get("csv")
	m := Messages{
		Start: s.get("start").start(), MaxSize: size.bytes(4e6, 100), MaxRejects: s.get("max_rejects").integer(100_000, 1, 10_000_000),
		RowsPath: rows.fieldPath(), Debezium: readEnvelope(s, t), Protobuf: readProtobuf(s.get("protobuf"), t),
	}
	if format := s.get("key_format").choice("auto", "auto", KeyText, KeyInteger); format != "auto" {
		m.KeyFormat = format
	}
	if t.Format == "csv" && slices.ContainsFunc(t.Columns, func(c Column) bool { return c.From == FromMessage }) {
		s.get("columns").fail("a CSV message has only its rows; remove `from: message`")
	}
	if m.RowsPath != nil && t.keysItems() {
		rows.fail(NoKeyedItems)
	}
	if m.MaxSize > MessageSizeCeiling {
		size.fail("give a size of up to " + humanize.Bytes(MessageSizeCeiling))
	}
	switch {
	case t.Format == "csv" && rows.present():
		rows.fail("a CSV message has a row on each line; remove this")
	case t.Format == "csv":
		m.CSV = readCSV(csv.section(), t.Columns)
	case csv.present():
		csv.fail("this is for CSV messages; add `format: csv`, or remove it")
	}
	return m
}

func readEnvelope(s *section, t Table) (debezium bool) {
	envelope := s.get("envelope")
	debezium = envelope.choice("none", "none", "debezium") == "debezium"
	switch rows := s.get("rows_path"); {
	case debezium && t.Format == "csv":
		envelope.fail("a CSV message has no envelope; remove this")
	case debezium && rows.present():
		rows.fail("the envelope says where the row is; remove this")
	}
	return debezium
}

func (v value) start() Start {
	text := v.text("earliest")
	if word := strings.ToLower(text); word == "earliest" || word == "latest" {
		return Start{Latest: word == "latest"}
	}
	// With no spaces and no T, the usual spellings differ only in their clock and their zone.
	bare := strings.NewReplacer("UTC", "Z", "T", "", " ", "").Replace(strings.ToUpper(text))
	for _, clock := range []string{"15:04:05", "15:04", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(time.DateOnly+clock+zone, bare); err == nil && t.Unix() >= 0 {
				return Start{Time: t.UTC()}
			}
		}
	}
	v.fail(fmt.Sprintf("%q is not a start; write earliest, latest, or a time since 1970 such as 2026-01-05T10:00:00Z", text))
	return Start{}
}

func readCSV(s *section, columns []Column) CSV {
	delimiter, fields := s.get("delimiter"), s.get("fields")
	c := CSV{Header: s.get("header").switchedOn(), Null: s.get("null_text").text("")}
	text := strings.NewReplacer("tab", "\t", `\t`, "\t").Replace(delimiter.text(","))
	if c.Delimiter, _ = utf8.DecodeRuneInString(text); utf8.RuneCountInString(text) != 1 || strings.ContainsAny(text, "\"\r\n\x00\ufffd") {
		delimiter.fail(`give one character, such as ";", or tab`)
	}
	for _, item := range fields.list() {
		c.Fields = append(c.Fields, item.text(""))
	}
	if c.Header && fields.present() {
		fields.fail("the header names the fields; remove one of the two")
	}
	for _, column := range columns {
		switch name := strings.Join(column.Path, "."); {
		case !column.InValue() || c.Header:
		case !fields.present():
			c.Fields = append(c.Fields, name)
		case !slices.ContainsFunc(c.Fields, func(field string) bool { return strings.EqualFold(field, name) }):
			fields.fail(fmt.Sprintf("column %s is read from field %q, which is not listed; add it", column.Name, name))
		}
	}
	return c
}
