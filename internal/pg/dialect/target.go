package dialect

import (
	"fmt"
	"strconv"

	"github.com/stratad/stratad/internal/sql/parse"
)

// target is a type as a cast writes it.
type target struct {
	Type
	// name is what a column that holds the cast is called.
	name string
	// modifiers holds the numbers in brackets, and fields the last unit of one such as INTERVAL DAY TO HOUR.
	modifiers []int
	fields    string
	// written is the text of a type that only DuckDB has.
	written string
}

func (to target) engine() string {
	switch {
	case to.written != "":
		return to.written
	case to.is(numeric) && to.modifiers != nil:
		return fmt.Sprintf("DECIMAL(%d,%d)", min(to.modifiers[0], maxDigits), to.scale)
	}
	return to.Type.engine()
}

// maxDigits is the most that the engine's DECIMAL holds.
const maxDigits = 38

// lacking holds PostgreSQL's types for which the engine has none that means the same.
var lacking = setOf(`money inet cidr macaddr bit varbit xml point line lseg box path polygon circle tsvector tsquery
	int4range int8range numrange tsrange tstzrange daterange timetz`)

func (t *translator) target() target {
	start := t.at
	t.take("pg_catalog", ".")
	if t.take("information_schema", ".") {
		return t.standardDomain()
	}
	quoted := t.peek().Kind == parse.QuotedName
	word := t.name()
	if t.take("varying") {
		word = "varchar"
	}
	t.take("precision")
	k, known := kinds[word]
	switch {
	case lacking[word]:
		t.unsupported("the type %s", word)
	case !known:
		for t.sees("(") || t.sees("[") {
			t.copyOne()
		}
		written := t.written(start, t.at)
		return target{Type: engineType(t.env.TypeOf("CAST(NULL AS " + written + ")")), name: word, written: written}
	}
	to := target{Type: typeOf(k), name: spellings[k].short}
	if k == interval {
		to.fields = t.intervalFields()
	}
	if t.take("(") {
		for more := true; more; more = t.take(",") {
			to.modifiers = append(to.modifiers, t.modifier())
		}
		t.expect(")")
	}
	if t.take("with", "time", "zone") {
		if k == clock {
			t.unsupported("the type time with time zone")
		}
		to.kind, to.name = timestamptz, "timestamptz"
	}
	t.take("without", "time", "zone")
	to.refine(word, quoted)
	for t.take("array") || t.sees("[") {
		if to.array = true; t.sees("[") {
			t.copyOne()
		}
	}
	return to
}

// standardDomain reads one of the types of information_schema.
func (t *translator) standardDomain() target {
	name := t.name()
	if name == "cardinal_number" {
		return target{Type: typeOf(int4), name: name}
	}
	return target{Type: typeOf(text), name: name}
}

// refine applies what a type's name and modifiers say beyond its kind.
func (to *target) refine(word string, quoted bool) {
	switch {
	case word == "float" && (to.modifiers == nil || to.modifiers[0] > 24):
		to.Type, to.name = typeOf(float8), "float8"
	case word == "char" && quoted:
		to.name, to.modifiers = word, []int{1}
	case word == "char" || word == "character":
		if to.modifiers == nil {
			to.modifiers = []int{1}
		}
		to.name, to.width = "bpchar", to.modifiers[0]
	case word == "varchar", word == "name", word == "oid", word == "jsonb", word == "bpchar":
		to.name = word
	case to.kind == numeric && len(to.modifiers) > 1:
		to.scale = to.modifiers[1]
	}
}

func (t *translator) modifier() int {
	n, err := strconv.Atoi(t.peek().Value)
	if err != nil || t.peek().Kind != parse.NumberToken {
		t.unexpected()
	}
	t.at++
	return n
}
