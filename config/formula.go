package config

import (
	"fmt"
	"slices"
	"strings"
)

// Formula returns SQL for a computed column's value.
func (c Column) Formula() string { return fmt.Sprintf("CAST(%s AS %s)", c.Expr, c.Type) }

// Attempt returns SQL for a struct whose field v is the Formula. The struct is NULL where that fails.
func (c Column) Attempt() string {
	// The CASE is always true: it stops DuckDB from lifting a shared subexpression out of the TRY.
	return fmt.Sprintf("(CASE WHEN _offset >= 0 THEN TRY(struct_pack(v := %s)) END)", c.Formula())
}

// Sound returns a condition that an Attempt gave what the column can hold.
func (c Column) Sound(attempt string) string {
	inRange := "true"
	if c.Type.Float() {
		inRange = fmt.Sprintf("isfinite((%s).v)", attempt)
	} else if c.Type.Temporal() {
		inRange = fmt.Sprintf("(%s).v BETWEEN '0001-01-01' AND '9999-12-31 23:59:59.999999'", attempt)
	}
	return fmt.Sprintf("(%s IS NOT NULL AND coalesce(%s, true))", attempt, inRange)
}

// ReadColumns returns those that are not computed.
func (t Table) ReadColumns() []Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Expr != "" })
}

// Formulas returns those of the computed columns, by their names in lower case.
func (t Table) Formulas() map[string]string {
	formulas := map[string]string{}
	for _, c := range t.Columns {
		if c.Expr != "" {
			formulas[strings.ToLower(c.Name)] = c.Formula()
		}
	}
	return formulas
}
