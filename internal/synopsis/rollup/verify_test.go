package rollup_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVerifyNamesEachKindOfDifference(t *testing.T) {
	t.Parallel()
	ours, other := testbed.New(t, visits), testbed.New(t, visits)
	ours.Load("visits", "FROM (VALUES ('2024-01-01', 'a', 1, 10), ('2024-01-01', 'b', 1, 10)) t(at_time, page, visitor, ms)")
	other.Load("visits", "FROM (VALUES ('2024-01-01', 'a', 2, 11), ('2024-01-01', 'c', 1, 10)) t(at_time, page, visitor, ms)")
	m, _ := ours.Table("visits").Keeper.Snapshot().Member("daily")
	theirs, _ := other.Table("visits").Keeper.Snapshot().Member("daily")
	misplaced := *m.View.(*rollup.View)
	misplaced.Definition = theirs.Definition.(*rollup.Definition)
	differences, err := misplaced.Verify(t.Context(), other.Table("visits").Base, 1)
	require.NoError(t, err)
	for _, want := range []string{
		"b): the base table has no such rows", "ms_sum is 10 in the rollup and 11", "visitor_hll is not", "ms_quantiles is not", "lacks 1 of",
	} {
		assert.Contains(t, strings.Join(differences, "\n"), want)
	}
}
