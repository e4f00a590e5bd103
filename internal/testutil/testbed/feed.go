package testbed

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/require"
)

// Rows returns all that Load has given a table, in order.
func (b *Bed) Rows(table string) *row.Batch {
	rows, err := b.Oracle.Query(b.T.Context(), "FROM "+ast.Ident(table))
	require.NoError(b.T, err)
	return rows
}

// Feed commits rows in one batch, and leaves the oracle without them. It is the cheap way to load the same rows again.
func (b *Bed) Feed(table string, rows *row.Batch) { require.NoError(b.T, b.TryFeed(table, rows)) }

// TryFeed is Feed for a commit that may fail.
func (b *Bed) TryFeed(table string, rows *row.Batch) error {
	return b.commit(b.T.Context(), b.Table(table), rows)
}
