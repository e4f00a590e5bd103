//go:build realdata

package accuracy_test

import (
	"flag"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
)

var (
	seeds = flag.Int("seeds", 20, "how many times each sample is drawn")
	first = flag.Int("first-seed", 1, "the seed of the first draw")
)

func TestAccuracy(t *testing.T) { trials.Accuracy(t, testbed.New, *first, *seeds) }
