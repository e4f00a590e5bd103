package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheLimitFollowsWhatIsLive(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	const megabyte = 1 << 20
	settles := func(low, high int64) {
		require.Eventually(t, func() bool {
			runtime.GC()
			limit := debug.SetMemoryLimit(-1)
			return limit > low*megabyte && limit < high*megabyte
		}, time.Minute, time.Millisecond)
	}
	Bound(16 * megabyte)
	held := make([]byte, 200*megabyte)
	settles(250, 280)
	runtime.KeepAlive(held)
	settles(16, 46)
}
