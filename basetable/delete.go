package basetable

import (
	"context"
	"encoding/json"
	"errors"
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

// Doomed is the rows that a deletion would remove. They change only if rows leave the table.
type Doomed struct {
	Reader
	Rows int64
}

// Deleter removes rows.
type Deleter interface {
	// Doomed changes nothing.
	Doomed(ctx context.Context, d Deletion) (Doomed, error)

	// Delete commits a batch in which the rows leave and the archives are stored. It fails if any row has left since
	// the deletion's position. No commit may run meanwhile. After an error it may or may not be done: Position tells.
	Delete(ctx context.Context, d Deletion) (Position, error)
}

// ErrRowsLeft is returned for a deletion that was chosen from rows of which some have left.
var ErrRowsLeft = errors.New("rows have left the table since the deletion was planned")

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
	return FindArchive(archives, name), err
}

// FindArchive returns a rollup's among a table's, or nil.
func FindArchive(archives []*Archive, name string) *Archive {
	for _, a := range archives {
		if strings.EqualFold(a.Name, name) {
			return a
		}
	}
	return nil
}
