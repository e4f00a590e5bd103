package engine

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExecSerialStoresAllOrReportsWhyNot(t *testing.T) {
	db := open(t)
	serial := func(ctx context.Context, sql string) error {
		return db.With(func(c *Conn) error { return c.ExecSerial(ctx, sql) })
	}
	require.NoError(t, serial(t.Context(), "CREATE TABLE t (n BIGINT NOT NULL)"))
	require.NoError(t, serial(t.Context(), "INSERT INTO t FROM range(300000)"))
	require.ErrorContains(t, serial(t.Context(), "INSERT INTO t SELECT nullif(i, 299999) FROM range(300000) r(i)"), "NOT NULL")
	require.ErrorContains(t, serial(t.Context(), "COMMIT"), "no transaction is active")
	short, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, serial(short, "INSERT INTO t SELECT sum(i % 2) FROM range(1000000000000) r(i)"), context.DeadlineExceeded)
	assert.EqualValues(t, 300000, query(t, db, "SELECT count(*) FROM t").Columns[0].Int64(0))
}
