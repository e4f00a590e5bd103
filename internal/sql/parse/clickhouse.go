package parse

import (
	"fmt"
	"slices"
	"strings"
)

// unary gives DuckDB's spelling of ClickHouse's functions of one argument, which $ stands for.
// Changing the text, where macros would do for the engine, lets the planner see through them too.
var unary = map[string]string{
	"toyear": "year($)", "toquarter": "quarter($)", "tomonth": "month($)", "todayofmonth": "day($)", "todayofyear": "dayofyear($)",
	"todayofweek": "isodow($)", "toisoweek": "week($)", "toisoyear": "isoyear($)", "tohour": "hour($)", "tominute": "minute($)", "tosecond": "second($)",
	"toyyyymm": "CAST(strftime($, '%Y%m') AS INTEGER)", "toyyyymmdd": "CAST(strftime($, '%Y%m%d') AS INTEGER)",

	"tostartofyear": "CAST(date_trunc('year', $) AS DATE)", "tostartofquarter": "CAST(date_trunc('quarter', $) AS DATE)",
	"tostartofmonth": "CAST(date_trunc('month', $) AS DATE)", "tomonday": "CAST(date_trunc('week', $) AS DATE)",
	"tostartofweek": "(CAST(date_trunc('week', CAST($ AS DATE) + 1) AS DATE) - 1)",
	"tostartofday":  "date_trunc('day', $)", "tostartofhour": "date_trunc('hour', $)", "tostartofminute": "date_trunc('minute', $)",
	"tostartoffiveminutes":    "time_bucket(INTERVAL '5 minutes', $)",
	"tostartoftenminutes":     "time_bucket(INTERVAL '10 minutes', $)",
	"tostartoffifteenminutes": "time_bucket(INTERVAL '15 minutes', $)",

	"todate": "CAST($ AS DATE)", "todatetime": "date_trunc('second', CAST($ AS TIMESTAMP))", "tounixtimestamp": "CAST(floor(epoch($)) AS UINTEGER)",
	"tostring": "CAST($ AS VARCHAR)", "tofloat64": "CAST($ AS DOUBLE)", "uniq": "count(DISTINCT $)",
	// No sketch holds an expression, so this keeps the count exact.
	"uniqexact": "count(DISTINCT coalesce($))",
}

// parametric is as unary, for the form name(parameters)(argument). @ stands for the parameters.
var parametric = map[string]string{
	"quantile": "quantile_cont($, @)", "quantiletdigest": "quantile_cont($, @)", "quantileexactinclusive": "quantile_cont($, @)",
	"quantiles": "quantile_cont($, [@])",
	// It takes the upper of two middle values. A negative share counts from the top.
	"quantileexact": "quantile_disc($, least(@ - 1, -1e-12))",
}

// conditional lists the aggregates that take a condition as their last argument.
var conditional = []string{"sumif", "avgif", "minif", "maxif"}

// translation gathers the edits that turn ClickHouse's forms into DuckDB's.
type translation struct {
	*Statement
	// closing has, for a token that opens a bracket, the index of the one that closes it. It is 0 elsewhere.
	closing []int
	edits   []Edit
}

// translated returns the statement in DuckDB's dialect. Its mistakes are still placed in the text as it was written.
func (s *Statement) translated() (*Statement, error) {
	for _, pass := range []func(*translation) error{(*translation).names, (*translation).calls, (*translation).limitsBy} {
		t := &translation{Statement: s, closing: make([]int, len(s.Tokens))}
		var open []int
		for i, token := range s.Tokens {
			if n := nesting(token); n > 0 {
				open = append(open, i)
			} else if last := len(open) - 1; n < 0 && last >= 0 {
				t.closing[open[last]], open = i, open[:last]
			}
		}
		if err := pass(t); err != nil {
			return nil, err
		}
		if t.edits != nil {
			source := ApplyEdits(s.Source, t.edits)
			tokens, _ := tokenize(source)
			s = &Statement{Source: source, Tokens: withoutSemicolons(tokens), written: s, edits: t.edits}
		}
	}
	return s, nil
}

// writtenOffset maps an offset in the translation to one in the text before it.
func (s *Statement) writtenOffset(offset int) int {
	for _, e := range s.edits {
		if offset < e.From+len(e.Text) {
			return min(offset, e.From)
		}
		offset -= len(e.Text) - (e.To - e.From)
	}
	return offset
}

// token returns the token at an index, or an End.
func (t *translation) token(i int) Token {
	if i < 0 || i >= len(t.Tokens) {
		return Token{}
	}
	return t.Tokens[i]
}

// opens reports whether a token starts a pair of round brackets.
func (t *translation) opens(i int) bool { return t.token(i).Is("(") && t.closing[i] > 0 }

// between returns the text of the tokens from one index up to another, with no comments.
func (t *translation) between(from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		if i > from && t.Tokens[i].From > t.Tokens[i-1].To {
			b.WriteByte(' ')
		}
		b.WriteString(t.Source[t.Tokens[i].From:t.Tokens[i].To])
	}
	return b.String()
}

// replace puts text in place of the tokens first to last.
func (t *translation) replace(first, last int, text string) {
	t.edits = append(t.edits, Edit{Span{t.Tokens[first].From, t.Tokens[last].To}, text})
}

// find returns the first token from one index on, outside any brackets that open there, that match accepts.
// Failing that, it returns the index at which the enclosing brackets or the statement end.
func (t *translation) find(from int, match func(i int) bool) int {
	i := from
	for i < len(t.Tokens) && nesting(t.Tokens[i]) >= 0 && !match(i) {
		i = max(i, t.closing[i]) + 1
	}
	return i
}

func (t *translation) comma(from int) int {
	return t.find(from, func(i int) bool { return t.Tokens[i].Is(",") })
}

func (t *translation) calls() error {
	for i := 0; i < len(t.Tokens); i++ {
		if t.Tokens[i].Kind != Word || !t.opens(i+1) {
			continue
		}
		name, end := strings.ToLower(t.Tokens[i].Value), t.closing[i+1]
		// An alias or a CTE can have a list of columns after its name.
		if before := t.token(i - 1); before.Is("as") || before.Is(")") || before.Is(".") || (t.token(end+1).Is("as") && t.opens(end+2)) {
			continue
		}
		switch {
		case unary[name] != "" && (t.comma(i+2) < end || end == i+2):
			return t.Mistake(Syntax, t.Tokens[i].From, fmt.Sprintf("%s takes one argument here; DuckDB's %s does the same",
				t.Tokens[i].Value, strings.Replace(unary[name], "$", "x", 1)))
		case unary[name] != "":
			t.wrap(i, i+1, unary[name])
		case parametric[name] != "" && t.opens(end+1):
			t.wrap(i, end+1, strings.Replace(parametric[name], "@", t.between(i+2, end), 1))
			i = end
		case slices.Contains(conditional, name) && t.comma(i+2) < end:
			t.replace(i, i, strings.TrimSuffix(name, "if"))
			t.replace(t.comma(i+2), t.comma(i+2), ") FILTER (WHERE ")
		}
	}
	return nil
}

// wrap puts a form around the argument in the brackets at open, in place of all from the call's name on.
func (t *translation) wrap(name, open int, form string) {
	before, after, _ := strings.Cut(form, "$")
	t.replace(name, open, before)
	t.replace(t.closing[open], t.closing[open], after)
}
