package parse

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// StoredTimesInUTC returns the query with the zone written out wherever a stored time meets an instant, or nil if none
// does. The engine would read the time in the session's zone, and a stored time is UTC. root is the marked text's tree.
//
// In a comparison the instants become times in UTC, so that the column stays bare and a scan can skip by it:
// t > now() becomes t > timezone('UTC', now()). Elsewhere the stored time becomes an instant.
func (m *Marked) StoredTimesInUTC(ctx context.Context, db *engine.DB, root *bound.Operator) (*Query, error) {
	z := &zoning{Query: m.query, casts: map[Span]bool{}, wraps: map[string]map[int]wrap{}}
	anyStored := false
	for at, stored := range bound.WallCasts(root) {
		if at.Offset < uint64(len(m.Text)) {
			z.casts[Span{m.original(int(at.Offset)), m.original(int(at.Offset + at.Length))}] = stored
			anyStored = anyStored || stored
		}
	}
	if !anyStored {
		return nil, nil
	}
	tree, err := z.parseTree(ctx, db, z.Text, 0)
	if err != nil {
		return nil, err
	}
	tree.eachExpression(z.choose)
	tree.eachExpression(z.apply)
	source := ApplyEdits(z.Source, z.edits)
	tokens, _ := tokenize(source)
	return (&Statement{Source: source, Tokens: withoutSemicolons(tokens), written: z.Statement, edits: z.edits}).Parse(ctx, db)
}

// wrap is the text to put around an operand.
type wrap struct{ before, after string }

var (
	toInstant     = wrap{" timezone('UTC', CAST(", " AS TIMESTAMP)) "}
	toTime        = wrap{" timezone('UTC', ", ") "}
	literalToTime = wrap{" timezone('UTC', CAST(", " AS TIMESTAMPTZ)) "}
)

type zoning struct {
	*Query
	// casts is bound.WallCasts, by the locations in the query's own text.
	casts map[Span]bool
	// wraps is by an expression's words and then by its operand. The binder sees only
	// one of the expressions that are written alike, such as a group and its select item.
	wraps map[string]map[int]wrap
	edits []Edit
}

// eachExpression visits the expressions at any depth, each before its operands.
func (n *node) eachExpression(visit func(*node)) {
	if n.str("class") != "" {
		visit(n)
	}
	for _, child := range n.children {
		child.eachExpression(visit)
	}
}

// operands returns the nearest expressions below n.
func (n *node) operands() (found []*node) {
	for _, child := range n.children {
		if child.str("class") != "" {
			found = append(found, child)
		} else {
			found = append(found, child.operands()...)
		}
	}
	return found
}

// location is the part of the text that the parser gives for a node. It may be as little as the operator.
func (n *node) location() Span {
	length, _ := strconv.Atoi(n.str("query_location_length"))
	return Span{n.offset(), n.offset() + length}
}

func (n *node) castsToInstant() bool {
	name := strings.ToUpper(n.get("type_expr").str("type_name"))
	return name == "TIMESTAMPTZ" || name == "TIMESTAMP WITH TIME ZONE"
}

// cast reports whether the binder casts an operand to an instant, and whether that is a stored time.
func (z *zoning) cast(operand *node) (stored, cast bool) {
	stored, cast = z.casts[operand.location()]
	return stored && !operand.castsToInstant(), cast && !operand.castsToInstant()
}

var zoneSuffix = regexp.MustCompile(`:\d\d(\.\d*)?\s*[-+A-Za-z]`)

func (z *zoning) choose(n *node) {
	wraps, operands := map[int]wrap{}, n.operands()
	for i, operand := range operands {
		if stored, _ := z.cast(operand); stored {
			wraps[i] = toInstant
		}
	}
	switch {
	case n.castsToInstant() && z.casts[n.location()]:
		wraps[0] = toInstant
	case len(wraps) == 0:
		return
	case n.comparedOperands() != nil:
		clear(wraps)
		for i, operand := range operands {
			literal := readLiteral(operand.get("literal"))
			if _, cast := z.cast(operand); !cast {
				wraps[i] = toTime
			} else if literal.Kind == ast.String && zoneSuffix.MatchString(literal.Name) {
				wraps[i] = literalToTime
			}
		}
	}
	z.wraps[n.words()] = wraps
}

func (z *zoning) apply(n *node) {
	wraps := z.wraps[n.words()]
	for i, operand := range n.operands() {
		w, wrapped := wraps[i]
		if !wrapped {
			continue
		}
		if span := z.extent(operand); span.To > 0 {
			// Where two wraps start or end together, the later one is the inner.
			z.edits = append(z.edits, Edit{Span{span.From, span.From}, w.before})
			z.edits = slices.Insert(z.edits, 0, Edit{Span{span.To, span.To}, w.after})
		}
	}
}

// words is the same for expressions that are written alike.
func (n *node) words() string {
	var b strings.Builder
	n.writeWords(&b)
	return b.String()
}

func (n *node) writeWords(b *strings.Builder) {
	b.WriteString(strings.ToLower(n.text) + "(")
	for i, child := range n.children {
		if n.keys == nil || !slices.Contains([]string{"query_location", "query_location_length", "alias"}, n.keys[i]) {
			child.writeWords(b)
		}
	}
	b.WriteByte(')')
}

// extent returns all of an expression's text, or an empty span if the parser made it up.
func (z *zoning) extent(n *node) Span {
	span := Span{From: len(z.Text)}
	n.eachExpression(func(part *node) {
		if at := part.location(); at.From >= 0 {
			span = Span{min(span.From, at.From), max(span.To, at.To)}
		}
	})
	if span.To <= span.From {
		return Span{}
	}
	// Brackets around its first or last operand belong to no node.
	first, end := z.cursorAt(span.From).at, z.cursorAt(span.To).at
	depth, least := 0, 0
	for _, t := range z.Tokens[first:end] {
		depth += nesting(t)
		least = min(least, depth)
	}
	return Span{z.Tokens[first+least].From, z.Tokens[end-1+depth-least].To}
}
