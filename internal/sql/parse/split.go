package parse

// Split returns where each statement of a script lies, less the empty ones.
// A script that Scan would refuse for its length or an open quote stays whole, for Scan to say so.
func Split(script string) (statements []Span) {
	whole := []Span{{0, len(script)}}
	if len(script) > MaxLength {
		return whole
	}
	tokens, unclosed := tokenize(script)
	if unclosed >= 0 {
		return whole
	}
	from, empty := 0, true
	for _, t := range tokens {
		if !t.Is(";") {
			empty = false
			continue
		}
		if !empty {
			statements = append(statements, Span{from, t.From})
		}
		from, empty = t.To, true
	}
	if !empty {
		statements = append(statements, Span{from, len(script)})
	}
	return statements
}
