package basetable

import (
	"context"
	"errors"
	"strings"
)

// External is a base table whose rows are kept by someone else, and read where they lie.
// Its batch is 0, and it cannot be read, until a refresh has succeeded.
type External interface {
	Reader

	// Refresh takes up what has changed: new rows make a batch, and any other change
	// raises the generation too. If it fails, the table stays as it was.
	Refresh(ctx context.Context) error

	// Note says what status should tell of a table that is in order, or is empty.
	Note() string

	// Close ends the table. Queries that are reading it finish.
	Close()
}

// ErrChanged is returned for a read of an external table that is no longer as its last refresh found it.
var ErrChanged = errors.New("it has changed since the table's last refresh")

// Changed reports whether err is ErrChanged, even after the SQL engine has kept only its text.
func Changed(err error) bool { return err != nil && strings.Contains(err.Error(), ErrChanged.Error()) }

// ErrS3Down is returned once S3 has kept failing for as long as it is retried.
var ErrS3Down = errors.New("cannot read from S3")

// S3Down is to ErrS3Down as Changed is to ErrChanged.
func S3Down(err error) bool { return err != nil && strings.Contains(err.Error(), ErrS3Down.Error()) }
