//go:build realdata

package budget_test

import (
	"testing"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
)

func TestTheBudgetHoldsOnTheFlights(t *testing.T) {
	testbed.HoldsBudget(t, "read_parquet("+ast.Text(testbed.DataFile(t, "flights.parquet"))+")", 1<<16)
}
