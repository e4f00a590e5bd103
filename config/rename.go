package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"go.yaml.in/yaml/v3"
)

// Rename gives a stored column another name.
type Rename struct{ From, To string }

// Renames are applied in their order.
type Renames []Rename

// Renames returns all that the columns declare, whether or not they have been made.
func (t Table) Renames() (renames Renames) {
	for _, c := range t.Columns {
		for _, from := range c.RenamedFrom {
			renames = append(renames, Rename{from, c.Name})
		}
	}
	return renames
}

// Pending returns those that are still to be made in a table with the stored columns.
func (renames Renames) Pending(stored []string) (pending Renames) {
	has := func(name string) bool {
		return slices.ContainsFunc(stored, func(s string) bool { return strings.EqualFold(pending.Name(s), name) })
	}
	for _, r := range renames {
		if has(r.From) && !has(r.To) {
			pending = append(pending, r)
		}
	}
	return pending
}

// Name returns what a column is called afterwards.
func (renames Renames) Name(column string) string {
	for _, r := range renames {
		if strings.EqualFold(column, r.From) {
			column = r.To
		}
	}
	return column
}

// SQL renames the columns in expressions, and leaves the rest of their text as it is.
func (renames Renames) SQL(text string) string {
	statement, err := parse.Scan(text)
	if err != nil {
		return text
	}
	var edits []parse.Edit
	var before parse.Token
	for cursor := statement.Cursor(); cursor.Peek().Kind != parse.End; {
		token, after := cursor.Next(), cursor.Peek()
		// A type or a function may be spelt as a column is.
		other := before.Is("as") || before.Is("::") || before.Is(":") || after.Is("(") || after.Kind == parse.StringToken
		switch name := renames.Name(token.Value); {
		case name == token.Value:
		case token.Kind == parse.QuotedName:
			edits = append(edits, parse.Edit{Span: token.Span, Text: ast.Ident(name)})
		case token.Kind == parse.Word && !other:
			edits = append(edits, parse.Edit{Span: token.Span, Text: ast.Name(name)})
		}
		before = token
	}
	return parse.ApplyEdits(statement.Source, edits)
}

// Undo returns a definition in the names from before.
func (renames Renames) Undo(t Table) Table {
	var back Renames
	for _, r := range slices.Backward(renames) {
		back = append(back, Rename{r.To, r.From})
	}
	t.Columns, t.Key = slices.Clone(t.Columns), slices.Clone(t.Key)
	for i, c := range t.Columns {
		t.Columns[i].Name, t.Columns[i].Expr, t.Columns[i].RenamedFrom = back.Name(c.Name), back.SQL(c.Expr), nil
	}
	for i, name := range t.Key {
		t.Key[i] = back.Name(name)
	}
	t.TimeColumn, t.SampleKey = back.Name(t.TimeColumn), back.SQL(t.SampleKey)
	return t
}

// formerNames reads a name, or a list of them.
func (v value) formerNames() (names []string) {
	if v.present() && v.node.Kind == yaml.ScalarNode {
		return []string{v.text("")}
	}
	for _, item := range v.list() {
		names = append(names, item.text(""))
	}
	return names
}

// checkFormerNames refuses those that leave in doubt which column a stored one is. Each entry is that of a column.
func checkFormerNames(columns []Column, entries []value) {
	taken := map[string]bool{}
	for _, c := range columns {
		taken[strings.ToLower(c.Name)] = true
	}
	for i, c := range columns {
		for _, from := range c.RenamedFrom {
			switch {
			case reserved(from):
				entries[i].fail(fmt.Sprintf("renamed_from: no column can have been called %q", from))
			case taken[strings.ToLower(from)]:
				entries[i].fail(fmt.Sprintf("renamed_from: %q is in use as a name, or a former one; "+
					"make this rename first, and remove renamed_from before you use the name again", from))
			}
			taken[strings.ToLower(from)] = true
		}
	}
}
