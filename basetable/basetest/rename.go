package basetest

import (
	"time"

	"github.com/stratad/stratad/basetable"
)

func renames(r *trial) {
	r.define("columns: {id: bigint, kind: string, same: {expr: id}}")
	at := r.commit(r.next(3))
	r.NoError(r.table.SetRetention(r.Context(), basetable.Retention{Clock: "kind", Rows: time.Hour}))
	r.NoError(r.table.SetSources(r.Context(), basetable.Sources{Columns: map[string]basetable.Source{"id": {Path: "id"}}}))

	const renamed = "columns: {serial: {type: bigint, renamed_from: [first, id]}, " +
		"sort: {type: string, renamed_from: kind}, equal: {expr: serial, renamed_from: same}}"
	_, err := r.base.Table(r.Context(), r.config(renamed, "").Tables[0])
	r.ErrorContains(err, "only a restart")
	// The key may stay in the file, or go.
	for _, keys := range []string{renamed, renamed, "columns: {serial: bigint, sort: string, equal: {expr: serial}}"} {
		r.base = r.base.Reopen()
		r.define(keys)
		r.Equal("6 6 3", r.ask("sum(serial)::BIGINT, sum(equal)::BIGINT, count(sort)", r.table.Relation(at.Batch, nil)))
		r.Equal(at.Generation, r.position().Generation)
	}
	retention, err := r.table.Retention(r.Context())
	r.NoError(err)
	r.Equal("sort", retention.Clock)
	sources, err := r.table.Sources(r.Context())
	r.NoError(err)
	r.Equal(map[string]basetable.Source{"serial": {Path: "id"}}, sources.Columns)
	at = r.commit(r.next(1))
	r.Equal("4", r.ask("count(serial)", r.table.Relation(at.Batch, nil)))
}
