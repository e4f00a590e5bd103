//go:build realdata

package promise_test

import (
	"flag"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
)

var (
	seeds     = flag.Int("seeds", 1, "how many times each sample is drawn")
	firstSeed = flag.Int("first-seed", 1, "the seed of the grid and of the first draw")
)

func TestPlainQueriesKeepThePromise(t *testing.T) { trials.Promise(t, testbed.New, *firstSeed, *seeds) }
