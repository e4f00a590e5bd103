package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
	"go.yaml.in/yaml/v3"
)

// Column defines a column and how to find it in a message.
type Column struct {
	Name string
	Type row.Type
	// Path leads through nested objects, and arrays by position, to the value. It is just the name unless set.
	Path []string
	From Origin
	// Unit is what a time that comes as a number counts since 1970: d, s, ms, us or ns.
	Unit string
	// Layout is for time.Parse, where times are not written in the ISO way.
	Layout string
	// Strptime is that layout as it was written.
	Strptime string
	// Base64 is true for a decimal that comes as Kafka Connect writes it: its unscaled bytes.
	Base64 bool
	// RenamedFrom has the names under which the column may still be stored.
	RenamedFrom []string
	// Expr is SQL over ExprInputs, for a column that is computed and not read. Such a column has no Path.
	Expr string
}

// Origin is where a column's path starts.
type Origin string

// A path starts at the row, at the message that holds the rows, or at the message's key.
const (
	FromRow     Origin = ""
	FromMessage Origin = "message"
	FromKey     Origin = "key"
)

// InValue reports whether the column is read from a message's value.
func (c Column) InValue() bool { return c.Path != nil && c.From != FromKey }

const maxColumns = 1000

func readColumns(v value) []Column {
	entries := v.pairs()
	if v.present() && v.node.Kind == yaml.MappingNode && (len(entries) == 0 || len(entries) > maxColumns) {
		v.fail(fmt.Sprintf("give from 1 to %d columns, each as `name: type`", maxColumns))
		return nil
	}
	var columns []Column
	var exprs, read []value
	for _, entry := range entries {
		switch name := entry.key; {
		case reserved(name):
			entry.fail("this name is reserved; choose another, and give the field's own as `path`")
		case slices.ContainsFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }):
			entry.fail("another column has this name in another letter case; SQL cannot tell them apart, so rename one")
		default:
			column, expr := readColumn(entry)
			columns, exprs, read = append(columns, column), append(exprs, expr), append(read, entry)
		}
	}
	checkFormerNames(columns, read)
	inputs := Table{Columns: columns}.ExprInputs()
	if slices.ContainsFunc(inputs, func(f row.Field) bool { return f.Type.Kind == row.Invalid }) {
		return columns
	}
	for i, expr := range exprs {
		if expr.present() {
			expr.compute(&columns[i], inputs)
		}
	}
	if columns != nil && !slices.ContainsFunc(columns, func(c Column) bool { return c.Path != nil }) {
		v.fail("every column has an expr; give at least one that is read from the message")
	}
	return columns
}

func reserved(name string) bool {
	return row.Hidden.Index(name) >= 0 || name == "" || name[0] == '#' || strings.ContainsFunc(name, unicode.IsControl)
}

// readColumn leaves the expr, if there is one, for when all the columns are known.
func readColumn(v value) (c Column, expr value) {
	c = Column{Name: v.key, Path: []string{v.key}}
	if !v.present() || v.node.Kind != yaml.MappingNode {
		c.Type = v.columnType()
		return c, value{}
	}
	s := v.section()
	c.RenamedFrom = s.get("renamed_from").formerNames()
	typ, path, unit, layout, encoding, expr := s.get("type"), s.get("path"), s.get("unit"), s.get("layout"), s.get("encoding"), s.get("expr")
	from := s.get("from")
	if typ.present() || !expr.present() {
		c.Type = typ.columnType()
	}
	if expr.present() {
		if c.Path = nil; path.present() || from.present() || unit.present() || layout.present() || encoding.present() {
			expr.fail("a computed column is not read from the message; remove its path, from, unit, layout and encoding")
		}
		return c, expr
	}
	if path.present() {
		c.Path = path.fieldPath()
	}
	if origin := from.choice("row", "row", string(FromMessage), string(FromKey)); origin != "row" {
		c.From = Origin(origin)
	}
	if unit.present() {
		if c.Unit = unit.choice("ms", "d", "s", "ms", "us", "ns"); !c.Type.Temporal() {
			unit.fail("only a timestamp or a date has a unit; remove it or change the type")
		}
	}
	if layout.present() {
		var err error
		c.Strptime = layout.text("")
		if c.Layout, err = TimeLayout(c.Strptime); err != nil {
			layout.fail(err.Error())
		} else if !c.Type.Temporal() || unit.present() {
			layout.fail("only a timestamp or a date with no unit has a layout")
		}
	}
	if c.Base64 = encoding.choice("text", "text", "base64") == "base64"; c.Base64 && c.Type.Kind != row.Decimal {
		encoding.fail("only a decimal can come as base64; remove it or change the type")
	}
	return c, value{}
}

var bracketedPosition = regexp.MustCompile(`\[(\d+)\]`)

// fieldPath reads a.0.b, a[0].b, or the list [a, 0, b], which lets a name hold a dot.
func (v value) fieldPath() (path []string) {
	switch {
	case !v.present():
		return nil
	case v.node.Kind == yaml.ScalarNode:
		dotted := bracketedPosition.ReplaceAllString(v.text(""), ".$1")
		path = strings.Split(strings.TrimPrefix(dotted, "$."), ".")
	default:
		for _, item := range v.list() {
			path = append(path, item.text(""))
		}
	}
	if len(path) == 0 || slices.Contains(path, "") {
		v.fail("write the names that lead to the field with dots between, such as payload.after.id")
	}
	return path
}

// ExprInputs returns what a computed column can name: the columns that are read from
// the message, and then the hidden ones that a row has once it is decoded.
func (t Table) ExprInputs() (inputs row.Schema) {
	for _, c := range t.Columns {
		if c.Path != nil {
			inputs = append(inputs, row.Field{Name: c.Name, Type: c.Type})
		}
	}
	return inputs.Ingested()
}

// compute checks a column's expression, and takes the type from it unless one is declared.
func (v value) compute(c *Column, inputs row.Schema) {
	e, err := parse.OverRow(v.ctx, v.db, inputs, v.text(""))
	switch declarable := slices.Contains(slices.Collect(maps.Values(columnKinds)), e.Type.Kind) || e.Type.Kind == row.Decimal; {
	case err != nil:
		v.fail(err.Error())
	case c.Type.Kind != row.Invalid:
	case declarable && !e.AsText:
		c.Type = e.Type
	default:
		v.fail("no column has the type that this gives; say which to store, as in {type: bigint, expr: ...}")
	}
	c.Expr = e.SQL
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
