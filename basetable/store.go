package basetable

import (
	"context"

	"github.com/stratad/stratad/config"
)

// Store holds tables that take rows from Kafka. Names are the same in any letter case.
type Store interface {
	// Check changes nothing. It fails for a definition that Table would refuse because stored
	// data would be lost, and otherwise returns the table's archives, if it has any.
	Check(ctx context.Context, def config.Table) ([]*Archive, error)

	// Table opens a table, and creates it or any new columns. No commit to it may run meanwhile.
	// Every stored row then has its computed columns by the definition; if one changes, the generation rises.
	// A Table that was opened earlier goes on reading the columns that it had.
	Table(ctx context.Context, def config.Table) (Table, error)

	// Compact frees the space of deleted rows.
	Compact(ctx context.Context) error
}
