//go:build interop

package postgres

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// attachedQueries name the schema remote, in which another database shows stratad's tables.
var attachedQueries = []string{
	"SELECT * FROM remote.customers ORDER BY customer_id",
	"SELECT * FROM remote.sales WHERE quantity / 10 = 2 AND invoice_date >= '2011-06-01' ORDER BY id",
	"SELECT country, count(*), sum(amount) FROM remote.sales WHERE country IN ('France', 'EIRE') GROUP BY 1 ORDER BY 1",
	"SELECT segment, count(*) FROM remote.sales JOIN remote.customers USING (customer_id) GROUP BY 1 ORDER BY 1",
	"SELECT customer_id FROM remote.sales ORDER BY customer_id DESC LIMIT 1",
}

func TestOtherDatabasesAttach(t *testing.T) {
	t.Parallel()
	p := newPair(t, 250, synopsesYAML)
	t.Run("postgres_fdw", func(t *testing.T) {
		host, port, _ := net.SplitHostPort(p.Postgres)
		through, direct := connect(t, p.theirs), connect(t, p.theirs)
		execute(t, through, fmt.Sprintf(`CREATE EXTENSION postgres_fdw; CREATE SCHEMA remote;
			CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host '%s', port '%s', options '-c stratad.error=0');
			CREATE USER MAPPING FOR analyst SERVER s OPTIONS (user 'analyst', password 'secret');
			IMPORT FOREIGN SCHEMA public FROM SERVER s INTO remote`, host, port))
		for _, sql := range attachedQueries {
			got, truth := ask(t, through, sql), ask(t, direct, strings.ReplaceAll(sql, "remote.", ""))
			require.Nil(t, got.failure, sql)
			assert.NotEmpty(t, truth.rows, sql)
			assert.Equal(t, truth, got, sql)
		}
	})
	t.Run("DuckDB", func(t *testing.T) {
		args := append([]string{"testdata/attach.py", p.ours, p.theirs}, attachedQueries...)
		python := exec.CommandContext(t.Context(), testbed.Tool(t, "duckdb-postgres/bin/python"), args...)
		output, err := python.CombinedOutput()
		require.NoError(t, err, "%s", output)
	})
}
