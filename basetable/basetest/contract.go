package basetest

import (
	"encoding/json"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

func commits(r *trial) {
	r.Zero(r.position().Batch)
	r.commit(r.next(3))
	r.commit(r.next(0))
	last := r.next(2)
	at := r.commit(last)
	r.Equal([2]int64{3, 5}, [2]int64{int64(at.Batch), at.Rows})

	again := r.next(1)
	again.After = last.After
	_, err := r.table.Commit(r.Context(), again)
	r.Error(err, "a commit must follow the last batch")
	offsets, err := r.table.Offsets(r.Context())
	r.NoError(err)
	r.Equal(last.Offsets, offsets)

	r.Equal([]int64{1, 2, 3}, r.ids(r.table, 0, 2))
	r.Equal([]int64{4, 5}, r.ids(r.table, 1, 9))
	r.Equal("3 3 1 1", r.ask("count(*), max(_offset), max(_batch), max(_sample_factor)::INT",
		r.table.Relation(2, []string{row.OffsetColumn, row.BatchColumn, row.SampleFactorColumn})))
}

func reject(offset int64) basetable.Reject {
	return basetable.Reject{
		Topic: "events", Offset: offset, KafkaTime: 7, Reason: "not JSON",
		Message: []byte{'{', 0xff, 0}, Key: []byte{0xfe}, Headers: []byte{2, 2, 'h', 0},
	}
}

func (r *trial) rejects(after basetable.Reject) []basetable.Reject {
	stored, err := r.table.Rejects(r.Context(), after, 1e6)
	r.NoError(err)
	return stored
}

func rejects(r *trial) {
	c := r.next(0)
	c.Rejects, c.KeepRejects = []basetable.Reject{reject(1), reject(2), reject(3), reject(4)}, 3
	r.EqualValues(4, r.commit(c).Rejected)
	r.Equal(c.Rejects[1:], r.rejects(basetable.Reject{}))
	r.Equal(c.Rejects[3:], r.rejects(reject(3)))

	replay := r.next(1)
	replay.Replayed = []basetable.Reject{reject(2)}
	at := r.commit(replay)
	r.EqualValues(3, at.Rejected)
	replay.After = at.Batch
	_, err := r.table.Commit(r.Context(), replay)
	r.ErrorIs(err, basetable.ErrRejectGone)
	r.Equal(at, r.position())
	r.Equal([]int64{1}, r.ids(r.table, 0, 9), "a commit that fails stores none of its rows")
}

func definitions(r *trial) {
	before, earlier := r.commit(r.next(2)), r.table
	for want, keys := range map[string]string{
		"column kind": "columns: {id: bigint}", "column id": "columns: {id: int, kind: string}", "seed": "seed: 1, " + columns,
	} {
		def := r.config(keys, "").Tables[0]
		_, err := r.base.Check(r.Context(), def)
		r.ErrorContains(err, want)
		_, err = r.base.Table(r.Context(), def)
		r.ErrorContains(err, want)
	}
	const wider = "columns: {more: bigint, kind: string, ID: bigint}"
	_, err := r.base.Check(r.Context(), r.config(wider, "").Tables[0])
	r.NoError(err)
	r.define(columns) // Check has added no column
	r.define(wider)
	r.Equal(before.ID, r.commit(r.next(1)).ID)
	r.Equal("3 3", r.ask("count(id), sum(more)", r.table.Relation(2, nil)))
	r.Equal([]int64{1, 2}, r.ids(earlier, 0, 1))
}

func archive() []*basetable.Archive {
	rows := &row.Batch{}
	rows.Add("n", row.Of(row.Int64.Type(), []int64{41, 42}))
	return []*basetable.Archive{{Name: "daily", Key: "key", Meta: json.RawMessage(`{"a":1}`), Rows: rows}}
}

func (r *trial) holdsArchive(from basetable.Reader) {
	a, err := basetable.ArchiveOf(r.Context(), from, "DAILY")
	r.NoError(err)
	r.NotNil(a)
	r.Equal(`key {"a":1}`, a.Key+" "+string(a.Meta))
	r.Equal([]int64{41, 42}, row.Values[int64](a.Rows.Column("n")))
}

func reopening(r *trial) {
	c := r.next(3)
	c.Rejects = []basetable.Reject{reject(1)}
	at, err := r.table.Delete(r.Context(), basetable.Deletion{From: r.commit(c), Where: "id = 2", Archives: archive()})
	r.NoError(err)
	r.NoError(r.table.SetPaused(r.Context(), true))
	r.base = r.base.Reopen()
	r.define(columns)
	r.Equal(at, r.position())
	r.Equal([]int64{1, 3}, r.ids(r.table, 0, 1))
	r.Equal(c.Rejects, r.rejects(basetable.Reject{}))
	r.holdsArchive(r.table)
	paused, err := r.table.Paused(r.Context())
	r.NoError(err)
	r.True(paused)
}

func deletes(r *trial) {
	d := basetable.Deletion{From: r.commit(r.next(6)), Where: "kind <> 'it''s 0'", Archives: archive()}
	doomed, err := r.table.Doomed(r.Context(), d)
	r.NoError(err)
	r.commit(r.next(2))
	r.EqualValues(3, doomed.Rows)
	r.Equal([]int64{1, 2, 4}, r.ids(doomed, 0, 2), "a NULL does not meet the condition")

	at, err := r.table.Delete(r.Context(), d)
	r.NoError(err)
	r.Equal([4]basetable.Batch{3, 3, 3, 5}, [4]basetable.Batch{at.Batch, at.LastLeft, at.LastDelete, basetable.Batch(at.Rows)})
	r.Equal([]int64{1, 2, 4}, r.left(1, 3))
	r.Empty(r.left(1, 2))
	r.NoError(r.base.Compact(r.Context()))
	r.Equal([]int64{3, 5, 6, 7, 8}, r.ids(r.table, 0, 3), "rows of later batches stay")
	r.holdsArchive(r.table)

	d.Where = "true"
	_, err = r.table.Delete(r.Context(), d)
	r.ErrorIs(err, basetable.ErrRowsLeft)
	r.Equal(at, r.position())
	r.Len(r.ids(r.table, 0, 3), 5)
}

// samples has the base count and draw, and then count again what the sample has folded in by itself.
func samples(r *trial) {
	compute, err := engine.Open(engine.Options{Threads: 1})
	r.NoError(err)
	defer compute.Close()
	first, second := r.commit(r.next(3000)), r.next(1000)
	r.commit(second)
	for _, shape := range []string{"qcs: [kind]", "qcs: [], measures: [id]", "qcs: [id % 50, kind], max_strata: 20"} {
		c := r.config(columns, "samples: [{name: s, table: events, fraction: 0.1, min_rows: 0, "+shape+"}]")
		def := &sample.Definition{Config: c.Samples[0], Schema: r.def.Schema(), Engine: compute}
		live, err := def.Build(r.Context(), r.table, first)
		r.NoError(err)
		view, ok := live.View().(*sample.View)
		r.True(ok)
		r.EqualValues(3000, view.Rows, shape)
		r.InDelta(300, view.Kept, 6, shape)
		r.NoError(live.Fold(r.Context(), second.Rows))
		differences, err := live.View().Verify(r.Context(), r.table, first.Batch+1)
		r.NoError(err)
		r.Empty(strings.Join(differences, "\n"), shape)
	}
}
