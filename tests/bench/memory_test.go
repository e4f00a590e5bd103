//go:build bench

package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stretchr/testify/require"
)

// With this limit, the process is to stay under mostResident.
const (
	smallMemory  = "engine: {memory_limit: 512MB}"
	mostResident = 1e9
)

// memory runs a GROUP BY with a group for each row, while ingest and sample queries go on.
func (s *suite) memory() {
	d := s.serve(s.flights(), s.whole(), smallMemory)
	defer d.stop()
	atRest, _ := d.resident()
	ctx, done := context.WithCancel(s.Context())
	var others sync.WaitGroup
	defer others.Wait()
	defer done()
	lots := s.messages(s.flights())
	others.Go(func() { d.feed.pace(ctx, lots, 20_000, func(int, int64, time.Time) {}) })
	var grouped api.Answer
	var failure error
	others.Go(func() {
		defer done()
		grouped, failure = d.Query(ctx, `SELECT count(*), max(late), max(miles), sum(n) FROM
			(SELECT origin, _priority, count(*) AS n, avg(delay) AS late, sum(distance) AS miles FROM flights GROUP BY origin, _priority)`)
	})
	took := d.askUntil(ctx, 50*time.Millisecond, func() {})
	others.Wait()
	require.NoError(s, failure)
	groups := number(s, string(grouped.Rows[0][0]))
	require.GreaterOrEqual(s, groups, float64(s.rows))
	status, err := d.Status(s.Context())
	require.NoError(s, err)
	_, peak := d.resident()
	s.measures.add(fmt.Sprintf("Peak memory through a GROUP BY of %s groups with `memory_limit: 512MB`", digits(groups)),
		fmt.Sprintf("%s at rest; took %s s, while %s rows came in and %d sample queries took up to %s",
			size(atRest), digits(grouped.ElapsedMS/1000), digits(float64(status.Tables[0].Rows-s.rows)), len(took), ms(slices.Max(took))),
		size(peak), "≤ "+size(mostResident), verdicts[peak <= mostResident])
}

// BenchmarkSoak doubles the table over the length of the soak, with the dashboard asked all along.
func BenchmarkSoak(b *testing.B) {
	s := newSuite(b)
	d := s.serve(s.flights(), s.whole(), smallMemory)
	defer d.stop()
	ctx, done := context.WithTimeout(s.Context(), *soakFlag)
	var producer sync.WaitGroup
	defer producer.Wait()
	defer done()
	lots := s.messages(s.flights())
	producer.Go(func() { d.feed.pace(ctx, lots, float64(s.rows)/soakFlag.Seconds(), func(int, int64, time.Time) {}) })
	var quarters [4]int64
	for started, n := time.Now(), 0; ctx.Err() == nil; n++ {
		s.ask(d.conn, panels[n%len(panels)].sql("flights", n))
		if n%len(panels) == 0 {
			d.feed.trim(d.visible(d.conn))
		}
		now, _ := d.resident()
		quarter := min(4*time.Since(started) / *soakFlag, 3)
		quarters[quarter] = max(quarters[quarter], now)
		time.Sleep(100 * time.Millisecond)
	}
	_, peak := d.resident()
	s.measures.add(fmt.Sprintf("Peak memory through a soak of %s with `memory_limit: 512MB`", *soakFlag), "the table doubles meanwhile", size(peak), "≤ "+size(mostResident), verdicts[peak <= mostResident])
	s.atMost(1.2, ratio(quarters[3], quarters[1]), "Memory in its last quarter against its second",
		fmt.Sprintf("by quarter: %s, %s, %s, %s", size(quarters[0]), size(quarters[1]), size(quarters[2]), size(quarters[3])))
}
