//go:build bench

package bench

import (
	"fmt"
	"maps"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/require"
)

// eventsInterests are what people ask of the events, one after another. No two group or filter by the same columns.
var eventsInterests = []vocabulary{
	{keys: []string{"country", "endpoint", "hour(time)"}, filters: []string{"time >= $HOUR", "bytes > 300 + $N"}},
	{keys: []string{"shard", "method", "cached"}, filters: []string{"latency > 5 + $TENS", "device < 1000 + $N"}},
	{keys: []string{"user_id % 1000", "status", "minute(time)"}, filters: []string{"amount > 2 + $HUNDREDS", "bytes % 500 > $N"}},
}

// watch keeps the most that the self-built synopses have taken, and how often each has been built.
type watch struct {
	*server
	most   int64
	builds map[string]int64
}

func (w *watch) look() {
	status, err := w.Status(w.s.Context())
	require.NoError(w.s, err)
	var bytes int64
	for _, b := range builtOf(status) {
		bytes, w.builds[b.name] = bytes+b.bytes, max(b.builds, 1)
	}
	w.most = max(w.most, bytes)
}

// askFor asks the queries round and round.
func (w *watch) askFor(length time.Duration, queries []query) {
	for n, started := 0, time.Now(); time.Since(started) < length; n++ {
		w.put(queries[n%len(queries)], n)
		w.look()
		time.Sleep(thinking)
	}
}

// changing asks of other columns each minute while rows arrive, and then keeps to the dashboard.
func (s *suite) changing() {
	d := s.undeclared(events)
	defer d.stop()
	w := &watch{server: d, builds: map[string]int64{}}
	var settled map[string]int64
	d.whileRowsArrive(s.arriving(events), func() {
		for _, interest := range eventsInterests {
			interest.aggregates = eventsVocabulary.aggregates
			w.askFor(time.Minute, interest.explorations(100, *seedFlag))
		}
		w.askFor(time.Minute, eventsPanels)
		settled = maps.Clone(w.builds)
		w.askFor(time.Minute, eventsPanels)
	})
	var later int64
	for name, builds := range w.builds {
		later += builds - settled[name]
	}
	_, peak := d.resident()
	s.measures.add("Most memory of self-built synopses, through a workload that changes every minute",
		fmt.Sprintf("%d were built in 4 minutes; the process peaked at %s", len(settled), size(peak)),
		size(w.most), "≤ "+size(config.DefaultAutoMemory), verdicts[w.most <= config.DefaultAutoMemory])
	s.measures.add("Builds in the second minute of a steady workload", "", fmt.Sprint(later), "0", verdicts[later == 0])
}
