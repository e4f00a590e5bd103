package parse

import "slices"

// cutExplain takes EXPLAIN and its options off the tokens.
func (q *Query) cutExplain(tokens []Token) ([]Token, error) {
	c := (&Statement{Source: q.Source, Tokens: tokens, written: q.written, edits: q.edits}).Cursor()
	if !c.Take("explain") {
		return tokens, nil
	}
	ahead := *c
	if ahead.Take("(") && slices.ContainsFunc(explainOptions, ahead.Peek().Is) {
		*c = ahead
		if err := q.readExplainOptions(c); err != nil {
			return nil, err
		}
	} else {
		q.Analyze = c.Take("analyze") || c.Take("analyse")
		c.Take("verbose")
	}
	q.Explain = !q.Analyze
	return tokens[c.at:], nil
}

// explainOptions are PostgreSQL's. Those that only add detail to its plans change nothing here.
var explainOptions = []string{"analyze", "analyse", "verbose", "costs", "settings", "buffers", "wal", "timing", "summary", "format"}

func (q *Query) readExplainOptions(c *Cursor) error {
	for more := true; more; more = c.Take(",") {
		option := c.Next()
		switch {
		case option.Is("format") && !c.Take("text"):
			return q.Mistake(NotAllowed, option.From, "EXPLAIN gives rows, and has no other FORMAT than TEXT")
		case !slices.ContainsFunc(explainOptions, option.Is):
			return q.Mistake(Syntax, option.From, "expected an option of EXPLAIN, such as ANALYZE")
		}
		off := c.Take("false") || c.Take("off")
		_ = off || c.Take("true") || c.Take("on")
		if option.Is("analyze") || option.Is("analyse") {
			q.Analyze = !off
		}
	}
	if !c.Take(")") {
		return c.Expected("the end of EXPLAIN's options")
	}
	return nil
}
