package dialect

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// expr is a translated expression.
type expr struct {
	sql string
	typ Type
	// level is how loosely the outermost operator of sql binds.
	level level
	// name is PostgreSQL's for a column that holds it. A weak one, such as a type's, yields to a cast's.
	name string
	weak bool
	// value is the text of a constant.
	constant bool
	value    string
	// items holds the elements of an array or a row that is written out.
	items []expr
	// column is set where it is a column and no more.
	column *column
	// local is a timestamptz as the timestamp or date from which it was made, in the session's zone.
	local *expr
	// rows is a call that returns a set, as it is written in FROM.
	rows string
	// aggregated is true of an operand that holds an aggregate.
	aggregated bool
	// avoidsZero is true of nullif(x, 0).
	avoidsZero bool
	// label is the name of an argument that has one. Its value is the one item.
	label string
	// foreign is true of a call that is passed to the engine as it is.
	foreign bool
}

// level is PostgreSQL's precedence.
type level uint8

const (
	atom level = iota
	signed
	zoned
	raised
	product
	sum
	operated
	matched
	compared
	tested
	negated
	conjoined
	disjoined
)

// within returns the text as an operand of an operator that binds so tightly.
func (e expr) within(l level) string {
	if e.level > l {
		return "(" + e.sql + ")"
	}
	return e.sql
}

func (e expr) isNull() bool   { return e.sql == "NULL" }
func (e expr) isString() bool { return e.constant && e.typ.is(untyped, text) }

func stringLiteral(value string) expr {
	return expr{sql: ast.Text(value), typ: typeOf(untyped), constant: true, value: value}
}

func textLiteral(value string) expr {
	e := stringLiteral(value)
	e.typ = typeOf(text)
	return e
}

func call(typ Type, name string, args ...expr) expr {
	return expr{sql: name + "(" + join(args) + ")", typ: typ}
}

func infix(typ Type, l level, left expr, operator string, right expr) expr {
	return expr{sql: left.within(l) + " " + operator + " " + right.within(l-1), typ: typ, level: l}
}

// fill puts the arguments in place of $1 to $9 in a form, which must be one call, a CASE, or in brackets.
func fill(typ Type, form string, args ...expr) expr {
	var sql strings.Builder
	for i := 0; i < len(form); i++ {
		if form[i] != '$' || i+1 == len(form) || form[i+1] < '1' || form[i+1] > '9' {
			sql.WriteByte(form[i])
			continue
		}
		arg := args[form[i+1]-'1']
		opens := strings.HasSuffix(form[:i], "(") || strings.HasSuffix(form[:i], ", ")
		closes := strings.HasPrefix(form[i+2:], ")") || strings.HasPrefix(form[i+2:], ",")
		if opens && closes {
			sql.WriteString(arg.sql)
		} else {
			sql.WriteString(arg.within(atom))
		}
		i++
	}
	return expr{sql: sql.String(), typ: typ}
}

func join(items []expr) string {
	var sql strings.Builder
	for i, e := range items {
		if i > 0 {
			sql.WriteByte(',')
		}
		sql.WriteString(e.sql)
	}
	return sql.String()
}

// connect joins conditions with AND or OR.
func connect(l level, parts []expr) expr {
	if len(parts) == 1 {
		return parts[0]
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.within(l)
	}
	word := " AND "
	if l == disjoined {
		word = " OR "
	}
	return expr{sql: strings.Join(texts, word), typ: typeOf(boolean), level: l}
}

func not(e expr) expr {
	return expr{sql: "NOT " + e.within(atom), typ: typeOf(boolean), level: negated}
}
