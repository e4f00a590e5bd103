package router_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
)

func TestGeneratedJoinsAgreeOnEveryExactRoute(t *testing.T) {
	t.Parallel()
	trials.JoinsAgree(t, testbed.New, *querySeed, *queries/2)
}

func TestGeneratedJoinsKeepThePromise(t *testing.T) {
	t.Parallel()
	trials.JoinsKeepThePromise(t, testbed.New, *querySeed, *queries)
}
