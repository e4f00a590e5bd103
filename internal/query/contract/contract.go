package contract

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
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
	string(RunOnFullTable), string(PartialRunOnBaseTable), string(LocalOmit),
	string(Strict), string(DoNothing), string(MostRows),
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
			return fmt.Errorf("no behavior %q; %s", value, ast.Suggest(value, behaviors))
		}
		c.Behavior = Behavior(strings.ToLower(value))
	}
	return nil
}

// Promises reports whether an answer must keep the promise. The other contracts take estimates that may not.
func (c Contract) Promises() bool {
	strict := c.Behavior == PartialRunOnBaseTable || c.Behavior == RunOnFullTable || c.Behavior == Strict
	return strict && !math.IsInf(c.Error, 1)
}

// terms gives the terms, for a route's reason.
func (c Contract) terms() string {
	var absolute string
	if c.Absolute > 0 {
		absolute = fmt.Sprintf(" or absolute %g", c.Absolute)
	}
	return fmt.Sprintf("the contract (error %g%s at confidence %g)", c.Error, absolute, c.Confidence)
}
