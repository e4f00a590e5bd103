package ast

import (
	"regexp"
	"slices"
	"strings"
)

var plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// reserved lists the keywords that cannot name a column unless they are quoted.
var reserved = strings.Fields(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check
	collate collation column concurrently constraint create cross default deferrable desc describe distinct do else end except false fetch
	for foreign freeze from full glob group having ilike in initially inner intersect into is isnull join lambda lateral leading left like
	limit natural not notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify
	references returning right select semi show similar some summarize symmetric table tablesample then to trailing true union unique
	unpack unpivot using variadic verbose when where window with`)

// Name returns a name as a person would write it in SQL: quoted only if it must be.
func Name(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return Ident(name)
}

// Plain returns SQL for e that people can also read.
func (e *Expr) Plain() string {
	var b strings.Builder
	e.write(&b, Name)
	return b.String()
}
