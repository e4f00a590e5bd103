package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stratad/stratad/internal/row"
	"go.yaml.in/yaml/v3"
)

// Column defines a column and how to find it in a message.
type Column struct {
	Name string
	Type row.Type
	// Path leads through nested objects to the value. It is just the name unless set.
	Path []string
	// Unit is what a timestamp that comes as a number counts since 1970: s, ms, us or ns.
	Unit string
}

const maxColumns = 1000

func readColumns(v value) []Column {
	entries := v.pairs()
	if v.present() && v.node.Kind == yaml.MappingNode && (len(entries) == 0 || len(entries) > maxColumns) {
		v.fail(fmt.Sprintf("give from 1 to %d columns, each as `name: type`", maxColumns))
		return nil
	}
	var columns []Column
	for _, entry := range entries {
		switch name := entry.key; {
		case row.Hidden.Index(name) >= 0 || name == "" || name[0] == '#' || strings.ContainsFunc(name, unicode.IsControl):
			entry.fail("this name is reserved; choose another, and give the field's own as `path`")
		case slices.ContainsFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }):
			entry.fail("another column has this name in another letter case; SQL cannot tell them apart, so rename one")
		default:
			columns = append(columns, readColumn(entry))
		}
	}
	return columns
}

func readColumn(v value) Column {
	c := Column{Name: v.key, Path: []string{v.key}}
	if !v.present() || v.node.Kind != yaml.MappingNode {
		c.Type = v.columnType()
		return c
	}
	s := v.section()
	c.Type = s.get("type").columnType()
	if path := s.get("path"); path.present() {
		c.Path = strings.Split(path.text(""), ".")
	}
	if unit := s.get("unit"); unit.present() {
		if c.Unit = unit.choice("ms", "s", "ms", "us", "ns"); c.Type.Kind != row.Timestamp {
			unit.fail("only a timestamp has a unit; remove it or change the type")
		}
	}
	return c
}

var (
	columnKinds = map[string]row.Kind{
		"string": row.String, "varchar": row.String, "text": row.String, "boolean": row.Bool, "bool": row.Bool,
		"int": row.Int32, "integer": row.Int32, "bigint": row.Int64, "double": row.Float64, "date": row.Date, "timestamp": row.Timestamp,
	}
	decimalPattern = regexp.MustCompile(`^(?:decimal|numeric)\((\d{1,2}),(\d{1,2})\)$`)
)

func (v value) columnType() row.Type {
	text := strings.ToLower(strings.ReplaceAll(v.text(""), " ", ""))
	if kind, ok := columnKinds[text]; ok {
		return kind.Type()
	}
	if match := decimalPattern.FindStringSubmatch(text); match != nil {
		precision, _ := strconv.Atoi(match[1])
		scale, _ := strconv.Atoi(match[2])
		if precision >= 1 && precision <= 38 && scale <= precision {
			return row.Type{Kind: row.Decimal, Precision: uint8(precision), Scale: uint8(scale)}
		}
	}
	if strings.HasPrefix(text, "decimal") {
		v.fail(fmt.Sprintf("%q is not a decimal; write decimal(p,s), with p from 1 to 38 and s from 0 to p, and quote it inside {}", text))
	} else {
		v.fail(fmt.Sprintf("%q is not a type; choose from string, boolean, int, bigint, double, decimal(p,s), date, timestamp", text))
	}
	return row.Type{}
}
