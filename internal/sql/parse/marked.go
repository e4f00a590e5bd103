package parse

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// clockFunctions gives the types of the functions that read the clock and nothing else.
var clockFunctions = map[string]string{
	"now": "TIMESTAMPTZ", "get_current_timestamp": "TIMESTAMPTZ", "transaction_timestamp": "TIMESTAMPTZ",
	"today": "DATE", "current_date": "DATE", "current_localtimestamp": "TIMESTAMP",
}

// Volatile returns a function of the query's that can give another result each time, other than the clock and
// those that are excepted; or "".
func (q *Query) Volatile(except ...string) string {
	for _, name := range q.functions {
		if ClassOf(name) == ast.Volatile && clockFunctions[name] == "" && !slices.Contains(except, name) {
			return name
		}
	}
	return ""
}

// Marked is a query's text as the planner has it bound. See bound.Clock and bound.Marked.
type Marked struct {
	Text string
	// Doubtful is a word that may be either the clock or a column, or is empty.
	Doubtful string

	query *Query
	edits []Edit
}

// Mark is Rewrite for the planner. isColumn reports whether any of the tables has a column of a name.
func (q *Query) Mark(relations []Relation, isColumn func(name string) bool) *Marked {
	m := &Marked{query: q, edits: q.tableEdits(relations)}
	// folded says, for each open bracket, whether it is among a table function's arguments. Those are
	// folded to constants unless they hold a subquery.
	folded := []bool{false}
	readClock := func(from, to Token, typ string) {
		clock := " CAST(CAST($" + bound.Clock + " AS TIMESTAMPTZ) AS " + typ + ") "
		if folded[len(folded)-1] {
			clock = " (SELECT" + clock + ") "
		}
		m.edits = append(m.edits, Edit{Span{from.From, to.To}, clock})
	}
	tokens := &translation{Statement: q.Statement}
	for i, t := range q.Tokens {
		name, called := ast.FoldName(t.Value), tokens.token(i+1).Is("(")
		switch {
		case t.Is("("):
			inside := folded[len(folded)-1] || slices.Contains(q.tableFunctions, tokens.token(i-1).From)
			folded = append(folded, inside && !tokens.token(i+1).Is("select") && !tokens.token(i+1).Is("from"))
		case t.Is(")"):
			folded = folded[:max(len(folded)-1, 1)]
		case !t.IsName() || t.To > len(q.Text) || q.Text[t.From] == ' ': // the last two are in a clause that was cut out
		case called && bound.Marked[name] != "":
			m.edits = append(m.edits, Edit{Span{t.From, q.Tokens[i+1].To}, bound.Marked[name]})
		case called && name == "coalesce" && tokens.token(i-1).Is("distinct"):
			// The binder drops a coalesce of one value, and uniqExact is written with one.
			m.edits = append(m.edits, Edit{Span{t.From, q.Tokens[i+1].To}, "coalesce(NULL, "})
		case called && clockFunctions[name] != "" && tokens.token(i+2).Is(")"):
			readClock(t, q.Tokens[i+2], clockFunctions[name])
		case ast.ClockKeywords[name] == "" || !q.Names(name):
		case !isColumn(name):
			readClock(t, t, ast.ClockKeywords[name]) // where it is an alias, the text no longer parses
		case q.selects > 1:
			m.Doubtful = name
		}
	}
	m.Text = ApplyEdits(q.Text, m.edits)
	return m
}

// offset maps an offset in the query's text to one in the marked text.
func (m *Marked) offset(offset int) int {
	moved := offset
	for _, e := range m.edits {
		if e.To <= offset {
			moved += len(e.Text) - (e.To - e.From)
		}
	}
	return moved
}

// original is the inverse of offset.
func (m *Marked) original(offset int) int { return (&Statement{edits: m.edits}).writtenOffset(offset) }
