package parse

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
)

// schemas lists the names that can come before a table's.
var schemas = []string{"public", "main", "stored", "stratad"}

// pathLength counts the parts of the dotted name that starts at a token. The last may be *.
func (t *translation) pathLength(i int) (parts int) {
	for ; t.token(i).IsName() || (parts > 0 && t.token(i).Is("*")); i += 2 {
		if parts++; !t.token(i + 1).Is(".") {
			break
		}
	}
	return parts
}

// names cuts the long names that PostgreSQL's clients write, since a table is replaced by
// a relation that has only its last name. It also spells out the statements that take a bare
// table, for which the parser does not say where the name is.
func (t *translation) names() error {
	switch first := t.token(0); {
	case first.Is("table"):
		t.replace(0, 0, "FROM")
	case slices.ContainsFunc([]string{"describe", "desc", "summarize"}, first.Is) && len(t.Tokens) == 2*t.pathLength(1):
		t.replace(0, 0, first.Value+" FROM")
	}
	isSchema := func(i int) bool { return slices.Contains(schemas, ast.FoldName(t.token(i).Value)) }
	for i := range t.Tokens {
		if t.token(i-1).Is(".") || !isSchema(i) {
			continue
		}
		kept := i
		// The database's name may come first.
		if t.pathLength(i) > 2 && ast.FoldName(t.Tokens[i].Value) == "stratad" && isSchema(i+2) {
			kept += 2
		}
		if t.pathLength(kept) > 2 {
			kept += 2
		}
		if kept > i {
			t.replace(i, kept-1, " ")
		}
	}
	return nil
}
