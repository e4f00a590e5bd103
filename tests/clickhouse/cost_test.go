//go:build interop

package clickhouse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// BenchmarkCosts prints the table of docs/scaling.md.
func BenchmarkCosts(b *testing.B) {
	const rows = 3_000_000
	kafka, f := flightsInKafka(b), newFront(b, currentEngine(b))
	d := testbed.NewProcess(b, kafka+onClickHouse(flights)+f.section(""))
	cpu := func(pid int) float64 { return testbed.CPUSeconds(b, pid) }
	fmt.Println("\n| Work | Time | Daemon's CPU | ClickHouse's CPU | Read back |")
	measure := func(name string, runs int, work func(run int)) {
		ours, theirs, received, times := cpu(d.Pid()), cpu(chdb.pid), f.received.Load(), make([]time.Duration, runs)
		for run := range times {
			started := time.Now()
			work(run)
			times[run] = time.Since(started)
		}
		slices.Sort(times)
		each := 1000 / float64(runs)
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.1f ms | %.1f kB |\n", name, times[runs/2].Seconds()*1000,
			(cpu(d.Pid())-ours)*each, (cpu(chdb.pid)-theirs)*each, float64(f.received.Load()-received)/1000/float64(runs))
	}
	resample := func(int) {
		_, err := d.RunJob(b.Context(), "resample")
		require.NoError(b, err)
	}
	d.Launch()
	measure("Start, and ingest 3 million rows", 1, func(int) {
		for s := (api.Status{}); s.Tables == nil || s.Tables[0].Rows < rows; time.Sleep(100 * time.Millisecond) {
			s, _ = d.Status(b.Context()) // it does not answer at first
		}
	})
	resample(0)
	f.ask("OPTIMIZE TABLE $db.flights FINAL")
	measure("Draw the sample again", 3, resample)
	for _, q := range [][2]string{
		{"Answer from the sample", "SELECT origin, avg(delay) FROM flights WHERE distance > $n GROUP BY 1 WITH ERROR"},
		{"The same, exactly", "SELECT origin, avg(delay) FROM flights WHERE distance > $n GROUP BY 1 WITH ERROR 0"},
		{"The same, with `SAMPLE 0.01`", "SELECT origin, avg(delay) FROM flights SAMPLE 0.01 WHERE distance > $n GROUP BY 1"},
		{"Exact medians by origin", "SELECT origin, median(delay) FROM flights WHERE distance > $n GROUP BY 1 WITH ERROR 0"},
	} {
		measure(q[0], 40, func(run int) { rowsOf(b, d, strings.Replace(q[1], "$n", fmt.Sprint(200+run), 1)) })
	}
	fmt.Println("Time in inserts:", time.Duration(f.inserting.Load()).Round(time.Millisecond))
	fmt.Println("Bytes a row on disk:", f.ask("SELECT round(sum(bytes_on_disk) / sum(rows), 1) FROM system.parts WHERE active AND database = '$db' AND table = 'flights'"))
}
