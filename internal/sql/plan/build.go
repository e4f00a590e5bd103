package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Tables returns the columns of the table at a path, or false if it is not one that can be sampled.
type Tables func(path []string) (row.Schema, bool)

// Build plans a query that the engine has already bound without error. Its error is an Unplannable.
// now stands for the clock, so that every statement of the route sees the same time.
func Build(s *ast.Select, tables Tables, now time.Time) (*Aggregation, error) {
	p := &planner{tables: tables, now: now, allowance: maxParts}
	r := p.query(s, nil)
	switch {
	case p.failure != "":
		return nil, p.failure
	case !r.grouped:
		return nil, Unplannable("it is a look-up: it returns rows and not aggregates")
	}
	for _, c := range r.columns {
		r.Outputs = append(r.Outputs, c.expr)
	}
	return &r.Aggregation, nil
}

// maxParts bounds the work on a query whose aliases, put in place, multiply its size.
const maxParts = 50_000

type planner struct {
	tables    Tables
	now       time.Time
	allowance int
	// schema is that of the one table.
	schema row.Schema
	// failure is the first reason to give up. Planning then runs on, to no effect.
	failure Unplannable
}

func (p *planner) fail(reason string) {
	p.failure = cmp.Or(p.failure, Unplannable(reason))
}

func (p *planner) unknown(what string) { p.fail("it has " + what) }

// relation is the result of a FROM clause or a SELECT.
type relation struct {
	Aggregation
	// grouped says whether the columns are expressions of the groups, or of the table's rows.
	grouped bool
	name    string
	columns []column
}

type column struct {
	name string
	expr *ast.Expr
}

func (r *relation) rename(name string, columns []string) *relation {
	r.name = name
	for i, c := range columns[:min(len(columns), len(r.columns))] {
		r.columns[i].name = c
	}
	return r
}

func (p *planner) source(from ast.Source, ctes []ast.CTE) *relation {
	if from.Query != nil {
		return p.query(from.Query, ctes).rename(from.Alias, from.Columns)
	}
	name := cmp.Or(from.Alias, from.Path[len(from.Path)-1])
	for i, cte := range slices.Backward(ctes) {
		if len(from.Path) == 1 && ast.FoldName(cte.Name) == ast.FoldName(from.Path[0]) {
			return p.query(cte.Query, ctes[:i:i]).rename(name, cte.Columns).rename(name, from.Columns)
		}
	}
	schema, ok := p.tables(from.Path)
	if !ok {
		p.fail(strings.Join(from.Path, ".") + " is not a table that has samples")
	}
	p.schema = schema
	r := &relation{Aggregation: Aggregation{Block: Block{Table: from.Path}}}
	for _, f := range schema {
		r.columns = append(r.columns, column{f.Name, ast.Col(f.Name)})
	}
	return r.rename(name, from.Columns)
}

func (p *planner) query(s *ast.Select, ctes []ast.CTE) *relation {
	if s.Unknown != "" {
		p.unknown(s.Unknown)
		return &relation{}
	}
	r := p.source(s.From, slices.Concat(ctes, s.With))
	sc := &scope{planner: p, input: r}
	sc.bindItems(s.Items)
	if p.failure != "" {
		return r
	}
	where, groups := sc.bind(s.Where), sc.groups(s)
	aggregates := len(groups) > 0 || s.Having != nil || slices.ContainsFunc(sc.items, func(c column) bool { return aggregated(c.expr) })
	sc.keys, sc.grouping = groups, aggregates
	step := Step{Filter: sc.bind(s.Having), OrderBy: sc.orders(s), Limit: sc.bind(s.Limit), Offset: sc.bind(s.Offset)}
	r.columns = sc.items
	switch {
	case aggregates && r.grouped:
		p.unknown("an aggregate of aggregates")
	case s.Distinct && (aggregates || r.grouped):
		p.unknown("DISTINCT over aggregates")
	case s.Distinct:
		for _, c := range r.columns {
			groups = append(groups, c.expr)
		}
		fallthrough
	case aggregates:
		r.Filter = ast.And(r.Filter, where)
		p.group(r, groups, step)
	case r.grouped:
		if step.Filter = where; step.OrderBy == nil {
			step.OrderBy = r.Steps[len(r.Steps)-1].OrderBy
		}
		r.Steps = append(r.Steps, step)
	case step.Cuts():
		p.fail("it is a look-up: it picks rows with LIMIT or OFFSET")
	default:
		r.Filter = ast.And(r.Filter, where)
	}
	return r
}

// aggregated reports whether e calls an aggregate function.
func aggregated(e *ast.Expr) bool { return e.Find(isAggregate) != nil }

func isAggregate(e *ast.Expr) bool {
	return e.Kind == ast.Call && parse.ClassOf(e.Name) == ast.Aggregate
}

// group turns a relation of rows into one of groups.
func (p *planner) group(r *relation, groups []*ast.Expr, step Step) {
	intern := func(list *[]*ast.Expr, e *ast.Expr) int {
		if i := slices.IndexFunc(*list, e.Equal); i >= 0 {
			return i
		}
		*list = append(*list, e)
		return len(*list) - 1
	}
	for _, e := range groups {
		intern(&r.Groups, e)
	}
	lift := func(e *ast.Expr) *ast.Expr {
		return e.Replace(func(part *ast.Expr) *ast.Expr {
			// A constant that is also a group keeps its own meaning: round(x, 1) needs a literal.
			switch i := slices.IndexFunc(r.Groups, part.Equal); {
			case i >= 0 && part.Columns() != nil:
				return ast.Col(GroupColumn(i))
			case isAggregate(part):
				return ast.Col(AggregateColumn(intern(&r.Aggregates, part)))
			case part.Kind == ast.Column:
				p.unknown("a use of " + part.Name + " that matches no group as it is written")
			}
			return nil
		})
	}
	for i, c := range r.columns {
		r.columns[i].expr = lift(c.expr)
	}
	r.grouped, r.Steps = true, []Step{step.Map(lift)}
}

// item returns the select item that an ordinal stands for, or nil if e is not one.
func (sc *scope) item(e *ast.Expr) *ast.Expr {
	if n, err := strconv.Atoi(e.Name); e.Kind == ast.Number && err == nil && n >= 1 && n <= len(sc.items) {
		return sc.items[n-1].expr
	}
	return nil
}

func (sc *scope) groups(s *ast.Select) (groups []*ast.Expr) {
	for _, e := range s.GroupBy {
		if item := sc.item(e); item != nil {
			groups = append(groups, item)
		} else {
			groups = append(groups, sc.bind(e))
		}
	}
	for _, c := range sc.items {
		if s.GroupAll && !aggregated(c.expr) && c.expr.Columns() != nil {
			groups = append(groups, c.expr)
		}
	}
	// A subquery's constant is a group all the same, so that no row gives no group.
	if s.GroupAll && groups == nil && (!slices.ContainsFunc(sc.items, func(c column) bool { return aggregated(c.expr) }) ||
		slices.ContainsFunc(sc.input.columns, func(c column) bool { return c.expr.Columns() == nil })) {
		sc.unknown("GROUP BY ALL of constants")
	}
	return groups
}

func (sc *scope) orders(s *ast.Select) (orders []ast.Order) {
	add := func(order ast.Order, e *ast.Expr) {
		// A constant sorts nothing, and a whole one would be read as an ordinal.
		if order.Expr = e; e.Columns() != nil || aggregated(e) {
			orders = append(orders, order)
		}
	}
	for _, order := range s.OrderBy {
		switch e := order.Expr; {
		case s.OrderAll:
			for _, c := range sc.items {
				add(order, c.expr)
			}
		case sc.item(e) != nil:
			add(order, sc.item(e))
		case e.Kind == ast.Column && e.Qualifier == "" && sc.alias(e.Name) != nil:
			add(order, sc.alias(e.Name))
		default:
			add(order, sc.bind(e))
		}
	}
	return orders
}
