// Package source puts everything that can answer a block behind one interface: a sample's totals,
// a rollup, a sample's rows, and the base table.
//
// [Query.Candidates] lists them, cheapest first. The router reads the first that has an offer for all
// groups, and has the contract judge that partial. While the contract wants some groups
// better, it asks the sources what those would cost, reads the cheapest, and merges:
//
//	SELECT month(date), count(*) FROM flights WHERE delay > 0 GROUP BY 1
//
//	totals by_origin   no offer: its QCS does not settle month(date)
//	sample by_origin   its first rows give six months, and July as a gap that may have rows
//	contract           wants July
//	sample by_origin   could read more rows, which costs more than
//	base flights       a look-up of July, in the one row group that has such dates
//
// A source that is unsure makes no offer, so the worst outcome is a slow, exact answer. Nor does
// a sample go on once it is clear that the base table must be scanned all the same: see cost.go.
package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/query/join"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// Source gives a block's groups. A nil want is for all of them.
type Source interface {
	// Route says what it is and why it suits the block. That can grow as it is read.
	Route() answer.Route
	// Offer returns about how long Read would take, or why the source cannot give those groups, or not any better.
	Offer(ctx context.Context, want *contract.Want) (time.Duration, error)
	// Read must follow an offer for the same want. It may still find that it cannot answer.
	Read(ctx context.Context, want *contract.Want) (*contract.Partial, error)
}

var errNoBetter = errors.New("it cannot give those groups any better")

// Futile is why a sample was not read: its cells show that its estimates would miss the contract.
type Futile struct{ error }

// Scans holds a source to the limits on reading the base table.
type Scans interface {
	// Edges waits until so many rows may be read for a rollup. Many count as a scan.
	Edges(ctx context.Context, rows int64) error
	// LookUp waits until the table may be scanned for some groups.
	LookUp(ctx context.Context) error
}

// Query is a block, and all that its sources work with. One goroutine uses it, and releases it.
type Query struct {
	*plan.Block
	Contract contract.Contract
	// Zoned is true where the session's time zone is not the UTC that the synopses were made in.
	Zoned bool
	// Selective is true if the outer query may drop groups, so that not all need be known.
	Selective bool
	// Only names the one synopsis that may answer, with no base table. It is empty where any may.
	Only string

	Fact     *catalog.Table
	Snapshot *synopsis.Snapshot
	// Joined is nil where the block has no joins.
	Joined *join.Tables
	// Compute and BaseEngine are the engines for synopses and for base tables.
	Compute, BaseEngine *engine.DB
	Scans               Scans
	// Disorders may be nil.
	Disorders *Disorders
	// Barred returns why the audit keeps a synopsis from estimating this block, or nil.
	Barred func(synopsis.Definition) error

	// estimating has the samples that were prepared. spent is about how long reading them has taken.
	estimating []*estimate.Query
	spent      time.Duration
	// disorder is the share of the table that a scan reads however short the filter's range of time.
	disorder float64
}

func (q *Query) barred(def synopsis.Definition) error {
	if q.Barred == nil || !q.Contract.Promises() {
		return nil
	}
	if why := q.Barred(def); why != nil {
		return Futile{why}
	}
	return nil
}

// Release ends the life of the partials that were read.
func (q *Query) Release() {
	for _, e := range q.estimating {
		e.Release()
	}
	q.estimating = nil
}

// Candidate is a synopsis, as a source for a block.
type Candidate struct {
	Source
	// Outranked says why a better sample is read in its place, or is empty.
	Outranked string
	// SelfBuilt is true of a synopsis that nobody declared. Its miss is no reason to refuse a strict query.
	SelfBuilt bool
}

// Candidates returns the synopses in the order in which they are tried.
func (q *Query) Candidates() []Candidate {
	var samples []*sample.View
	var rollups []*rollup.View
	var building []Candidate
	for _, m := range q.Snapshot.Members {
		if q.Only != "" && m.Definition.Name() != q.Only {
			continue
		}
		if m.View == nil && m.Definition.SelfBuilt() {
			continue
		}
		switch view := m.View.(type) {
		case *sample.View:
			// Nobody asked for it, so it must not bring answers that may be wrong where there were exact ones.
			if q.Contract.Promises() || q.Contract.Exact() || !m.Definition.SelfBuilt() {
				samples = append(samples, view)
			}
		case *rollup.View:
			rollups = append(rollups, view)
		default:
			why := fmt.Errorf("%s is %s: %s", m.Definition.Name(), m.State, m.Reason)
			building = append(building, refusing(KindOf(m.Definition), m.Definition.Name(), Unready{why}))
		}
	}
	ranked := q.rank(samples)
	return slices.Concat(q.aggregated(ranked, rollups), q.samples(ranked), building)
}

// Unready is why a synopsis that is still being built cannot answer.
type Unready struct{ error }

// KindOf returns the kind of route that a synopsis gives.
func KindOf(def synopsis.Definition) answer.Kind {
	if _, ok := def.(*rollup.Definition); ok {
		return answer.Rollup
	}
	return answer.Sample
}

// refusal is a source that has no offer.
type refusal struct {
	route answer.Route
	why   error
}

func refusing(kind answer.Kind, name string, why error) Candidate {
	route := answer.Route{Kind: kind, Name: name}
	if errors.As(why, new(Unready)) {
		route.Reason = why.Error()
	}
	return Candidate{Source: refusal{route, why}, Outranked: route.Reason}
}

func (r refusal) Route() answer.Route { return r.route }

func (r refusal) Offer(context.Context, *contract.Want) (time.Duration, error) { return 0, r.why }

func (r refusal) Read(context.Context, *contract.Want) (*contract.Partial, error) { return nil, r.why }

// List returns the groups that some keys have among the rows that pass a filter, if totals or a rollup
// know them without the base table. It also returns which did.
func (q *Query) List(ctx context.Context, keys []*ast.Expr, filter *ast.Expr) (*row.Batch, answer.Route) {
	block := &plan.Block{Table: q.Table, Filter: filter, Groups: keys, Aggregates: []*ast.Expr{ast.Fn("count_star")}}
	listing := &Query{Block: block, Zoned: q.Zoned, Fact: q.Fact, Snapshot: q.Snapshot, Compute: q.Compute}
	return listing.Exactly(ctx)
}

// Exactly returns the block's groups from totals or a rollup, and which gave them; or nil. The contract must allow
// no error. A rollup's edges are read only if Scans is set.
func (q *Query) Exactly(ctx context.Context) (*row.Batch, answer.Route) {
	for _, c := range q.Candidates() {
		if _, err := c.Offer(ctx, nil); err != nil || (c.Route().Kind == answer.Mixed && q.Scans == nil) {
			continue
		}
		if p, err := c.Read(ctx, nil); err == nil {
			return p.Groups, c.Route()
		}
	}
	return nil, answer.Route{}
}
