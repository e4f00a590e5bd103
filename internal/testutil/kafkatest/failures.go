package kafkatest

import (
	"fmt"
	"os"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

// acceptLoss checks that the table stays stopped until it gets the command that its reason names.
func acceptLoss(r *Rig, cause string) {
	assert.Contains(r.T, r.AwaitReason("stopped", cause), "`stratad resume t --accept-loss`")
	_, err := r.API.Resume(r.T.Context(), "t", api.Resume{})
	require.ErrorContains(r.T, err, cause)
	_, err = r.API.Resume(r.T.Context(), "t", api.Resume{AcceptLoss: true})
	require.NoError(r.T, err)
}

func lostOffsets(r *Rig) {
	other := NewRig(r.T, r.broker)
	other.Create(1)
	r.More = fmt.Sprintf("  - {name: other, topic: %s, columns: {x: int}}", other.Topic)
	r.Create(1)
	r.Send(0, Numbers(1, 10)...)
	r.Start()
	r.ExpectNumbers(1, 10)
	// The second time shows that the first consent does not last.
	for round := range 2 {
		next := 10 + 10*round
		_, err := r.API.Pause(r.T.Context(), "t")
		require.NoError(r.T, err)
		r.Send(0, Numbers(next+1, next+10)...)
		r.Await("the lag", func(s api.TableStatus) bool { return s.Lags(10) })
		var before kadm.Offsets
		before.AddOffset(r.Topic, 0, int64(next+5), -1)
		deleted, err := r.Admin.DeleteRecords(r.T.Context(), before)
		require.NoError(r.T, err)
		require.NoError(r.T, deleted.Error())
		_, err = r.API.Resume(r.T.Context(), "t", api.Resume{})
		require.NoError(r.T, err)

		cause := fmt.Sprintf("retention dropped offsets %d to %d of partition 0", next, next+4)
		r.AwaitReason("stopped", cause)
		other.Send(0, `{"x":1}`)
		testbed.Await(r.T, "the other table", func() bool { return r.Values("SELECT count(*) FROM other") == fmt.Sprint(round+1) })
		assert.Equal(r.T, fmt.Sprint(next), r.Values("SELECT max(x) FROM t"))
		acceptLoss(r, cause)
		r.Expect(int64(15+5*round), 0)
	}
}

func recreatedTopic(r *Rig) {
	recreate := func(partitions int32) {
		_, err := r.Admin.DeleteTopic(r.T.Context(), r.Topic)
		require.NoError(r.T, err)
		r.Create(partitions)
	}
	r.Create(3)
	r.Send(0, Numbers(1, 5)...)
	r.Send(2, Numbers(6, 10)...)
	r.Start()
	r.ExpectNumbers(1, 10)
	recreate(1)
	r.Send(0, Numbers(11, 30)...)
	r.AwaitReason("stopped", "was deleted and made again")
	assert.Equal(r.T, "10", r.Values("SELECT count(*) FROM t"))
	acceptLoss(r, "was deleted and made again")
	r.ExpectNumbers(1, 30)

	// While the daemon is down, the next topic grows past the stored offset.
	r.Stop()
	recreate(3)
	r.Send(0, Numbers(31, 60)...)
	r.Send(2, Numbers(61, 70)...)
	r.Start()
	acceptLoss(r, "was deleted and made again")
	r.ExpectNumbers(1, 70)
	r.Start()
	r.ExpectNumbers(1, 70)
	assert.Equal(r.T, "70", r.Values("SELECT count(DISTINCT _priority) FROM t"))
}

// Lead makes a broker the leader of the topic's partition 0.
func Lead(r *Rig, c Cluster, broker int32) {
	c.Move(r, broker)
	testbed.Await(r.T, "the new leader", func() bool {
		metadata, err := r.Admin.Metadata(r.T.Context(), r.Topic)
		p, found := metadata.Topics[r.Topic].Partitions[0]
		return err == nil && found && p.Leader == broker
	})
}

func leaderChange(r *Rig, c Cluster) {
	r.Create(1)
	r.Start()
	for round := range 3 {
		r.Send(0, Numbers(2000*round+1, 2000*round+1000)...)
		Lead(r, c, int32(round%2))
		r.Send(0, Numbers(2000*round+1001, 2000*round+2000)...)
		r.ExpectNumbers(1, int64(2000*round+2000))
	}
}

func brokerDown(r *Rig, c Cluster) {
	r.Create(1)
	Lead(r, c, 1)
	r.Send(0, Numbers(1, 1000)...)
	r.Start()
	r.ExpectNumbers(1, 1000)
	r.Send(0, Numbers(1001, 2000)...)
	c.Stop(r.T)
	r.AwaitReason("paused", "trying again")
	r.Await("an unknown lag", func(s api.TableStatus) bool { return s.LagMessages == nil })

	late := NewRig(r.T, r.broker)
	late.Topic = r.Topic
	late.Start()
	late.AwaitReason("paused", "cannot reach Kafka at "+r.broker)
	assert.Equal(r.T, "0", late.Values("SELECT count(*) FROM t"))

	c.Start(r.T)
	r.Send(0, Numbers(2001, 3000)...)
	r.ExpectNumbers(1, 3000)
	late.ExpectNumbers(1, 3000)
}

// logCut has a leader come back without the last messages, as a replica that lagged
// does in an unclean election. The log has grown back by the time that the daemons look.
func logCut(r *Rig, c Cluster) {
	r.Create(1)
	Lead(r, c, 1)
	r.Send(0, Numbers(1, 5)...)
	earlier := r.T.TempDir()
	c.Stop(r.T)
	require.NoError(r.T, os.CopyFS(earlier, os.DirFS(c.Data())))
	c.Start(r.T)
	r.Send(0, Numbers(6, 10)...)
	r.Start()
	r.ExpectNumbers(1, 10)
	r.Stop()
	// This one has read nothing, and would pass over messages all the same.
	late := NewRig(r.T, r.broker)
	late.Topic, late.Table = r.Topic, r.Table+", start: latest"
	late.Start()
	late.Expect(0, 0)
	late.Stop()

	c.Stop(r.T)
	require.NoError(r.T, os.RemoveAll(c.Data()))
	require.NoError(r.T, os.CopyFS(c.Data(), os.DirFS(earlier)))
	c.Start(r.T)
	Lead(r, c, 0)
	r.Join(r.Topic)
	r.Send(0, Numbers(11, 30)...)
	for rig, first := range map[*Rig]int64{r: 1, late: 11} {
		rig.Start()
		acceptLoss(rig, "was cut at or before offset 5 after 10 were read")
		rig.ExpectNumbers(first, 30)
		rig.Start()
		rig.ExpectNumbers(first, 30)
	}
}
