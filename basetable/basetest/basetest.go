// Package basetest is the basetable contract as tests, for every base to run.
//
// The package serves stratad's own packages: its signatures use internal types.
package basetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
)

// Base is a store under test.
type Base struct {
	basetable.Store
	// Engine reads the tables' relations.
	Engine *engine.DB
	// Reopen closes the store, and opens the same data again.
	Reopen func() Base
}

// Run runs every test of the contract. open gives an empty store, and closes it when the test ends.
func Run(t *testing.T, open func(*testing.T) Base) {
	for name, test := range map[string]func(*trial){
		"commits": commits, "rejects": rejects, "definitions": definitions, "reopening": reopening, "deletes": deletes, "samples": samples,
		"purges": purges, "terms": terms, "formulas": formulas, "renames": renames,
		"keys": keyedCommits, "key collisions": keyCollisions, "key removal": keyRemoval, "tombstones": tombstones,
	} {
		t.Run(name, func(t *testing.T) {
			r := &trial{T: t, Assertions: require.New(t), base: open(t)}
			r.define(columns)
			test(r)
		})
	}
}

const columns = "columns: {id: bigint, kind: string}"

// trial is one test's table.
type trial struct {
	*testing.T
	*require.Assertions
	base  Base
	def   config.Table
	table basetable.Table
	sent  int64
}

func (r *trial) config(keys, more string) *config.Config {
	c, err := config.Parse("/stratad.yaml", fmt.Appendf(nil, "kafka: {brokers: [never-dialled.invalid:9092]}\ntables: [{name: Events, topic: events, %s}]\n%s", keys, more))
	r.NoError(err)
	return c
}

func (r *trial) define(keys string) {
	var err error
	r.def = r.config(keys, "").Tables[0]
	r.table, err = r.base.Table(r.Context(), r.def)
	r.NoError(err)
}

func (r *trial) position() basetable.Position {
	at, err := r.table.Position(r.Context())
	r.NoError(err)
	return at
}

// next returns a commit of rows whose ids go on from the last. Every fifth has no kind.
func (r *trial) next(rows int) basetable.Commit {
	b := row.NewBatch(r.def.Schema().Ingested())
	for range rows {
		r.sent++
		for i, f := range b.Schema {
			switch c := &b.Columns[i]; {
			case f.Name == row.PriorityColumn:
				row.Append(c, uint64(r.sent)*0x9e3779b97f4a7c15)
			case f.Type.Kind == row.Int32:
				row.Append(c, int32(0))
			case f.Type.Kind != row.String:
				row.Append(c, r.sent)
			case r.sent%5 == 0:
				c.AppendNull()
			default:
				c.AppendString(fmt.Sprint("it's ", r.sent%3))
			}
		}
	}
	return basetable.Commit{After: r.position().Batch, Rows: b, Offsets: []basetable.Offset{{Topic: "events", TopicID: "id", Epoch: 1, Next: r.sent, LeaderEpoch: 3, Tombstones: 2, TruncatedAt: 4}}}
}

func (r *trial) commit(c basetable.Commit) basetable.Position {
	at, err := r.table.Commit(r.Context(), c)
	r.NoError(err)
	r.Equal(at, r.position())
	return at
}

// ids returns those that Scan gives, in rising order.
func (r *trial) ids(from basetable.Reader, after, upTo basetable.Batch) (ids []int64) {
	r.NoError(from.Scan(r.Context(), after, upTo, func(b *row.Batch) error {
		ids = append(ids, row.Values[int64](b.Column("id"))...)
		return nil
	}))
	slices.Sort(ids)
	return ids
}

// ask returns the one row of a select list over a relation.
func (r *trial) ask(items, relation string) string {
	b, err := r.base.Engine.Query(r.Context(), "SELECT "+items+" FROM "+relation)
	r.NoError(err)
	values := make([]string, len(b.Columns))
	for i := range values {
		values[i] = b.Columns[i].Text(0)
	}
	return strings.Join(values, " ")
}
