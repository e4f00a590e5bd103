// Package synopsis keeps a table's samples and rollups in step with its base table,
// and shows queries all of them as of one batch.
//
// Whoever commits to the base table must, in order:
//
//  1. commit a batch;
//  2. call Keeper.Fold with it, or Keeper.Sync if the outcome is unknown or rows were deleted;
//  3. only then commit the next.
//
// A batch may have rows that leave, by an update of their key or by a delete. The keeper reads those from the base table.
//
// Building, refilling and checkpointing go on in the background, in Keeper.Run.
//
// The two kinds of synopsis are packages sample and rollup. Package band divides a sample's
// strata by the size of their values, and package sketch has a rollup's distinct counts and quantiles.
// Package tune chooses the ones that the daemon builds for itself.
package synopsis

import (
	"context"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
)

// Definition is one sample or rollup that a keeper should have.
type Definition interface {
	Name() string
	// SelfBuilt is true if the daemon has chosen it, and may drop it. No query can name such a one.
	SelfBuilt() bool
	// Fingerprint changes whenever what is kept would differ.
	Fingerprint() string
	// StoredSchema returns the columns of stored.NAME.
	StoredSchema() row.Schema
	// Build makes it from the base table as of a position.
	Build(ctx context.Context, base basetable.Reader, at basetable.Position) (Live, error)
	// Restore makes it from a checkpoint of the same fingerprint.
	Restore(content state.Content) (Live, error)
}

// Deriver is a Definition whose first build another synopsis may spare its scan.
type Deriver interface {
	// Derivation returns what makes it from one of the views, as of their batch, or nil if none will do.
	Derivation(views []View) func(context.Context) (Live, error)
}

// Folder takes in batches.
type Folder interface {
	// Fold takes in rows whose schema starts as the table's Prioritised, and keeps no
	// reference to them. No row's content may fail it. After an error it is rebuilt.
	Fold(ctx context.Context, rows *row.Batch) error
	// Remove is the reverse of Fold, for one or more rows that were folded in. A batch's leavers go before its new rows.
	// What cannot be subtracted is marked, and a view never serves it.
	Remove(ctx context.Context, rows *row.Batch) error
}

// Live is a synopsis that takes in batches. One goroutine at a time uses it.
type Live interface {
	Folder
	// View returns the present state, which later folds do not change.
	View() View
	// Stale says why it should be built again, or is zero.
	Stale() Staleness
}

// Staleness is why a synopsis is to be built.
type Staleness struct {
	Reason string
	// CanWait lets a backlog go first.
	CanWait bool
}

// Refiller is a View that makes up for its staleness at less cost than a build.
type Refiller interface {
	// Refill makes a new one from the view and the base table, which are both as of the position.
	Refill(ctx context.Context, base basetable.Reader, at basetable.Position) (Live, error)
}

// View is a synopsis as of one batch. It is safe for concurrent use.
type View interface {
	// Missed is that of its Misses.
	Missed() bool
	Checkpoint() (state.Content, error)
	// Stored returns the rows of stored.NAME.
	Stored() []*row.Batch
	// Verify returns how the view differs from the base table as of the same batch.
	Verify(ctx context.Context, base basetable.Reader, upTo basetable.Batch) (differences []string, err error)
}

// State is what status calls a synopsis.
type State string

// The states.
const (
	Building  State = "building"
	Ready     State = "ready"
	Refilling State = "refilling"
)

// Member is a synopsis in a snapshot.
type Member struct {
	Definition Definition
	State      State
	// Reason explains any state but Ready.
	Reason string
	// View is nil while it is Building.
	View View
	// Builds does not count a start from a checkpoint.
	Builds int64
}

// Snapshot is a table as of one batch. Every route of a query reads the same one.
type Snapshot struct {
	basetable.Position
	Members []Member

	replaced chan struct{}
}

// Member finds a synopsis by name, whatever the letter case.
func (s *Snapshot) Member(name string) (Member, bool) {
	for _, m := range s.Members {
		if strings.EqualFold(m.Definition.Name(), name) {
			return m, true
		}
	}
	return Member{}, false
}

// Settled reports whether every synopsis is ready.
func (s *Snapshot) Settled() bool {
	for _, m := range s.Members {
		if m.State != Ready {
			return false
		}
	}
	return true
}

// Failed reports whether the synopsis's last build failed.
func (m Member) Failed() bool { return strings.HasPrefix(m.Reason, buildFailed) }
