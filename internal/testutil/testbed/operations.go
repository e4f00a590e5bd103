package testbed

import (
	"fmt"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/require"
)

// Delete removes rows from a table and from the oracle, and returns how many.
func (b *Bed) Delete(table, where string) int64 {
	deleted, err := b.Daemon.Delete(b.T.Context(), table, api.Delete{Where: where})
	require.NoError(b.T, err)
	require.NoError(b.T, b.Oracle.Exec(b.T.Context(), fmt.Sprintf("DELETE FROM %s WHERE %s", ast.Ident(table), where)))
	return deleted.Rows
}

// Expire runs retention as of a time. The oracle keeps its rows.
func (b *Bed) Expire(now time.Time) { require.NoError(b.T, b.Daemon.Expire(b.T.Context(), now)) }

// Reconfigure reloads the daemon with other YAML.
func (b *Bed) Reconfigure(yaml string) error {
	c := b.Parse(yaml)
	return b.Reload(b.T.Context(), func() (*config.Config, error) { return c, nil })
}
