package dialect

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/stratad/stratad/internal/sql/parse"
)

//go:embed functions.txt
var functionsText string

// signature is a line of functions.txt, which describes its own format.
type signature struct {
	parameters   []string
	result, form string
	aggregate    bool
}

var (
	signatureLine = regexp.MustCompile(`(?m)^(aggregate )?([\w|]+)\((.*?)\) ([^=\n]+?)(?: = (.*(?:\n\t.*)*))?$`)
	plainName     = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

var signatures = sync.OnceValue(func() map[string][]signature {
	byName := map[string][]signature{}
	for _, line := range signatureLine.FindAllStringSubmatch(functionsText, -1) {
		s := signature{aggregate: line[1] != "", result: line[4], form: strings.ReplaceAll(line[5], "\n\t", " ")}
		s.parameters = strings.Fields(strings.ReplaceAll(line[3], ",", " "))
		for name := range strings.SplitSeq(line[2], "|") {
			byName[name] = append(byName[name], s)
		}
	}
	return byName
})

func integer(n int) expr { return number(strconv.Itoa(n)) }

// builtIn calls one of PostgreSQL's functions.
func (t *translator) builtIn(name string, args ...expr) expr {
	return t.invoke(invocation{name: name, args: args})
}

func (t *translator) invoke(c invocation) expr {
	if e, ok := t.special(c); ok {
		return e
	}
	for _, s := range signatures()[c.name] {
		// A value of unknown type is left to the engine's function of the same name, if it has one.
		if s.accepts(c.args, parse.ClassOf(c.name) == 0) {
			return t.apply(s, c)
		}
	}
	return t.foreignCall(c)
}

func (s signature) accepts(args []expr, orUnknown bool) bool {
	if len(args) != len(s.parameters) {
		return false
	}
	for i, parameter := range s.parameters {
		typ := args[i].typ
		var ok bool
		switch parameter {
		case "any":
			ok = true
		case "array":
			ok = typ.array
		case "int":
			ok = typ.isInteger()
		case "number", "float8":
			ok = typ.isNumber()
		case "timestamp":
			ok = typ.is(date, timestamp)
		case "timestamptz":
			ok = typ.isMoment()
		default:
			ok = typ.is(kinds[parameter])
		}
		if !ok && !typ.is(untyped) && (!orUnknown || !typ.is(other)) {
			return false
		}
	}
	return true
}

func (t *translator) apply(s signature, c invocation) expr {
	for i, parameter := range s.parameters {
		c.args[i] = t.passed(c.args[i], parameter)
	}
	if s.aggregate && !strings.Contains(c.after, " OVER ") {
		t.aggregates++
	}
	result, isSet := strings.CutPrefix(s.result, "setof ")
	e := expr{sql: c.sql(), typ: resultType(result, c.args)}
	switch {
	case strings.HasPrefix(s.form, "refused"):
		t.unsupported("the function %s", c.name)
	case s.form != "":
		// $8 and $9 stand for all that is within the brackets, and all that follows them.
		args := make([]expr, 9)
		copy(args, c.args)
		args[7], args[8] = expr{sql: c.before + join(c.args) + c.inside}, expr{sql: c.after}
		e = fill(e.typ, strings.NewReplacer("$*", "$8", "$>", "$9").Replace(s.form), args...)
	}
	if isSet {
		return setOfElements(e)
	}
	return e
}

// setOfElements gives a row for each element of a list, whose type is given as that of an element.
func setOfElements(list expr) expr {
	rows := "unnest(" + list.sql + ")"
	return expr{sql: rows, rows: rows, typ: list.typ}
}

// passed converts an argument to its parameter's type, where the engine would not.
func (t *translator) passed(e expr, parameter string) expr {
	switch parameter {
	case "any":
		return e
	case "array":
		return t.coerce(e, typeOf(text).arrayOf())
	case "number":
		return t.coerce(e, typeOf(numeric))
	case "int":
		if e.typ.is(bigint) {
			return engineCast(e, e.typ) // it may be held as a HUGEINT
		}
	case "timestamp", "timestamptz":
		return t.cast(e, target{Type: typeOf(kinds[parameter])})
	}
	return t.coerce(e, typeOf(kinds[parameter]))
}

func resultType(result string, args []expr) Type {
	if element, isArray := strings.CutSuffix(result, "[]"); isArray {
		return resultType(element, args).arrayOf()
	}
	switch result {
	case "quotient":
		return quotient
	case "element":
		return args[0].typ.element()
	case "first":
		if args[0].typ.is(untyped) {
			return typeOf(text)
		}
		return args[0].typ
	}
	return typeOf(kinds[result])
}
