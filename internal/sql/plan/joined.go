package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Join gives each of a block's rows the columns of the row that has its keys, or NULLs if none has.
// The block's filter drops the rows that an inner join does not match.
type Join struct {
	// Name is the Qualifier of its columns.
	Name string
	Source
	// Filter, like each key's Own, is of the source's columns.
	Filter *ast.Expr
	Keys   []Key
	// Columns lists those that the block reads.
	Columns []string
	// Repeats is true where rows may share their keys, since no column is read of them.
	Repeats bool
}

// Key is two values of one type, which a join matches.
type Key struct {
	Own, Outer *ast.Expr
	NullsMatch bool
}

// Source is a table or a subquery.
type Source struct {
	Table    []string
	Subquery *Subquery
}

// Subquery has the columns that OutputColumn names. Its block has no table if it reads only other subqueries.
type Subquery struct {
	*Aggregation
	// Ungrouped is true where its steps and outputs are of the block's rows.
	Ungrouped bool
}

// The columns that a join has beside its source's.
const (
	// FoundColumn is true in each row.
	FoundColumn = "#row"
	// EmptyColumn tells whether the source has no row. It is the same for all of a block's rows.
	EmptyColumn = "#empty"
	// HasNullColumn tells, likewise, whether a first key is NULL.
	HasNullColumn = "#null"
)

// OutputColumn names the column that holds a subquery's Outputs[i].
func OutputColumn(i int) string { return "#" + strconv.Itoa(i) }

// read returns one of its columns, and notes the use.
func (j *Join) read(column string) *ast.Expr {
	e := &ast.Expr{Kind: ast.Joined, Qualifier: j.Name, Name: column}
	if column == EmptyColumn || column == HasNullColumn {
		return e
	}
	if column != FoundColumn && !slices.Contains(j.Columns, column) {
		j.Columns = append(j.Columns, column)
	}
	for _, key := range j.Keys {
		e.Args = append(e.Args, key.Outer)
	}
	return e
}

// Tables lists those that a source reads.
func (s Source) Tables() (tables [][]string) {
	if s.Subquery == nil {
		return [][]string{s.Table}
	}
	return s.Subquery.Tables()
}

// Tables lists the fact table, and those that are joined to it.
func (a *Block) Tables() (tables [][]string) {
	if a.Table != nil {
		tables = append(tables, a.Table)
	}
	for _, j := range a.Joins {
		tables = append(tables, j.Tables()...)
	}
	return tables
}

// Relations returns what stands for a source in a FROM clause.
type Relations func(Source) string

// OverTables returns the relations that write each subquery out, down to its tables.
func OverTables(table func(path []string) string) (relations Relations) {
	relations = func(s Source) string {
		if s.Subquery == nil {
			return table(s.Table)
		}
		return s.Subquery.SQL(relations)
	}
	return relations
}

// SQL returns the subquery as a relation.
func (s *Subquery) SQL(relations Relations) string {
	from := s.RowsSQL(relations)
	if s.Ungrouped {
		from = "(FROM " + from + " WHERE " + s.Filter.SQL() + ")"
	} else {
		from = GroupSQL(from, s.Filter, s.Groups, s.Aggregates)
	}
	names := make([]string, len(s.Outputs))
	for i := range names {
		names[i] = OutputColumn(i)
	}
	return fmt.Sprintf("(FROM (%s) AS subquery(%s))", FinishSQL(from, s.Steps, s.Outputs), ast.Idents(names))
}

// RowsSQL returns the relation that the block's expressions are of: its table, with the joined columns.
func (a *Block) RowsSQL(relations Relations) string {
	from := `(SELECT true AS "#one")`
	if a.Table != nil {
		from = relations(Source{Table: a.Table})
	}
	if len(a.Joins) == 0 {
		return from
	}
	for _, j := range a.Joins {
		from += j.sql(relations(j.Source))
	}
	return "(FROM " + from + ")"
}

func (j *Join) sql(source string) string {
	name := func(column string) string { return ast.Ident(j.Name + "." + column) }
	items, on := []string{"true AS " + name(FoundColumn)}, []string{"true"}
	for i, key := range j.Keys {
		own, operator := name("#key"+strconv.Itoa(i)), " = "
		if key.NullsMatch {
			operator = " IS NOT DISTINCT FROM "
		}
		items, on = append(items, key.Own.SQL()+" AS "+own), append(on, key.Outer.SQL()+operator+own)
	}
	for _, column := range j.Columns {
		items = append(items, ast.Ident(column)+" AS "+name(column))
	}
	from, verb, whole := " FROM "+source+" WHERE "+j.Filter.SQL(), "SELECT ", ""
	if j.Repeats {
		verb = "SELECT DISTINCT "
	}
	if j.Repeats && len(j.Keys) == 1 {
		whole = fmt.Sprintf(" CROSS JOIN (SELECT count(*) = 0 AS %s, count(*) > count(%s) AS %s%s)",
			name(EmptyColumn), j.Keys[0].Own.SQL(), name(HasNullColumn), from)
	}
	return whole + " LEFT JOIN (" + verb + strings.Join(items, ", ") + from + ") ON " + strings.Join(on, " AND ")
}
