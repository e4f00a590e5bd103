package router_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

func TestRowsTakenByTheEnginesOwnSampleAreNotCalledExact(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, "tables: [{name: t, topic: t, columns: {x: int}}]")
	bed.Load("t", "SELECT i AS x FROM range(100) t(i)")
	for query, exact := range map[string]bool{
		"SELECT count(*) FROM t USING SAMPLE 7":                       false,
		"SELECT (SELECT count(*) FROM t TABLESAMPLE bernoulli (50%))": false,
		"SELECT count(*) AS sample FROM t":                            true,
	} {
		a := bed.Ask(query)
		assert.Equal(t, [2]bool{exact, exact}, [2]bool{a.Exact, a.AllGroups}, query)
	}
}
