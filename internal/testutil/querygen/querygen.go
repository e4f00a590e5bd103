// Package querygen makes seeded aggregate queries, for tests that set one route against another.
//
// A Vocabulary says what a query may group by, filter on and compute. The generator puts those
// into every clause, wraps the result as dashboards do, and varies quoting and letter case.
// Table and Rows give a table that suits the vocabularies here; a test may bring its own.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Vocabulary holds SQL expressions, with names in lower case or in quotes.
type Vocabulary struct {
	// Columns lists the names that may be quoted at random.
	Columns []string
	Groups  []string
	Filters []string
	// Aggregates are single calls that give numbers, so that they can take FILTER and arithmetic.
	Aggregates []string
	// Others are only ever shown as they are, such as max(placed).
	Others []string
	// Joins has ways to give the table more columns. Where there are any, each query takes one.
	Joins []Join
}

// Query is one SELECT, with none of stratad's own clauses. Its rows do not depend on how ties are broken.
type Query struct {
	text string
	// Keys counts the first columns, which tell the rows apart. The rest are aggregates.
	Keys int
	// Ordered means that the order of the rows is fixed too.
	Ordered bool
	// Selective means that aggregates decide which groups are kept, through HAVING or LIMIT.
	Selective bool
}

const tableMark = "\x00"

// On returns the query's text for a table, or for a sample or rollup that stands for it.
func (q Query) On(table string) string { return strings.ReplaceAll(q.text, tableMark, table) }

// Generator gives the same queries for the same seed and vocabulary.
type Generator struct {
	words  Vocabulary
	random *rand.Rand
}

// New returns a generator. The vocabulary needs at least one group, filter and aggregate.
func New(seed uint64, words Vocabulary) *Generator {
	return &Generator{words: words, random: rand.New(rand.NewPCG(seed, 0))}
}

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// Next returns another query.
func (g *Generator) Next() Query {
	var groups, values []string
	for range []int{0, 1, 1, 1, 2}[g.random.IntN(5)] {
		if group := g.pick(g.words.Groups...); !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	for range 1 + g.random.IntN(3) {
		values = append(values, g.value())
	}
	q := Query{Keys: len(groups)}
	wrapped := g.oneIn(4)
	items, names := g.items(slices.Concat(groups, values), wrapped)
	text := "SELECT " + strings.Join(items, ", ") + g.source() + g.groupBy(groups, names)
	if g.oneIn(5) {
		text, q.Selective = text+" HAVING "+g.rounded()+g.pick(" > 0", " > 25", " <= 400", " IS NOT NULL"), true
	}
	if wrapped {
		text = g.wrap(text, names)
	}
	if q.Keys > 0 && g.oneIn(2) {
		text += g.orderBy(&q, names, !wrapped)
	}
	q.text = g.respell(text)
	return q
}

func (g *Generator) filter() string {
	one, other := g.pick(g.words.Filters...), g.pick(g.words.Filters...)
	return g.pick(one, one, one, one, one+" AND "+other, "("+one+" OR "+other+")", "NOT ("+one+")")
}

func (g *Generator) aggregate() string {
	call := g.pick(g.words.Aggregates...)
	if g.oneIn(6) {
		call += " FILTER (WHERE " + g.filter() + ")"
	}
	return call
}

// rounded gives a value that compares alike whatever the order in which doubles were added.
func (g *Generator) rounded() string { return "round(" + g.aggregate() + "::DOUBLE + 0.0000013, 4)" }

func (g *Generator) value() string {
	one, other := g.aggregate(), g.aggregate()
	switch {
	case len(g.words.Others) > 0 && g.oneIn(10):
		return g.pick(g.words.Others...)
	case g.oneIn(4):
		return g.pick(one+" / nullif("+other+", 0)", one+" - "+other, one+" + 2 * "+other, "100.0 * "+one, "coalesce("+one+", 0)", "-"+one, g.rounded())
	case g.oneIn(6):
		// The offset keeps doubles that differ in their last digit on one side of a step.
		near := "(" + one + "::DOUBLE + 0.0000013)"
		return g.pick("floor"+near, "ceil"+near, near+"::BIGINT", "CAST("+near+" AS DECIMAL(18,2))", "100 * round("+near+" / 100, 1)",
			"greatest("+one+", 0)", "sqrt(abs("+one+"))", "CASE WHEN "+other+" > 0.001 THEN "+one+" / "+other+" END")
	}
	return one
}

// items returns the select list, and each item's alias or "".
func (g *Generator) items(expressions []string, nameAll bool) (items, names []string) {
	for i, e := range expressions {
		name := ""
		if nameAll || g.oneIn(2) {
			name = fmt.Sprintf(g.pick("c%d", "c%d", `"Col %d"`, `"it's ""%d"""`), i)
			e += " AS " + name
		}
		items, names = append(items, e), append(names, name)
	}
	return items, names
}

func (g *Generator) source() string {
	if g.words.Joins != nil {
		return g.joinedSource()
	}
	from := " FROM " + tableMark + g.pick("", "", " t", ` AS "The Table"`)
	switch g.random.IntN(8) {
	case 0, 1:
		return from
	case 2:
		return " FROM (SELECT *" + from + " WHERE " + g.filter() + ") AS inside"
	}
	return from + " WHERE " + g.filter()
}

func (g *Generator) groupBy(groups, names []string) string {
	if groups == nil {
		return ""
	}
	keys := make([]string, len(groups))
	for i, group := range groups {
		if keys[i] = g.reference(i, names); g.oneIn(2) {
			keys[i] = group
		}
	}
	list := strings.Join(keys, ", ")
	return " GROUP BY " + g.pick(list, list, list, "ALL")
}

// reference returns an item's alias or its ordinal.
func (g *Generator) reference(i int, names []string) string {
	if names[i] == "" || g.oneIn(2) {
		return strconv.Itoa(i + 1)
	}
	return names[i]
}

func (g *Generator) wrap(text string, names []string) string {
	list := g.pick("*", strings.Join(names, ", "))
	return g.pick("WITH q AS ("+text+") SELECT "+list+" FROM q", "SELECT "+list+" FROM ("+text+") AS virtual_table")
}

// orderBy ends with all the keys, which leaves no tie.
func (g *Generator) orderBy(q *Query, names []string, mayAggregate bool) string {
	var keys []string
	byValue := mayAggregate && g.oneIn(2)
	if byValue {
		keys = append(keys, g.rounded()+g.pick("", " DESC"))
	}
	for i := range q.Keys {
		keys = append(keys, g.reference(i, names)+g.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"))
	}
	limit := g.pick("", "", "", " LIMIT 3", " LIMIT 10", " LIMIT 4 OFFSET 2", " LIMIT 0")
	q.Ordered, q.Selective = true, q.Selective || (byValue && limit != "")
	return " ORDER BY " + strings.Join(keys, ", ") + limit
}

var wordPattern = regexp.MustCompile(`'[^']*'|"[^"]*"|[A-Za-z_]\w*\(?`)

// respell changes what SQL does not mind: letter case, and quotes around columns.
func (g *Generator) respell(text string) string {
	if g.oneIn(2) {
		return text
	}
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		if word[0] == '\'' {
			return word
		}
		spelt := g.pick(word, strings.ToUpper(word), strings.ToLower(word))
		if slices.Contains(g.words.Columns, word) && g.oneIn(3) {
			return `"` + spelt + `"`
		}
		return spelt
	})
}
