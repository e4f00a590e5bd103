package basetest

import (
	"time"

	"github.com/stratad/stratad/basetable"
)

func purges(r *trial) {
	c := r.next(1)
	c.Rejects = []basetable.Reject{reject(1), reject(2)}
	r.commit(c)
	purged, err := r.table.PurgeRejects(r.Context())
	r.NoError(err)
	r.EqualValues(2, purged)
	r.Zero(r.position().Rejected)
	r.NoError(r.base.Compact(r.Context()))

	c = r.next(0)
	c.Rejects = []basetable.Reject{reject(3)}
	r.commit(c)
	r.Equal(c.Rejects, r.rejects(basetable.Reject{}))
}

func terms(r *trial) {
	want := basetable.Retention{Clock: "t", Rows: time.Hour, Rollups: map[string]time.Duration{"daily": 2 * time.Hour}}
	r.NoError(r.table.SetRetention(r.Context(), want))
	sources := basetable.Sources{Topic: "events", Columns: map[string]basetable.Source{"id": {Path: "a.b", Unit: "s"}}}
	r.NoError(r.table.SetSources(r.Context(), sources))
	r.base = r.base.Reopen()
	r.define(columns)
	stored, err := r.table.Retention(r.Context())
	r.NoError(err)
	r.Equal(want, stored)
	storedSources, err := r.table.Sources(r.Context())
	r.NoError(err)
	r.Equal(sources, storedSources)
}

// formulas lets a store compute its rows again or refuse, but not keep two meanings in one column.
func formulas(r *trial) {
	with := func(more string) string { return "columns: {id: bigint, kind: string, " + more + "}" }
	r.define(with("same: {expr: id}")) // next gives each number the row's id
	before := r.commit(r.next(3))
	r.base = r.base.Reopen()
	r.define(with("same: {expr: id}"))
	r.Equal(before.Generation, r.position().Generation)

	_, err := r.base.Table(r.Context(), r.config(with("same: bigint"), "").Tables[0])
	r.ErrorContains(err, "column same")
	for column, keys := range map[string]string{
		"same": with("same: {expr: id * 3}"), "added": with("same: {expr: id}, added: {expr: id * 3}"),
	} {
		table, err := r.base.Table(r.Context(), r.config(keys, "").Tables[0])
		if err != nil {
			r.ErrorContains(err, "column "+column)
			continue
		}
		r.Equal("18", r.ask("sum("+column+")::BIGINT", table.Relation(before.Batch, nil)))
		r.Greater(r.position().Generation, before.Generation)
	}
}
