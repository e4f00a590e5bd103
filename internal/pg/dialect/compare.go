package dialect

import "strings"

// comparable readies two values to be compared.
func (t *translator) comparable(left, right expr) (expr, expr) {
	left, right = t.beside(left, right.typ), t.beside(right, left.typ)
	return t.steadied(left, right), t.steadied(right, left)
}

// steadied drops the noise that could put a numeric on the wrong side of a value that it equals.
func (t *translator) steadied(e, other expr) expr {
	isZero := other.constant && !other.isNonZero()
	if !e.typ.is(numeric) || e.typ.drift == noValues || isZero || t.isDeclared(e) {
		return e
	}
	return fill(e.typ, "round($1, 11)", e)
}

// beside readies a value to be compared with one of a type.
func (t *translator) beside(e expr, typ Type) expr {
	// This spares the other side a cast, which would hide its column from the planner.
	if e.local != nil && typ.is(timestamp, date) && t.inUTC() {
		return *e.local
	}
	if e.typ.is(float4) && typ.isNumber() && !typ.is(float4) {
		return engineCast(e, typeOf(float8))
	}
	return t.coerce(e, typ)
}

func (t *translator) compare(left expr, operator string, right expr) expr {
	if left.typ.is(record) && right.typ.is(record) && len(left.items) == len(right.items) && left.items != nil {
		return t.compareRows(left.items, operator, right.items)
	}
	left, right = t.comparable(left, right)
	sql := left.within(sum) + " " + operator + " " + right.within(sum)
	return expr{sql: sql, typ: typeOf(boolean), level: compared}
}

// compareRows goes field by field, since the engine takes two NULL fields as equal.
func (t *translator) compareRows(left []expr, operator string, right []expr) expr {
	switch last := len(left) - 1; {
	case operator == "<>" || operator == "!=":
		return not(t.compareRows(left, "=", right))
	case operator == "=":
		parts := make([]expr, len(left))
		for i := range left {
			parts[i] = t.compare(left[i], "=", right[i])
		}
		return connect(conjoined, parts)
	case last == 0:
		return t.compare(left[0], operator, right[0])
	}
	tied := []expr{t.compare(left[0], "=", right[0]), t.compareRows(left[1:], operator, right[1:])}
	return t.bounded(connect(disjoined, []expr{t.compare(left[0], operator[:1], right[0]), connect(conjoined, tied)}))
}

// test reads IS NULL and its kin.
func (t *translator) test(e expr) expr {
	word := t.next().Value
	is := " IS "
	if word == "notnull" || (word == "is" && t.take("not")) {
		is = " IS NOT "
	}
	tail := "NULL"
	switch {
	case word != "is", t.take("null"), t.take("unknown"):
		if e.typ.is(record) && e.items != nil {
			var parts []expr
			for _, item := range e.items {
				parts = append(parts, expr{sql: item.within(atom) + is + tail, level: tested})
			}
			return connect(conjoined, parts)
		}
	case t.peek().isOneOf("true", "false"):
		tail = t.next().Value
	case t.take("distinct", "from"):
		var right expr
		e, right = t.comparable(e, t.operand(compared))
		tail = "DISTINCT FROM " + right.within(atom)
	default:
		t.unsupported("IS %s", strings.ToUpper(t.peek().Value))
	}
	return expr{sql: e.within(atom) + is + tail, typ: typeOf(boolean), level: tested}
}

// match reads BETWEEN, IN, LIKE and their kin.
func (t *translator) match(left expr) expr {
	negative := t.take("not")
	switch word := t.next().Value; word {
	case "between":
		return t.between(left, negative)
	case "in":
		return t.in(left, negative)
	case "overlaps":
		return t.overlaps(left, t.operand(operated))
	case "similar":
		t.expect("to")
		fallthrough
	default:
		return t.applied(left, matched, word, func(left, pattern expr) expr {
			var escape *expr
			if t.take("escape") {
				escape = new(t.operand(operated))
			}
			return t.like(left, word, negative, pattern, escape)
		})
	}
}

func negation(negative bool) string {
	if negative {
		return " NOT"
	}
	return ""
}

func (t *translator) between(e expr, negative bool) expr {
	symmetric := t.takeOneOf("symmetric", "asymmetric") == "symmetric"
	low := t.operand(operated)
	t.expect("and")
	high := t.operand(operated)
	e = t.steadied(t.beside(e, common(low.typ, high.typ)), high)
	low, high = t.beside(low, e.typ), t.beside(high, e.typ)
	form := func(low, high expr) expr {
		sql := e.within(sum) + negation(negative) + " BETWEEN " + low.within(sum) + " AND " + high.within(sum)
		return expr{sql: sql, typ: typeOf(boolean), level: compared}
	}
	switch {
	case !symmetric:
		return form(low, high)
	case negative:
		return connect(conjoined, []expr{form(low, high), form(high, low)})
	}
	return connect(disjoined, []expr{form(low, high), form(high, low)})
}

func (t *translator) in(e expr, negative bool) expr {
	var set string
	switch {
	case t.seesSubquery():
		q := t.subquery(nested)
		e, set = t.coerce(e, q.first().typ), q.sql
	case t.take("("):
		items := t.list()
		t.expect(")")
		return t.inList(e, negative, items)
	default:
		set = t.operand(operated).within(atom) // DuckDB's, of a list or a string
	}
	return expr{sql: e.within(sum) + negation(negative) + " IN " + set, typ: typeOf(boolean), level: compared}
}

func (t *translator) inList(e expr, negative bool, items []expr) expr {
	if e.typ.is(record) {
		for i, item := range items {
			items[i] = t.compare(e, "=", item)
			t.boundedSize(i * len(e.sql))
		}
		if negative {
			return not(connect(disjoined, items))
		}
		return connect(disjoined, items)
	}
	e = t.steadied(t.coerce(e, items[0].typ), expr{})
	for i, item := range items {
		items[i] = t.beside(item, e.typ)
	}
	sql := e.within(sum) + negation(negative) + " IN (" + join(items) + ")"
	return expr{sql: sql, typ: typeOf(boolean), level: compared}
}

// applied reads an operator's right side, which may be ANY or ALL of an array or a query.
func (t *translator) applied(left expr, l level, operator string, apply func(left, right expr) expr) expr {
	if !t.peek().isOneOf("any", "some", "all") || !t.token(t.at+1).Is("(") {
		return apply(left, t.operand(l-1))
	}
	quantifier, connective := "ANY", disjoined
	if t.next().Is("all") {
		quantifier, connective = "ALL", conjoined
	}
	var set expr
	if t.seesSubquery() {
		set = expr{sql: t.subquery(nested).sql}
	} else {
		t.expect("(")
		set = t.coerce(t.expression(), left.typ.arrayOf())
		t.expect(")")
		set.sql = "(" + set.sql + ")"
	}
	unequal := operator == "<>" || operator == "!="
	switch {
	case len(set.items) > 0 && ((operator == "=" && quantifier == "ANY") || (unequal && quantifier == "ALL")):
		return t.inList(left, unequal, set.items)
	case len(set.items) > 0:
		parts, size := make([]expr, len(set.items)), 0
		for i, item := range set.items {
			parts[i] = apply(left, item)
			size += len(parts[i].sql)
			t.boundedSize(size)
		}
		return connect(connective, parts)
	case levels[operator] != compared:
		t.unsupported("%s %s of anything but an array that is written out", strings.ToUpper(operator), quantifier)
	case set.typ.array:
		// The engine takes a NULL array for an empty one.
		left = t.coerce(left, set.typ.element())
		form := "CASE WHEN $2 IS NOT NULL THEN $1 " + operator + " " + quantifier + " $2 END"
		return fill(typeOf(boolean), form, left, set)
	}
	sql := left.within(sum) + " " + operator + " " + quantifier + " " + set.sql
	return expr{sql: sql, typ: typeOf(boolean), level: compared}
}

func (t *translator) overlaps(left, right expr) expr {
	if len(left.items) != 2 || len(right.items) != 2 {
		t.unexpected()
	}
	var ends []expr
	for _, period := range []expr{left, right} {
		from, to := period.items[0], period.items[1]
		if to.typ.is(interval) {
			to = t.binary(from, "+", to)
		}
		ends = append(ends, from, to)
	}
	t.unify(ends)
	const form = `CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL OR $4 IS NULL
		THEN error('stratad does not support OVERLAPS of a period with a NULL end')
		ELSE least($1, $2) = least($3, $4)
		OR (least($1, $2) < greatest($3, $4) AND least($3, $4) < greatest($1, $2)) END`
	return named(fill(typeOf(boolean), form, ends...), "overlaps")
}
