package daemon_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

// The console writes its suggestions from these.
func TestStatusGivesAQCSAsSQL(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, `
tables: [{name: sales, topic: sales, columns: {Product Name: string, order: int, shop: string}}]
samples: [{name: by_product, table: sales, qcs: ['"Product Name"', '"order" % 2', shop], fraction: 0.5}]`)
	b.Load("sales", "SELECT 'tea' AS \"Product Name\", 1 AS \"order\", 'north' AS shop")
	b.Settle()
	keys := b.Status().Samples[0].QCS
	assert.Equal(t, "shop", keys[2])
	assert.Equal(t, answer.Totals, b.Ask("SELECT "+strings.Join(keys, ", ")+", count(*) FROM sales GROUP BY ALL").Route.Kind)
}
