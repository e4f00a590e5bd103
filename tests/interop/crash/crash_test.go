//go:build interop

// Package crash kills the real binary, at random and at each step of a write.
// After every kill, each row must be there once, each key must have its last version, and verify must pass.
//
// The random kills come during ingest, checkpoints, refills, reloads, retention, and the recovery from another kill.
// The suite times one whole round of the work and kills within the next, so kills reach as far on a slow machine.
// Each step of a write is failed once by a kill and once by an error: STRATAD_FAULT arms a step, and only a build
// with -tags faults reads it. -phases reload,retention picks among the kinds of work. For a longer run:
//
//	go test -tags interop ./tests/interop/crash -run RandomKills -v -timeout 1h -kills 1000 -seed 2
package crash

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var (
	kills = flag.Int("kills", 14, "how many times to kill the daemon at random")
	seed  = flag.Uint64("seed", 1, "of the waits before the kills")
	only  = flag.String("phases", "", "the phases to kill in, with commas between; all if empty")
)

// victim is a daemon whose configuration can change without end.
type victim struct {
	*testbed.Stream
	reloads int
}

// reload changes a sample each time, the table every other time, and now and then adds a column.
func (v *victim) reload() error {
	v.reloads++
	columns := "size: double"
	for i := range (v.reloads + 3) / 4 {
		columns += fmt.Sprintf(", added%d: int", i)
	}
	outcome, err := v.Reload(strings.NewReplacer("size: double", columns,
		"amount: double", strings.Replace(columns, "size", "amount", 1),
		"fraction: 0.05", fmt.Sprintf("fraction: 0.0%d", 4+v.reloads%2), "retention: 10d", fmt.Sprintf("retention: %dd", 10+v.reloads/2%2)).Replace(v.YAML))
	if err == nil && outcome.Error != "" {
		return fmt.Errorf("reload: %s", outcome.Error)
	}
	return err
}

func (v *victim) job(name string) func() error {
	return func() error {
		_, err := v.RunJob(v.T.Context(), name)
		return err
	}
}

// expire runs retention once it has rows to delete.
func (v *victim) expire() error {
	if err := v.Send(100); err != nil {
		return err
	}
	for {
		a, err := v.Query(v.T.Context(), "SELECT 1 FROM events WHERE id % 10 = 2 LIMIT 1")
		if err != nil {
			return err
		}
		if len(a.Rows) > 0 {
			return v.job("retention")()
		}
	}
}

// repeat does work until ctx ends, and returns a channel that closes after the first round. A failure counts only before ctx ends.
func repeat(ctx context.Context, group *errgroup.Group, work func() error) <-chan struct{} {
	first := make(chan struct{})
	lapped := sync.OnceFunc(func() { close(first) })
	group.Go(func() error {
		defer lapped()
		for ; ctx.Err() == nil; lapped() {
			if err := work(); err != nil && ctx.Err() == nil {
				return err
			}
		}
		return nil
	})
	return first
}

// phase is work that runs over and over until the kill, beside ingest and its checkpoints.
type phase struct {
	name string
	work []func() error
}

// killsPerVictim keeps a kill cheap: the check after it reads all the rows, and reloads add columns.
const killsPerVictim = 28

func TestRandomKills(t *testing.T) {
	t.Parallel()
	for done := 0; done < *kills; done += killsPerVictim {
		t.Run(fmt.Sprint("from kill ", done+1), func(t *testing.T) {
			t.Parallel()
			killAtRandom(t, rand.New(rand.NewPCG(*seed, uint64(done))), min(killsPerVictim, *kills-done))
		})
	}
}

func killAtRandom(t *testing.T, random *rand.Rand, kills int) {
	v := &victim{Stream: testbed.NewStream(t).AddOrders()}
	// pace is how long the last start took, which stands for the machine's load.
	var pace time.Duration
	start := func() {
		began := time.Now()
		v.Start()
		pace = time.Since(began)
	}
	trickle := func() error {
		time.Sleep(pace / 30)
		return v.Send(100)
	}
	phases := []phase{
		{"ingest", nil},
		{"checkpoint", []func() error{v.job("compact")}},
		{"refill", []func() error{v.job("resample")}},
		{"reload", []func() error{v.reload}},
		{"retention", []func() error{v.expire}},
		{"together", []func() error{v.expire, v.job("compact"), v.reload}},
		{"recovery", nil},
	}
	if *only != "" {
		phases = slices.DeleteFunc(phases, func(p phase) bool { return !slices.Contains(strings.Split(*only, ","), p.name) })
		require.NotEmpty(t, phases, "-phases")
	}
	testbed.Binary(t)
	start()
	for kill := range kills {
		phase := phases[kill%len(phases)]
		if phase.name == "recovery" {
			require.NoError(t, v.Send(2000))
			v.Kill()
			v.Launch()
		}
		var group errgroup.Group
		ctx, stop := context.WithCancel(t.Context())
		repeat(ctx, &group, trickle)
		// One whole round is timed and the kill falls in the next, so that it reaches every part of the work whatever the load.
		round, began := pace, time.Now()
		var firsts []<-chan struct{}
		for _, work := range phase.work {
			firsts = append(firsts, repeat(ctx, &group, work))
		}
		for _, first := range firsts {
			<-first
			round = time.Since(began)
		}
		wait := time.Duration(random.Float64() * float64(round)).Round(time.Millisecond)
		time.Sleep(wait)
		stop()
		v.Signal(syscall.SIGKILL)
		require.NoError(t, group.Wait(), phase.name)
		v.Kill()
		require.NoError(t, v.Send(100))
		t.Logf("kill %d: %s, %s into a round of %s", kill+1, phase.name, wait, round.Round(time.Millisecond))
		start()
		v.Check()
	}
	rows := v.Value("SELECT count(*) FROM daily")
	v.Stop()
	log := v.Log()
	require.NotContains(t, log, "panic")
	t.Logf("%s rows; %d reloads, %d deletes, %d builds and %d starts from a checkpoint", rows, strings.Count(log, "reloaded the configuration"),
		strings.Count(log, "deleted rows"), strings.Count(log, "built from the base table"), strings.Count(log, "restored from its checkpoint"))
}
