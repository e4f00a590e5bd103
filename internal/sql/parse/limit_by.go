package parse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// limitsBy translates each LIMIT n BY, which keeps the first n rows for each value of some expressions.
//
// The SELECT stays whole inside the translation, so that its ORDER BY means what it did. Its
// rows are numbered in that order, ranked among those of the same value, and put back in order.
func (t *translation) limitsBy() error {
	// selects holds the latest SELECT within each open bracket.
	selects := []int{-1}
	for i := 0; i < len(t.Tokens); i++ {
		switch token, last := t.Tokens[i], len(selects)-1; {
		case nesting(token) > 0:
			selects = append(selects, -1)
		case nesting(token) < 0 && last > 0:
			selects = selects[:last]
		case token.Is("select"):
			selects[last] = i
		case token.Is("limit"):
			count, skip, by := t.limitCounts(i + 1)
			if !t.token(by).Is("by") {
				continue
			}
			end, err := t.limitBy(selects[last], i, by, fmt.Sprintf("BETWEEN %[2]s + 1 AND %[2]s + %[1]s", count, skip))
			if err != nil {
				return err
			}
			i, selects[last] = end-1, -1
		}
	}
	return nil
}

// limitCounts reads "n", "n OFFSET m" or "m, n", and returns the index after it, or -1.
func (t *translation) limitCounts(i int) (count, skip string, next int) {
	first, second := t.token(i), t.token(i+2)
	switch {
	case first.Kind != NumberToken:
		return "", "", -1
	case second.Kind == NumberToken && t.token(i+1).Is("offset"):
		return first.Value, second.Value, i + 3
	case second.Kind == NumberToken && t.token(i+1).Is(","):
		return second.Value, first.Value, i + 3
	}
	return first.Value, "0", i + 1
}

// limitBy takes the indexes of the clause's SELECT, LIMIT and BY, and returns the index after the clause.
func (t *translation) limitBy(start, limit, by int, ranks string) (int, error) {
	from := t.find(start+1, func(i int) bool { return t.Tokens[i].Is("from") && !t.token(i-1).Is("distinct") })
	end := t.find(by+1, func(i int) bool {
		return slices.ContainsFunc([]string{"limit", "offset", "union", "except", "intersect", "with"}, t.Tokens[i].Is)
	})
	if start < 0 || from > limit || end == by+1 {
		return 0, t.Mistake(Syntax, t.Tokens[limit].From, "expected the form SELECT ... FROM ... ORDER BY ... LIMIT 1 BY origin")
	}
	var aliases []string
	t.find(start, func(i int) bool {
		if t.Tokens[i].IsName() && t.token(i-1).Is("as") {
			aliases = append(aliases, strings.ToLower(t.Tokens[i].Value))
		}
		return i == from
	})
	var keys []string
	added, hidden := "", `"#row"`
	for i := by + 1; i < end; {
		next := t.find(i, func(i int) bool { return i == end || t.Tokens[i].Is(",") })
		switch key, alone := t.between(i, next), next == i+1; {
		case alone && t.Tokens[i].Kind == NumberToken:
			keys = append(keys, "#"+key)
		case alone && slices.Contains(aliases, strings.ToLower(t.Tokens[i].Value)):
			keys = append(keys, key)
		default:
			name := `"#by` + strconv.Itoa(len(keys)) + `"`
			keys, added, hidden = append(keys, name), added+", "+key+" AS "+name, hidden+", "+name
		}
		i = next + 1
	}
	t.replace(start, start, fmt.Sprintf(`SELECT * EXCLUDE (%s) FROM (FROM (SELECT *, row_number() OVER () AS "#row" FROM (SELECT`, hidden))
	if t.Tokens[from-1].Is(",") {
		added = strings.TrimPrefix(added, ",")
	}
	t.replace(from, from, added+" FROM")
	t.replace(limit, end-1, fmt.Sprintf(`)) QUALIFY row_number() OVER (PARTITION BY %s ORDER BY "#row") %s ORDER BY "#row")`, strings.Join(keys, ", "), ranks))
	return end, nil
}
