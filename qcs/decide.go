package qcs

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sqlast"
)

// Decision holds two conditions on a cell, neither ever NULL. All is true only if all
// the cell's rows pass a filter, and None only if none does. Both may be false.
type Decision struct{ All, None *sqlast.Expr }

// Decide works out what a cell's keys, counts, minimums and maximums tell about a filter, which may be nil.
func (s Set) Decide(filter *sqlast.Expr) Decision {
	if filter == nil {
		return Decision{All: sqlast.True, None: sqlast.False}
	}
	return s.decide(filter, true)
}

// decide is about the rows for which e has the value want. NULL is neither value,
// so NOT cannot simply swap All and None.
func (s Set) decide(e *sqlast.Expr, want bool) Decision {
	if covered, ok := s.Cover(e); ok {
		if covered = sqlast.CastTo(covered, "BOOLEAN"); !want {
			covered = sqlast.Not(covered)
		}
		return Decision{All: surely(covered), None: sqlast.Not(surely(covered))}
	}
	switch {
	case e.Is(sqlast.Prefix, "NOT"):
		return s.decide(e.Args[0], !want)
	case e.Is(sqlast.Infix, "AND", "OR"):
		var all, none []*sqlast.Expr
		for _, arg := range e.Args {
			d := s.decide(arg, want)
			all, none = append(all, d.All), append(none, d.None)
		}
		if (e.Name == "AND") == want {
			return Decision{All: sqlast.Op("AND", all...), None: sqlast.Op("OR", none...)}
		}
		return Decision{All: sqlast.Op("OR", all...), None: sqlast.Op("AND", none...)}
	case e.Kind == sqlast.Postfix && e.Args[0].Kind == sqlast.Column:
		empty := sqlast.Op("=", stat(e.Args[0], row.StatCount), &sqlast.Expr{Kind: sqlast.Number, Name: "0"})
		if (e.Name == "IS NULL") == want {
			return Decision{All: empty, None: full(e.Args[0])}
		}
		return Decision{All: full(e.Args[0]), None: empty}
	}
	if column, operator, value, ok := s.comparison(e); ok {
		if !want {
			operator = negations[operator]
		}
		return decideRange(column, operator, value)
	}
	return Decision{All: sqlast.False, None: sqlast.False}
}

var (
	negations = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "<>", "<>": "="}
	mirrors   = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}
)

// comparison reads e as a column with a minimum and a maximum, set against a value that is fixed within a cell.
func (s Set) comparison(e *sqlast.Expr) (column *sqlast.Expr, operator string, value *sqlast.Expr, ok bool) {
	if e.Kind != sqlast.Infix || mirrors[e.Name] == "" {
		return nil, "", nil, false
	}
	for side, operator := range []string{e.Name, mirrors[e.Name]} {
		column := e.Args[side]
		i := s.schema.Index(column.Name)
		// Around a change of the clocks, local times do not map to instants in order.
		if column.Kind != sqlast.Column || i < 0 || !s.schema[i].Type.Keeps(row.StatMin) ||
			(s.zoned && s.schema[i].Type.Temporal() && !zoneless(e.Args[1-side])) {
			continue
		}
		if value, ok := s.Cover(e.Args[1-side]); ok {
			return column, operator, value, true
		}
	}
	return nil, "", nil, false
}

// zoneless reports whether a time column is compared with e as it is, and not as an instant.
func zoneless(e *sqlast.Expr) bool {
	return e.Kind == sqlast.String || e.Is(sqlast.Cast, "TIMESTAMP", "DATE")
}

func decideRange(column *sqlast.Expr, operator string, value *sqlast.Expr) Decision {
	low := func(operator string) *sqlast.Expr { return sqlast.Op(operator, stat(column, row.StatMin), value) }
	high := func(operator string) *sqlast.Expr { return sqlast.Op(operator, stat(column, row.StatMax), value) }
	every, some := sqlast.Op("AND", low(operator), high(operator)), sqlast.Op("OR", low(operator), high(operator))
	switch operator {
	case "=":
		some = sqlast.Op("AND", low("<="), high(">="))
	case "<>":
		every = sqlast.Op("OR", low(">"), high("<"))
	}
	return Decision{All: sqlast.Op("AND", full(column), surely(every)), None: sqlast.Not(surely(some))}
}

// full is true for a cell with no NULL in the column.
func full(column *sqlast.Expr) *sqlast.Expr {
	return sqlast.Op("=", stat(column, row.StatCount), sqlast.Col(RowsColumn))
}

func surely(e *sqlast.Expr) *sqlast.Expr { return sqlast.Fn("coalesce", e, sqlast.False) }
