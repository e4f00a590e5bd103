//go:build realdata

package budget_test

import (
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/testbed"
)

func TestTheBudgetHoldsOnTheFlights(t *testing.T) {
	testbed.HoldsBudget(t, "read_parquet("+engine.Text(testbed.DataFile(t, "flights.parquet"))+")", 1<<16)
}
