package router_test

import (
	"flag"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
)

var (
	queries   = flag.Int("queries", 100, "how many queries each generated test asks")
	querySeed = flag.Uint64("query-seed", 1, "the seed of the generated queries")
)

func TestGeneratedQueriesAgreeOnEveryExactRoute(t *testing.T) {
	t.Parallel()
	trials.ExactRoutesAgree(t, testbed.New, *querySeed, *queries)
}

func TestGeneratedIntervalsCoverTheTruth(t *testing.T) {
	t.Parallel()
	trials.IntervalsCover(t, testbed.New, *querySeed, *queries)
}

func TestGeneratedMixedAnswersHaveEachGroupOnce(t *testing.T) {
	t.Parallel()
	trials.MixedAnswersAgree(t, testbed.New, *querySeed, *queries)
}

func TestGeneratedOuterFormsAgreeOnEveryExactRoute(t *testing.T) {
	t.Parallel()
	trials.OuterFormsAgree(t, testbed.New, *querySeed, max(*queries/100, 1))
}

func TestGeneratedOuterFormsKeepThePromise(t *testing.T) {
	t.Parallel()
	trials.OuterFormsKeepThePromise(t, testbed.New, *querySeed, max(*queries/100, 1))
}
