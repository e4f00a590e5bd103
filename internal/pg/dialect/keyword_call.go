package dialect

import "github.com/stratad/stratad/internal/sql/parse"

// keywordCall reads the calls whose arguments are set apart by words.
func (t *translator) keywordCall(name string) (e expr, ok bool) {
	start := t.at
	t.expect("(")
	hasKeyword := t.token(t.find(func(i int) bool {
		return t.token(i).isOneOf("from", "for", "in", "placing", "similar", "both", "leading", "trailing")
	})).Kind == parse.Word
	switch {
	case name == "trim":
		e = t.trim()
	case name == "extract" && hasKeyword:
		field := stringLiteral(t.next().Value)
		t.expect("from")
		e = named(t.extract(field, t.expression()), name)
	case name == "position" && hasKeyword:
		sought := t.operand(operated)
		t.expect("in")
		e = named(t.builtIn("strpos", t.operand(operated), sought), name)
	case (name == "substring" || name == "overlay") && hasKeyword:
		e = named(t.builtIn(name, t.keywordArguments()...), name)
	default:
		t.at = start
		return expr{}, false
	}
	t.expect(")")
	return e, true
}

func (t *translator) trim() expr {
	name := map[string]string{"": "btrim", "both": "btrim", "leading": "ltrim", "trailing": "rtrim"}[t.takeOneOf(
		"both", "leading", "trailing")]
	var args []expr
	if !t.sees("from") {
		args = t.list()
	}
	if t.take("from") {
		args = append(t.list(), args...)
	}
	return named(t.builtIn(name, args...), name)
}

// keywordArguments reads x PLACING y FROM i FOR n.
func (t *translator) keywordArguments() []expr {
	args := []expr{t.operand(operated)}
	if t.sees("similar") {
		t.unsupported("substring with SIMILAR")
	}
	if t.take("placing") {
		args = append(args, t.expression())
	}
	parts := map[string]expr{"from": integer(1)}
	for t.peek().isOneOf("from", "for") {
		word := t.next().Value
		parts[word] = t.expression()
	}
	args = append(args, parts["from"])
	if length, ok := parts["for"]; ok {
		args = append(args, length)
	}
	return args
}
