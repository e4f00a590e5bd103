package sqlast

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Behavior says what happens when an estimate misses its contract.
type Behavior string

// The behaviours.
const (
	RunOnFullTable        Behavior = "run_on_full_table"
	PartialRunOnBaseTable Behavior = "partial_run_on_base_table"
	LocalOmit             Behavior = "local_omit"
	Strict                Behavior = "strict"
	DoNothing             Behavior = "do_nothing"
	MostRows              Behavior = "most_rows"
)

var behaviors = []string{
	string(RunOnFullTable), string(PartialRunOnBaseTable), string(LocalOmit), string(Strict), string(DoNothing), string(MostRows),
}

// Contract is how wrong an answer may be, and what to do if it would be more.
type Contract struct {
	// Error is relative. It is infinite where any estimate will do.
	Error      float64
	Absolute   float64
	Confidence float64
	Behavior   Behavior
}

// Exact reports whether no estimate is allowed.
func (c Contract) Exact() bool { return c.Error == 0 && c.Absolute == 0 }

// Set changes the part named error, absolute, confidence or behavior.
// Its error does not repeat the name.
func (c *Contract) Set(part, value string) error {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		number = math.NaN()
	}
	switch part {
	case "error":
		if !(number >= 0 && number <= 1) {
			return fmt.Errorf("%s is out of range; give a number from 0 to 1, such as 0.05 for 5%%", value)
		}
		c.Error = number
	case "absolute":
		if !(number >= 0) || math.IsInf(number, 0) {
			return fmt.Errorf("%s is out of range; give a number of 0 or more", value)
		}
		c.Absolute = number
	case "confidence":
		if !(number >= 0.01 && number <= 0.999999) {
			return fmt.Errorf("%s is out of range; give a number from 0.01 to 0.999999, such as 0.95 for 95%%", value)
		}
		c.Confidence = number
	default:
		if !slices.Contains(behaviors, strings.ToLower(value)) {
			return fmt.Errorf("no behavior %q; %s", value, Suggest(value, behaviors))
		}
		c.Behavior = Behavior(strings.ToLower(value))
	}
	return nil
}

// Clause is a query's WITH ERROR clause. A zero Confidence leaves the connection's in force.
type Clause Contract

// Over returns the contract of a query that has this clause, or none if c is nil.
func (c *Clause) Over(defaults Contract) Contract {
	if c == nil {
		return defaults
	}
	contract := Contract(*c)
	if contract.Confidence == 0 {
		contract.Confidence = defaults.Confidence
	}
	return contract
}

// cutClause takes a final WITH ERROR clause off the statement's tokens.
func (s *Statement) cutClause() ([]Token, *Clause, error) {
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
		clause, err := c.clause()
		return s.Tokens[:i], clause, err
	}
	return s.Tokens, nil, nil
}

func (c *Cursor) clause() (*Clause, error) {
	contract := Contract{Error: math.Inf(1), Behavior: RunOnFullTable}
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

func (c *Cursor) setPart(contract *Contract, part string) error {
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
