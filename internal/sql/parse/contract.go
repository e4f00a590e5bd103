package parse

import (
	"math"
	"strings"

	"github.com/stratad/stratad/internal/query/contract"
)

// Clause is a query's WITH ERROR clause. A zero Confidence leaves the connection's in force.
type Clause contract.Contract

// Over returns the contract of a query that has this clause, or none if c is nil.
func (c *Clause) Over(defaults contract.Contract) contract.Contract {
	if c == nil {
		return defaults
	}
	contract := contract.Contract(*c)
	if contract.Confidence == 0 {
		contract.Confidence = defaults.Confidence
	}
	return contract
}

// cutClause takes a final WITH ERROR clause off the statement's tokens. A hint may stand for it.
func (s *Statement) cutClause() ([]Token, *Clause, error) {
	hinted, err := s.hintedClause()
	if err != nil {
		return nil, nil, err
	}
	depth := 0
	for i, t := range s.Tokens {
		depth += nesting(t)
		c := &Cursor{statement: s, at: i}
		// WITH error AS (...) and WITH error(x) AS (...) start a CTE.
		if !c.Take("with", "error") || c.Peek().Is("as") || c.Peek().Is("(") {
			continue
		}
		if depth > 0 {
			return nil, nil, s.Mistake(Syntax, t.From, "WITH ERROR goes at the end of the whole query")
		}
		if hinted != nil {
			return nil, nil, s.Mistake(Syntax, t.From, "the query has a contract in a comment already; keep one of the two")
		}
		clause, err := c.clause()
		return s.Tokens[:i], clause, err
	}
	return s.Tokens, hinted, nil
}

func (c *Cursor) clause() (*Clause, error) {
	contract := contract.Contract{Error: math.Inf(1), Behavior: contract.RunOnFullTable}
	if c.Peek().Kind == NumberToken || c.Peek().Is("-") {
		if err := c.setPart(&contract, "error"); err != nil {
			return nil, err
		}
	}
	for c.Peek().Kind != End {
		var part string
		switch {
		case c.Take("absolute"):
			part = "absolute"
		case c.Take("confidence"):
			part = "confidence"
		case c.Take("behavior"), c.Take("behaviour"):
			part = "behavior"
		default:
			return nil, c.Expected("the end of the query, as in WITH ERROR 0.05 ABSOLUTE 1 CONFIDENCE 0.95 BEHAVIOR 'strict'")
		}
		if err := c.setPart(&contract, part); err != nil {
			return nil, err
		}
	}
	if contract.Absolute > 0 && math.IsInf(contract.Error, 1) {
		contract.Error = 0
	}
	return (*Clause)(&contract), nil
}

func (c *Cursor) setPart(contract *contract.Contract, part string) error {
	value, ok := c.Value()
	if !ok {
		return c.statement.Mistake(Syntax, value.From, "expected a value after "+strings.ToUpper(part))
	}
	if c.Take("%") {
		value.Value += "%"
	}
	if err := contract.Set(part, value.Value); err != nil {
		return c.statement.Mistake(OutOfRange, value.From, strings.ToUpper(part)+": "+err.Error())
	}
	return nil
}
