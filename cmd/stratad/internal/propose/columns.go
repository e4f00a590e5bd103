package propose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

// layout says how a table's rows lie in its messages.
type layout struct {
	RowsPath  []string
	Debezium  bool
	Columns   []column
	Key       []string
	KeyFormat string
	// items is true if the rows are those of an array.
	items bool
}

// column is a line under `columns`.
type column struct {
	Name string
	Path []string
	From config.Origin
	reading
}

// layout leaves out the envelopes of Kafka Connect and Debezium, and gives the way through them.
func (d *draft) layout() (l layout, err error) {
	rows, way := &d.root, []string(nil)
	for _, envelope := range [][2]string{{"payload", "schema"}, {"after", "op"}} {
		inner := rows.child(envelope[0])
		if inner != nil && inner.children != nil && inner.values == nil && rows.child(envelope[1]) != nil {
			rows, way, l.Debezium = inner, append(way, inner.name), envelope[0] == "after"
		}
	}
	if d.fields > maxColumns {
		d.warn("the messages have over %d fields, and the rest are left out", maxColumns)
	}
	array, err := d.chooseArray(rows, way, l.Debezium)
	if err != nil {
		return l, err
	}
	for _, name := range array {
		l.items = l.items || rows.child(name).items != nil
		parents := slices.DeleteFunc(rows.leaves(nil), func(f leaf) bool { return strings.EqualFold(f.path[0], name) })
		if err := d.addColumns(&l, parents, way, config.FromMessage); err != nil {
			return l, err
		}
		rows, way = rows.child(name), append(way, name)
		rows = cmp.Or(rows.items, rows)
	}
	leaves := rows.leaves(nil)
	if leaves == nil && rows.values != nil {
		leaves = []leaf{{rows, []string{"$"}}}
	}
	if rows.child("__op") != nil || rows.child("__deleted") != nil {
		d.flattened = true
		leaves = slices.DeleteFunc(leaves, func(f leaf) bool { return f.name == "__op" || f.name == "__deleted" })
	}
	if err := d.addColumns(&l, leaves, way, config.FromRow); err != nil {
		return l, err
	}
	if !l.Debezium {
		l.RowsPath = way
	}
	l.Columns = l.Columns[:min(len(l.Columns), maxColumns)]
	return l, nil
}

// chooseArray returns the way on to an array whose items are to be the rows, or nil.
// One is proposed only if it is the only one and no message would be left without a row.
func (d *draft) chooseArray(rows *node, way []string, debezium bool) ([]string, error) {
	if d.Rows != "" {
		return d.givenArray(rows, way, debezium)
	}
	arrays := slices.DeleteFunc(rows.leaves(nil), func(f leaf) bool { return f.lists == 0 || f.items.children == nil })
	if len(arrays) == 0 || debezium || d.replaces() {
		return nil, nil
	}
	name := strings.Join(slices.Concat(way, arrays[0].path), ".")
	if len(arrays) > 1 || arrays[0].lists < rows.objects {
		d.warn("%s is kept as JSON text; for a row for each of its items, give --rows-path %[1]s", name)
		return nil, nil
	}
	d.warn("each item of %s is a row, so a column that is `from: message` counts once for each; "+
		"for a row for each message, give --rows-path .", name)
	return arrays[0].path, nil
}

func (d *draft) givenArray(rows *node, way []string, debezium bool) ([]string, error) {
	names := strings.FieldsFunc(d.Rows, func(r rune) bool { return r == '.' })
	if len(names) >= len(way) && slices.EqualFunc(names[:len(way)], way, strings.EqualFold) {
		names = names[len(way):]
	}
	if debezium && len(names) > 0 {
		return nil, fmt.Errorf("--rows-path: %s holds Debezium's events, each of which is one row", d.source)
	}
	for _, name := range names {
		if rows = rows.child(name); rows == nil || (rows.items == nil && rows.children == nil) {
			return nil, fmt.Errorf("--rows-path: no message has an array or an object called %s", name)
		}
		rows = cmp.Or(rows.items, rows)
	}
	return names, nil
}

// addColumns takes fields of the object at the end of a way.
func (d *draft) addColumns(l *layout, leaves []leaf, way []string, from config.Origin) (err error) {
	paths, types := make([][]string, len(leaves)), make([]row.Type, len(leaves))
	for i, f := range leaves {
		paths[i] = slices.Concat(way, f.path)
	}
	if d.fileTypes != nil && len(leaves) > 0 && !leaves[0].inItem {
		if types, err = d.fileTypes(paths); err != nil {
			return err
		}
	}
	for i, f := range leaves {
		name := strings.Join(f.path, "_")
		switch taken := l.column(name) != nil; {
		case name == "$":
			name = f.name
		case taken && len(way) > 0:
			name = way[len(way)-1] + "_" + name
		}
		c := column{Name: l.freeName(name), Path: f.path, From: from}
		if from == config.FromMessage {
			c.Path = paths[i]
		}
		if c.Type = typeName(types[i]); types[i].Kind == row.Invalid {
			c.reading = d.readingOf(f.node, c.Name, d.declaredAt(paths[i]), l.Debezium || d.flattened)
		}
		l.Columns = append(l.Columns, c)
	}
	return nil
}

var dayName = regexp.MustCompile(`(?i:(^|[^a-z])(date|dob|birthday|birthdate)($|[^a-z])|_on$)|[a-z]Date$`)

// readingOf goes by what the schemas say, and by the values where that leaves it open.
func (d *draft) readingOf(n *node, name string, schemas []*decode.Declared, debezium bool) reading {
	declared, v := widest(schemas), n.values
	switch {
	case n.isVariableScale():
		return openDecimal(n.byName["scale"].values.greatest)
	case declared.Kind == row.Decimal && declared.Precision == 0 && v != nil && v.places > 0:
		return reading{Type: fmt.Sprintf("decimal(38,%d)", v.places)}
	case declared.Kind == row.Decimal && declared.Precision == 0:
		return openDecimal(cmp.Or(v, new(values)).mostPlaces)
	case declared.Kind != row.Invalid:
		return declaredReading(declared, v, name)
	case v == nil || n.children != nil:
		return reading{Type: "string"}
	}
	best := v.best(name, d.format, d.warn)
	switch {
	case !debezium || len(schemas) > 0:
	case best.Type == "bigint" && dayName.MatchString(name) && v.longest <= len("-19700") && v.greatest >= 1000:
		return reading{Type: "date", Unit: "d"}
	case best.Type == "string" && v.isBase64() && v.base64Padded && v.longest <= 24:
		d.warn("%s looks like a decimal in base64, and no schema gives its scale; if it is one, write "+
			`{type: "decimal(18,2)", encoding: base64} with the source column's scale`, name)
	}
	return best
}

// declaredReading lets the values show a time, or an amount, for which a schema has only a number or a string.
func declaredReading(declared row.Type, v *values, name string) reading {
	if v != nil && (declared.Kind == row.Int64 || declared.Kind == row.String) {
		best := v.best(name, "", func(string, ...any) {})
		isTime := best.Type == "timestamp" || best.Type == "date"
		isAmount := strings.HasPrefix(best.Type, "decimal") && v.places > 0
		if isAmount || (isTime && (best.Unit != "") == (declared.Kind == row.Int64)) {
			return best
		}
	}
	return reading{Type: typeName(declared)}
}

// openDecimal leaves room for more places than were seen.
func openDecimal(places int) reading {
	if places > 28 {
		return reading{Type: "double"}
	}
	return reading{Type: fmt.Sprintf("decimal(38,%d)", max(places, 9))}
}

// widest returns a type that holds what all versions of a schema declare, or zero.
func widest(schemas []*decode.Declared) (t row.Type) {
	for i, s := range schemas {
		switch other := s.Type; {
		case i == 0 || other == t:
			t = other
		case t.Kind == row.Decimal && other.Kind == row.Decimal:
			t.Precision, t.Scale = 38, max(t.Scale, other.Scale)
		case t.Numeric() && other.Numeric() && (t.Float() || other.Float()):
			t = row.Float64.Type()
		case t.Numeric() && other.Numeric():
			t = row.Type{Kind: row.Decimal, Precision: 38, Scale: max(t.Scale, other.Scale)}
		case t.Temporal() && other.Temporal():
			t = row.Timestamp.Type()
		default:
			return row.Type{}
		}
	}
	return t
}

// typeName spells a type as the YAML does.
func typeName(t row.Type) string {
	switch t.Kind {
	case row.Invalid, row.String:
		return "string"
	case row.Int32:
		return "int"
	}
	return strings.ToLower(t.String())
}

func (l *layout) column(name string) *column {
	if i := slices.IndexFunc(l.Columns, func(c column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return &l.Columns[i]
	}
	return nil
}

// freeName returns a name that a table may declare, and that none of the columns has.
func (l *layout) freeName(name string) string {
	name = strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")
	if name == "" || name[0] == '#' || row.Hidden.Index(name) >= 0 {
		name = "field" + strings.TrimLeft(name, "#")
	}
	for l.column(name) != nil {
		name += "_"
	}
	return name
}
