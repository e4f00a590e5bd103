package parse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Query is a read-only query that has passed the allow-list, but for its
// tables: the caller must resolve each of those. It does not change once parsed.
type Query struct {
	*Statement
	// Explain is true if the query is only to be routed. Analyze is true if it is to be run, and then explained.
	Explain, Analyze bool
	Clause           *Clause
	// Text is the source with comments and our extensions blanked.
	Text   string
	Tables []Table
	// Shows is true for SHOW TABLES and its kin, which read the catalog.
	Shows bool
	// Draws is true where it has the engine's own USING SAMPLE or TABLESAMPLE.
	Draws bool
	// Parameterized is true where it has a parameter, such as $1.
	Parameterized bool

	columns   map[string]bool // in lower case
	functions []string
	stars     []star
	// tableFunctions has the offsets of their calls.
	tableFunctions []int
	// selects counts its SELECTs, and compared lists the literals that their WHERE clauses compare with.
	selects  int
	compared []comparedLiteral
}

// Table is a mention of a table. CTEs are not among them.
type Table struct {
	Path []string
	// Alias is empty where the query gives none.
	Alias string
	// Sample is nil where no SAMPLE clause follows.
	Sample *Sample
	// Span covers the path.
	Span
}

// Name returns the path's last part.
func (t Table) Name() string { return t.Path[len(t.Path)-1] }

// star is a * in a select list, and the tables that it expands.
type star struct {
	offset int
	tables []int
}

// Parse reads the statement as a query.
func (s *Statement) Parse(ctx context.Context, db *engine.DB) (*Query, error) {
	if _, err := functionClasses(); err != nil {
		return nil, err
	}
	s, err := s.translated()
	if err != nil {
		return nil, err
	}
	tokens, clause, err := s.cutClause()
	if err != nil {
		return nil, err
	}
	tokens, samples, err := s.cutSamples(tokens)
	if err != nil {
		return nil, err
	}
	q := &Query{Statement: s, Clause: clause, columns: map[string]bool{}}
	if tokens, err = q.cutExplain(tokens); err != nil {
		return nil, err
	}
	if len(tokens) == 0 {
		return nil, s.Mistake(Syntax, -1, "the query is empty; send a SELECT")
	}
	q.Text = s.text(tokens)
	root, err := s.parseTree(ctx, db, q.Text, 0)
	if err != nil {
		return nil, err
	}
	if err := q.check(root, nil); err != nil {
		return nil, err
	}
	if err := q.placeSamples(samples); err != nil {
		return nil, err
	}
	q.Draws = root.hasKey("sample")
	return q, nil
}

// Names reports whether the query names a column, given in lower case.
func (q *Query) Names(column string) bool { return q.columns[column] }

// Relation is what stands in for a table.
type Relation struct {
	// SQL can follow FROM. If it is empty the table stays as written.
	SQL string
	// Hide lists columns of the relation that * must leave out.
	Hide []string
}

// Edit replaces a span of a query's text.
type Edit struct {
	Span
	Text string
}

// Rewrite returns the text with each of Tables replaced by the relation at the same index.
// Editing the text, and not printing the tree, leaves all that we do not model as it was written.
func (q *Query) Rewrite(relations []Relation) string {
	return ApplyEdits(q.Text, q.tableEdits(relations))
}

func (q *Query) tableEdits(relations []Relation) []Edit {
	var edits []Edit
	for i, t := range q.Tables {
		if text := relations[i].SQL; text != "" {
			if t.Alias == "" {
				text += " AS " + ast.Ident(t.Name())
			}
			edits = append(edits, Edit{t.Span, text + " "})
		}
	}
	for _, s := range q.stars {
		var hidden []string
		for _, i := range s.tables {
			for _, column := range relations[i].Hide {
				hidden = append(hidden, ast.Ident(cmp.Or(q.Tables[i].Alias, q.Tables[i].Name()))+"."+ast.Ident(column))
			}
		}
		if hidden != nil {
			edits = append(edits, q.exclude(s, strings.Join(hidden, ", "))...)
		}
	}
	return edits
}

// exclude adds columns to a star's EXCLUDE list, which it may lack.
func (q *Query) exclude(s star, columns string) []Edit {
	c := q.cursorAt(s.offset)
	last := c.Next()
	for !last.Is("*") && last.Kind != End {
		last = c.Next()
	}
	insert := func(offset int, text string) Edit { return Edit{Span{offset, offset}, text} }
	if !c.Take("exclude") {
		return []Edit{insert(last.To, " EXCLUDE ("+columns+") ")}
	}
	next := c.Next()
	if next.Is("(") {
		return []Edit{insert(next.To, columns+", ")}
	}
	return []Edit{insert(next.From, "("+columns+", "), insert(next.To, ")")}
}

// ApplyEdits returns text with the edits, which must not overlap, made.
func ApplyEdits(text string, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.From - b.From })
	var b strings.Builder
	at := 0
	for _, e := range edits {
		b.WriteString(text[at:e.From] + e.Text)
		at = e.To
	}
	return b.String() + text[at:]
}

func (s *Statement) cursorAt(offset int) *Cursor {
	at, _ := slices.BinarySearchFunc(s.Tokens, offset, func(t Token, offset int) int { return t.From - offset })
	return &Cursor{statement: s, at: at}
}
