package synopsis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
)

// Expiry is one run of retention on a table.
type Expiry struct {
	Now time.Time
	// Before is the time from which the table keeps its rows. It is zero if the table keeps them all.
	Before time.Time
}

// Archiver is a Definition that keeps something of expired rows. Its Build and Verify read that with basetable.ArchiveOf.
type Archiver interface {
	// ArchiveKey changes whenever an archive would no longer suit.
	ArchiveKey() string
	// Archive returns old, which may be nil, with the expired rows taken in and its own expired part left out.
	// It returns old itself for no change, and nil for no archive.
	Archive(ctx context.Context, old *basetable.Archive, expired basetable.Reader, at basetable.Position, e Expiry) (*basetable.Archive, error)
}

// DeleteFollower is a Live with more to do after a delete than to remove its rows, such as to take in its new archive.
type DeleteFollower interface {
	// AfterDelete is called once it has taken in all up to a batch. No delete is later than that.
	AfterDelete(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error
}

func findArchive(archives []*basetable.Archive, def Definition) *basetable.Archive {
	return basetable.FindArchive(archives, def.Name())
}

// archive returns the table's archives after an expiry.
func archive(ctx context.Context, members []Member, old []*basetable.Archive, expired basetable.Reader, e Expiry) ([]*basetable.Archive, error) {
	at, err := expired.Position(ctx)
	if err != nil {
		return nil, err
	}
	var archives []*basetable.Archive
	for _, m := range members {
		archiver, ok := m.Definition.(Archiver)
		if !ok {
			continue
		}
		a, err := archiver.Archive(ctx, findArchive(old, m.Definition), expired, at, e)
		if err != nil {
			return nil, fmt.Errorf("keep the expired buckets of %s: %w", m.Definition.Name(), err)
		}
		if a != nil {
			a.Name, a.Key = m.Definition.Name(), archiver.ArchiveKey()
			archives = append(archives, a)
		}
	}
	return archives, nil
}

// CheckArchives refuses definitions that would leave an archive with no rollup that suits it.
func CheckArchives(archives []*basetable.Archive, defs []Definition) error {
	for _, a := range archives {
		if !slices.ContainsFunc(defs, func(def Definition) bool {
			archiver, ok := def.(Archiver)
			return ok && strings.EqualFold(def.Name(), a.Name) && archiver.ArchiveKey() == a.Key
		}) {
			return fmt.Errorf("rollup %s holds buckets whose rows have expired, and this change would lose them; "+
				"put its definition back, and add any new one under a new name. "+
				"To give them up, first set its retention to the table's, and run `stratad expire TABLE --accept-loss`", a.Name)
		}
	}
	return nil
}
