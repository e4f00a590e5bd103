//go:build bench

package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/require"
)

// rate has a new daemon take in a tenth of the table's size, once in a run.
func (s *suite) rate(w work) ingestRate {
	key := w.name + w.synopses
	if _, ok := s.rates[key]; !ok {
		d := s.serve(w, s.TempDir(), "")
		defer d.stop()
		s.rates[key] = d.ingest()
	}
	return s.rates[key]
}

func perCPUSecond(ours, other float64) string {
	return versus(digits(ours), digits(other)) + " rows a CPU-second"
}

func (s *suite) ingestRates() {
	for _, w := range []work{s.flights(), events} {
		full, bare, clickHouse := s.rate(w).cpu, s.rate(w.with("")).cpu, s.insertRate(w, s.rows/10)
		s.atLeast(0.4, full/clickHouse, "Ingest of "+w.name+" with three samples and a rollup, against ClickHouse's file insert", perCPUSecond(full, clickHouse))
		s.atLeast(0.75, full/bare, "Ingest of "+w.name+" against our own with no samples or rollups", perCPUSecond(full, bare))
	}
}

func (s *suite) manyStrata() {
	by := func(column string) float64 {
		return s.rate(events.with(strings.Replace(events.synopses, "qcs: [country]", "qcs: ["+column+"]", 1))).cpu
	}
	many, few := by("device"), by("shard")
	s.atLeast(0.6, many/few, "Ingest of events with 100,000 strata in one of the samples, against 100", perCPUSecond(many, few))
}

// growth sets the second half of the load, with all the refills of a doubling, against the first tenth.
func (s *suite) growth() {
	l := s.load()
	var late float64
	for _, round := range l.rounds[5:] {
		late += 1e9 / round.cpu / 5
	}
	early := 1e9 / l.rounds[0].cpu
	s.atMost(1.2, late/early, "Ingest time per row in the second half of the table, against its first tenth", versus(digits(late), digits(early))+" ns")
	small := s.serve(s.flights(), l.tenth, "")
	defer small.stop()
	var took [2][]time.Duration
	// In turns, since these are short enough for the machine's moods to show.
	for range 5 {
		for i, d := range []*server{s.stratad(), small} {
			t, _, _ := d.time(simpleQuery.bounded(), "capped", anyError)
			took[i] = append(took[i], t)
		}
	}
	whole, tenth := percentile(took[0], 0.5), percentile(took[1], 0.5)
	s.atMost(1.2, ratio(whole, tenth), "Query time on a sample capped by `max_rows` at the full size, against a tenth", versus(ms(whole), ms(tenth)))
}

// askUntil asks the simple query, with pauses between, until ctx ends.
func (d *server) askUntil(ctx context.Context, pause time.Duration, between func()) (took []time.Duration) {
	for n := 0; ctx.Err() == nil; n++ {
		_, t := d.s.ask(d.conn, simpleQuery.bounded().sql("by_origin", n))
		took = append(took, t)
		between()
		time.Sleep(pause)
	}
	return took
}

func (s *suite) latency() {
	rate, lots := s.rate(s.flights()).wall/2, s.messages(s.flights())
	length := max(time.Duration(s.rows)*400*time.Nanosecond, 2*time.Second)
	d := s.serve(s.flights(), s.whole(), "")
	defer d.stop()
	quiet, cancel := context.WithTimeout(s.Context(), length/2)
	defer cancel()
	idle := d.askUntil(quiet, 10*time.Millisecond, func() {})

	type lot struct {
		partition int
		end       int64
		sent      time.Time
	}
	var mu sync.Mutex
	var unseen []lot
	var delays []time.Duration
	look := func() (left int) {
		offsets := d.visible(d.conn)
		mu.Lock()
		defer mu.Unlock()
		unseen = slices.DeleteFunc(unseen, func(l lot) bool {
			if offsets[l.partition] >= l.end {
				delays = append(delays, time.Since(l.sent))
			}
			return offsets[l.partition] >= l.end
		})
		return len(unseen)
	}
	loaded, cancel := context.WithTimeout(s.Context(), length)
	var reached float64
	var producer sync.WaitGroup
	defer producer.Wait()
	defer cancel()
	producer.Go(func() {
		reached = d.feed.pace(loaded, lots, rate, func(partition int, end int64, at time.Time) {
			mu.Lock()
			defer mu.Unlock()
			unseen = append(unseen, lot{partition, end, at})
		})
	})
	busy := d.askUntil(loaded, 10*time.Millisecond, func() { look() })
	for producer.Wait(); look() > 0; {
		time.Sleep(10 * time.Millisecond)
	}
	c, err := config.Load(d.ConfigFile)
	require.NoError(s, err)
	delay, interval := percentile(delays, 0.99), c.Storage.CommitInterval
	s.atMost(2, ratio(delay, interval), "From produce to visible at half of the top rate, 99th percentile, against the commit interval",
		fmt.Sprintf("%s, at %s of %s rows a second", versus(ms(delay), ms(interval)), digits(reached), digits(2*rate)))
	during, before := percentile(busy, 0.99), percentile(idle, 0.99)
	s.atMost(4, ratio(during, before), "A sample query's 99th percentile during that ingest, against idle", versus(ms(during), ms(before)))
}

func (s *suite) restart() {
	dir := s.whole()
	startup := func() time.Duration {
		d := s.serve(s.flights(), dir, "")
		defer d.stop()
		return d.startup
	}
	restored := startup()
	require.DirExists(s, filepath.Join(dir, "state"))
	require.NoError(s, os.RemoveAll(filepath.Join(dir, "state")))
	rebuilt := startup()
	s.atLeast(5, ratio(rebuilt, restored), "Restart from a checkpoint: speed against a rebuild", versus(ms(restored), ms(rebuilt)))
}
