package basetable

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

// Deletion chooses rows to remove.
type Deletion struct {
	// From is the position at which they are chosen. Rows of later batches stay.
	From Position
	// Where is a checked, deterministic SQL condition on the declared and stored hidden columns.
	Where string
	// Archives are all of the table's after the deletion.
	Archives []*Archive
}

// Split is a table as a deletion would part it. Neither side changes while batches are committed.
type Split struct {
	// Doomed has the rows that would go, and Remaining the others with the deletion's archives.
	Doomed, Remaining Reader
	// Rows counts the doomed ones.
	Rows int64
}

// Deleter removes rows. One deletion goes at a time, from its Split to its Delete.
type Deleter interface {
	// Split changes nothing.
	Split(ctx context.Context, d Deletion) (Split, error)

	// Delete removes the rows, stores the archives and raises the generation, in one transaction.
	// No commit may run meanwhile. After an error it may or may not be done: Position tells.
	Delete(ctx context.Context, d Deletion) (Position, error)
}

// Archive is what a rollup keeps of rows that retention has dropped. It cannot be rebuilt.
type Archive struct {
	// Name is the rollup's. Key covers the part of its definition that the content depends on.
	Name, Key string
	Meta      json.RawMessage
	Rows      *row.Batch
}

// Mentions reports whether the content may depend on a column.
func (a *Archive) Mentions(column string) bool {
	word := regexp.MustCompile(`(?i)(^|[^\pL\d_])` + regexp.QuoteMeta(column) + `($|[^\pL\d_=])`)
	return word.MatchString(a.Key)
}

// Archived is a Reader that has archives.
type Archived interface {
	Archives(ctx context.Context) ([]*Archive, error)
}

// ArchiveOf returns a rollup's archive, or nil if it has none.
func ArchiveOf(ctx context.Context, base Reader, name string) (*Archive, error) {
	archived, ok := base.(Archived)
	if !ok {
		return nil, nil
	}
	archives, err := archived.Archives(ctx)
	for _, a := range archives {
		if strings.EqualFold(a.Name, name) {
			return a, nil
		}
	}
	return nil, err
}
