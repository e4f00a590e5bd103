package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// scope resolves the names in one SELECT. Where DuckDB's rules leave any doubt, it gives up.
type scope struct {
	*planner
	input *relation
	items []column
	// aliases are the items that the query has named itself.
	aliases []column
	// grouping is true in the HAVING and ORDER BY of an aggregation, whose groups are keys.
	grouping bool
	keys     []*ast.Expr
}

func (sc *scope) bindItems(items []ast.Item) {
	for _, item := range items {
		if item.Expr.Kind == ast.Star {
			sc.items = append(sc.items, sc.input.columns...)
			continue
		}
		c := column{name: item.Alias, expr: sc.bind(item.Expr)}
		if item.Alias != "" {
			sc.aliases = append(sc.aliases, c)
		} else if item.Expr.Kind == ast.Column {
			c.name = item.Expr.Name
		}
		sc.items = append(sc.items, c)
	}
}

func (sc *scope) alias(name string) *ast.Expr { return sc.lookUp(sc.aliases, name) }

func (sc *scope) lookUp(columns []column, name string) (found *ast.Expr) {
	for _, c := range columns {
		if strings.EqualFold(c.name, name) {
			if found != nil && !found.Equal(c.expr) {
				sc.unknown("two columns named " + name)
			}
			found = c.expr
		}
	}
	return found
}

var clockFunctions = map[string]string{
	"now": "current_timestamp", "get_current_timestamp": "current_timestamp", "transaction_timestamp": "current_timestamp",
	"today": "current_date", "current_date": "current_date",
}

// bind returns e in terms of the input's own expressions.
func (sc *scope) bind(e *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		switch {
		case sc.failure != "":
			return ast.Null
		case part.Kind == ast.Unknown:
			sc.unknown(part.Name)
		case part.Kind == ast.Star:
			sc.unknown("a * inside an expression")
		case part.Kind == ast.Column:
			return sc.spend(sc.resolve(part))
		case part.Is(ast.Call, "coalesce"):
			return sc.plainTime(part)
		case part.Kind != ast.Call || part.Is(ast.Call, "try"):
		case clockFunctions[part.Name] != "" && len(part.Args) == 0:
			return sc.clock(clockFunctions[part.Name])
		case isAggregate(part) && sc.grouping:
			inner := *sc
			inner.grouping = false
			return inner.bind(part)
		case isAggregate(part):
			return sc.aggregate(part)
		case parse.ClassOf(part.Name) != ast.Scalar:
			sc.unknown(part.Name + "(), which does not depend on the row alone")
		}
		return nil
	})
}

var (
	plainDate      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	plainTimestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T][\d:.]+$`)
)

// plainTime returns a retyped literal as it was written, where its type makes no difference. Totals and rollups can then use it.
func (sc *scope) plainTime(e *ast.Expr) *ast.Expr {
	literal, beside, ok := e.Retyped()
	if !ok || plainDate.MatchString(literal.Name) {
		return literal
	}
	if beside = sc.bind(beside); beside.Kind == ast.Column && plainTimestamp.MatchString(literal.Name) {
		if i := sc.schema.Index(beside.Name); i >= 0 && sc.schema[i].Type.Kind == row.Timestamp {
			return literal
		}
	}
	return nil
}

// aggregate binds a call, and gives one spelling to those that mean the same.
func (sc *scope) aggregate(call *ast.Expr) *ast.Expr {
	out := *call
	out.Args, out.Filter = nil, sc.bind(call.Filter)
	for _, arg := range call.Args {
		out.Args = append(out.Args, sc.bind(arg))
	}
	switch {
	case out.Name == "unnest":
		sc.unknown("unnest")
	case out.Name == "count" && !out.Distinct && (out.Args == nil || out.Args[0].Kind == ast.Number):
		out.Name, out.Args = "count_star", nil
	case out.Name == "count_if" && len(out.Args) == 1:
		out.Name, out.Args = "sum", []*ast.Expr{ast.CastTo(ast.CastTo(out.Args[0], "BOOLEAN"), "INTEGER")}
	}
	return &out
}

func (sc *scope) resolve(ref *ast.Expr) *ast.Expr {
	input := sc.lookUp(sc.input.columns, ref.Name)
	if ref.Qualifier != "" {
		if input == nil || !strings.EqualFold(ref.Qualifier, sc.input.name) {
			sc.unknown(ref.Qualifier + "." + ref.Name + ", which is not a declared column")
		}
		return input
	}
	switch alias := sc.alias(ref.Name); {
	case input != nil && alias != nil && sc.grouping && !input.Equal(alias):
		// HAVING and ORDER BY can mean the column only if the groups use it.
		if slices.ContainsFunc(sc.keys, func(key *ast.Expr) bool { return key.Find(input.Equal) != nil }) {
			sc.unknown(ref.Name + " as the name of both a column and an alias")
		}
		return alias
	case input != nil:
		return input
	case row.Hidden.Index(ref.Name) >= 0:
	case alias != nil:
		return alias
	case ast.ClockKeywords[strings.ToLower(ref.Name)] != "":
		return sc.clock(strings.ToLower(ref.Name))
	}
	sc.fail("it names " + ref.Name + ", which samples do not keep")
	return nil
}

func (sc *scope) clock(keyword string) *ast.Expr {
	instant := &ast.Expr{Kind: ast.String, Name: sc.now.UTC().Format("2006-01-02 15:04:05.999999+00")}
	return ast.CastTo(ast.CastTo(instant, "TIMESTAMP WITH TIME ZONE"), ast.ClockKeywords[keyword])
}

// spend charges the size of an expression that takes the place of a name.
func (sc *scope) spend(e *ast.Expr) *ast.Expr {
	if e.Find(func(*ast.Expr) bool { sc.allowance--; return sc.allowance < 0 }) != nil {
		sc.fail("it is too large to plan")
	}
	if sc.failure != "" {
		return ast.Null
	}
	return e
}
