//go:build interop

package clickhouse_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableThatOthersWriteIsSampledAndRefreshed(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	f.ask("CREATE DATABASE $db")
	f.ask("CREATE TABLE $db.source (at DateTime('UTC'), zone LowCardinality(String), fare Nullable(Float32), n UInt16, other String) ENGINE = MergeTree ORDER BY at")
	add := func(from, rows int) {
		f.ask(fmt.Sprintf("INSERT INTO $db.source SELECT 1700000000 + number, if(number %% 1000 = 0, 'rare', 'busy'), nullIf(number %% 50, 7), number %% 9, '' FROM numbers(%d, %d)", from, rows))
	}
	add(0, 50_000)
	yaml := fmt.Sprintf(`
tables: [{name: trips, clickhouse_table: %s.source, time_column: at, columns: {at: timestamp, zone: string, fare: double, n: int}}]
samples: [{name: by_zone, table: trips, qcs: [zone], fraction: 0.1, min_rows: 0, measures: [fare]}]`, f.database) + f.section("")
	bed := testbed.New(t, yaml)
	check := func(generation int64) {
		t.Helper()
		bed.Run("refresh")
		bed.Settle()
		want := f.ask("SELECT concat(toString(count()), ' | ', toString(count(fare)), ' | ', toString(sum(n))) FROM $db.source")
		assert.Equal(t, []string{want}, testbed.Lines(bed.Ask("SELECT count(*), count(fare), sum(n) FROM trips WITH ERROR 0")))
		assert.Equal(t, answer.Sample, bed.Ask("SELECT avg(fare) FROM trips WHERE n > 2").Route.Kind)
		assert.Empty(t, bed.Differences())
		assert.Equal(t, generation, bed.Table("trips").Keeper.Snapshot().Generation, "how often all was copied again")
	}
	check(0)
	add(50_000, 10_000)
	check(0)
	f.ask("ALTER TABLE $db.source UPDATE n = 8 WHERE zone = 'rare' SETTINGS mutations_sync = 2")
	check(1)
	add(5, 10)
	bed.Restart(yaml)
	check(2)
	assert.Equal(t, "60010", f.ask("SELECT count() FROM $db.trips_stratad_copy"), "the old copies are gone")

	f.ask("DROP TABLE $db.source")
	_, err := bed.RunJob(t.Context(), "refresh")
	require.ErrorContains(t, err, "source")
	assert.Equal(t, []string{"60010"}, testbed.Lines(bed.Ask("SELECT count(*) FROM trips WHERE n >= 0 WITH ERROR 0")))
}
