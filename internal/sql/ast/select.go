package ast

// Select is a SELECT of the simple kind that the planner can reason about.
type Select struct {
	// Unknown describes the first construct that makes it not so; the rest is then incomplete.
	Unknown string

	With     []CTE
	Distinct bool
	Items    []Item
	From     Source
	Where    *Expr
	GroupBy  []*Expr
	GroupAll bool
	Having   *Expr
	OrderBy  []Order
	// OrderAll means that OrderBy has one entry, whose direction goes for every item.
	OrderAll      bool
	Limit, Offset *Expr
}

// CTE is a query named in WITH.
type CTE struct {
	Name    string
	Columns []string
	Query   *Select
}

// Item is an entry of the select list.
type Item struct {
	Expr  *Expr
	Alias string
}

// Source is what follows FROM: a subquery, or else the Path of a table or CTE.
type Source struct {
	Path    []string
	Query   *Select
	Alias   string
	Columns []string
}

// Order is a sort key.
type Order struct {
	Expr       *Expr
	Descending bool
	// Nulls is "NULLS FIRST", "NULLS LAST" or empty.
	Nulls string
}

// SQL returns the key as ORDER BY takes it.
func (o Order) SQL() string {
	if o.Descending {
		return o.Expr.SQL() + " DESC " + o.Nulls
	}
	return o.Expr.SQL() + " ASC " + o.Nulls
}
