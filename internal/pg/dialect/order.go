package dialect

import (
	"slices"
	"strconv"
	"strings"
)

// outputOrExpr reads a key of ORDER BY or DISTINCT ON, in which a bare name is an output before it is a column.
func (t *translator) outputOrExpr(outputs columns) expr {
	if t.take("all") {
		return expr{sql: "ALL"}
	}
	start := t.at
	e := t.expression()
	if t.at != start+1 || !t.token(start).IsName() {
		return e
	}
	name := t.token(start).Value
	i := slices.IndexFunc(outputs.list, func(c column) bool { return c.name == name })
	_, similar := outputs.named(name)
	switch {
	case i >= 0 && !outputs.open:
		return expr{sql: strconv.Itoa(i + 1)}
	case i < 0 && similar && e.column != nil:
		e.sql = e.column.qualified()
	}
	return e
}

// sortKeys reads what follows ORDER BY. In PostgreSQL, NULL is the greatest value.
func (t *translator) sortKeys(key func() expr) string {
	var keys []string
	for more := true; more; more = t.take(",") {
		sql := key().sql
		descending := t.takeOneOf("asc", "desc") == "desc" || t.take("using", ">")
		t.take("using", "<")
		if descending {
			sql += " DESC"
		}
		if t.take("nulls", "first") || (!t.take("nulls", "last") && descending) {
			sql += " NULLS FIRST"
		}
		keys = append(keys, sql)
	}
	return strings.Join(keys, ", ")
}

// limits reads LIMIT, OFFSET and FETCH, and ClickHouse's LIMIT BY.
func (t *translator) limits() string {
	var limitBy, limit, offset string
	for {
		switch {
		case t.take("limit", "all"):
		case t.take("limit"):
			limit = " LIMIT " + t.rowCount()
			if t.take(",") {
				limit += ", " + t.rowCount()
			}
		case t.take("offset"):
			offset = " OFFSET " + t.rowCount()
			t.takeOneOf("row", "rows")
		case limit != "" && t.take("by"):
			limitBy, limit, offset = limit+offset+" BY "+join(t.list()), "", ""
		case t.take("fetch", "first"), t.take("fetch", "next"):
			limit = " LIMIT 1"
			if t.takeOneOf("row", "rows") == "" {
				limit = " LIMIT " + t.rowCount()
				t.takeOneOf("row", "rows")
			}
			if !t.take("only") {
				t.unsupported("FETCH ... WITH TIES; filter on rank() instead")
			}
		case t.take("for", "read", "only"):
		case t.sees("for"):
			t.unsupported("FOR UPDATE and FOR SHARE, since queries are read-only")
		default:
			return limitBy + limit + offset
		}
	}
}

func (t *translator) rowCount() string {
	if t.token(t.at+1).isOneOf("%", "percent") {
		return t.copyUntil(t.at + 2)
	}
	return t.coerce(t.expression(), typeOf(bigint)).sql
}
