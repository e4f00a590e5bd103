//go:build interop

package crash

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stratad/stratad/internal/testutil/fault"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestEachStepFailsInTurn(t *testing.T) {
	t.Parallel()
	v := &victim{Stream: testbed.NewStream(t).AddOrders()}
	for _, step := range fault.Steps {
		t.Log(step)
		// provoke makes the daemon pass the step until it has failed there. What it asks for may fail too.
		provoke := func(times int) {
			testbed.Await(t, "the fault", func() bool {
				require.NoError(t, v.Send(100))
				switch _, err := v.Status(t.Context()); {
				case err != nil:
				case strings.HasPrefix(string(step), "delete"):
					_ = v.job("retention")()
				case strings.HasPrefix(string(step), "erase"):
					_ = errors.Join(v.job("retention")(), v.job("compact")())
				case step == fault.TableOpened:
					_, _ = v.Reload(strings.Replace(v.YAML, "retention: 10d", "retention: 11d", 1))
					v.Configure(v.YAML)
				}
				return strings.Count("\n"+v.Log(), "\nSTRATAD_FAULT failed "+string(step)+"\n") >= times
			})
		}
		pass := 2
		if step == fault.TableOpened {
			pass = 3 // a start opens both tables, and the fault is for a reload
		}
		v.Launch(fmt.Sprintf("STRATAD_FAULT=%s:%d:kill", step, pass))
		provoke(1)
		v.Kill()
		// This start recovers from the kill, and must then get over an error without another.
		v.Start(fmt.Sprintf("STRATAD_FAULT=%s:%d:error", step, pass))
		provoke(2)
		require.NoError(t, v.Send(100))
		v.Check()
		v.Kill()
	}
}

func TestIngestGoesOnWhenTheGroupTakesNoOffsets(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	var refused atomic.Bool
	s.Broker.ControlKey(kmsg.OffsetCommit.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		s.Broker.KeepControl()
		refused.Store(true)
		return nil, errors.New("refused"), true
	})
	s.Start()
	require.NoError(t, s.Send(500))
	testbed.Await(t, "the offsets to be refused", refused.Load)
	require.NoError(t, s.Send(500))
	s.Check()
	s.Kill()
	s.Start()
	s.Check()
}
