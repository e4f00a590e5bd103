package qcs

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Decision holds two conditions on a cell, neither ever NULL. All is true only if all
// the cell's rows pass a filter, and None only if none does. Both may be false.
type Decision struct{ All, None *ast.Expr }

// Decide works out what a cell's keys, counts, minimums and maximums tell about a filter, which may be nil.
func (s Set) Decide(filter *ast.Expr) Decision {
	if filter == nil {
		return Decision{All: ast.True, None: ast.False}
	}
	return s.decide(filter, true)
}

// decide is about the rows for which e has the value want. NULL is neither value,
// so NOT cannot simply swap All and None.
func (s Set) decide(e *ast.Expr, want bool) Decision {
	if covered, ok := s.Cover(e); ok {
		if covered = ast.CastTo(covered, "BOOLEAN"); !want {
			covered = ast.Not(covered)
		}
		return Decision{All: surely(covered), None: ast.Not(surely(covered))}
	}
	switch {
	case e.Is(ast.Prefix, "NOT"):
		return s.decide(e.Args[0], !want)
	case e.Is(ast.Infix, "AND", "OR"):
		var all, none []*ast.Expr
		for _, arg := range e.Args {
			d := s.decide(arg, want)
			all, none = append(all, d.All), append(none, d.None)
		}
		if (e.Name == "AND") == want {
			return Decision{All: ast.Op("AND", all...), None: ast.Op("OR", none...)}
		}
		return Decision{All: ast.Op("OR", all...), None: ast.Op("AND", none...)}
	case e.Kind == ast.Postfix && e.Args[0].Kind == ast.Column:
		empty := ast.Op("=", stat(e.Args[0], row.StatCount), &ast.Expr{Kind: ast.Number, Name: "0"})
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
	return Decision{All: ast.False, None: ast.False}
}

var (
	negations = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "<>", "<>": "="}
	mirrors   = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}
)

// comparison reads e as a column with a minimum and a maximum, set against a value that is fixed within a cell.
func (s Set) comparison(e *ast.Expr) (column *ast.Expr, operator string, value *ast.Expr, ok bool) {
	if e.Kind != ast.Infix || mirrors[e.Name] == "" {
		return nil, "", nil, false
	}
	for side, operator := range []string{e.Name, mirrors[e.Name]} {
		column := e.Args[side]
		i := s.schema.Index(column.Name)
		if column.Kind != ast.Column || i < 0 || !s.schema[i].Type.Keeps(row.StatMin) {
			continue
		}
		if value, ok := s.Cover(e.Args[1-side]); ok {
			return column, operator, value, true
		}
	}
	return nil, "", nil, false
}

func decideRange(column *ast.Expr, operator string, value *ast.Expr) Decision {
	low := func(operator string) *ast.Expr { return ast.Op(operator, stat(column, row.StatMin), value) }
	high := func(operator string) *ast.Expr { return ast.Op(operator, stat(column, row.StatMax), value) }
	every, some := ast.Op("AND", low(operator), high(operator)), ast.Op("OR", low(operator), high(operator))
	switch operator {
	case "=":
		some = ast.Op("AND", low("<="), high(">="))
	case "<>":
		every = ast.Op("OR", low(">"), high("<"))
	}
	return Decision{All: ast.Op("AND", full(column), surely(every)), None: ast.Not(surely(some))}
}

// full is true for a cell with no NULL in the column.
func full(column *ast.Expr) *ast.Expr {
	return ast.Op("=", stat(column, row.StatCount), ast.Col(RowsColumn))
}

func surely(e *ast.Expr) *ast.Expr { return ast.Fn("coalesce", e, ast.False) }
