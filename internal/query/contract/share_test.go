package contract_test

import (
	"math"
	"testing"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stretchr/testify/assert"
)

func TestARatioOfSharedEstimatesIsWithinTheError(t *testing.T) {
	whole := contract.Contract{Error: 0.1, Confidence: 0.95}
	shortfall := func(each contract.Contract) float64 {
		aLow, aHigh := each.Range(-30)
		bLow, bHigh := each.Range(20)
		return whole.Shortfall(-30.0/20, aLow/bLow, aHigh/bHigh)
	}
	each := whole.Share(2, 2, false)
	assert.InDelta(t, 0.975, each.Confidence, 1e-12)
	assert.InDelta(t, 1, shortfall(each), 1e-6)
	assert.Greater(t, shortfall(whole), 1.9)
	assert.InDelta(t, 0.9999, whole.Share(1, 1, true).Confidence, 1e-12)
	assert.Greater(t, whole.Shortfall(0, -1, 1), 1.0)
	assert.Greater(t, whole.Shortfall(math.Inf(1), 1, 2), 1.0)
}
