//go:build interop

// Package postgres holds stratad against a real PostgreSQL with the same rows.
package postgres

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

const tablesYAML = `
tables:
  - name: sales
    topic: sales
    columns: {id: bigint, invoice_no: string, stock_code: string, description: string, quantity: int,
      invoice_date: timestamp, unit_price: "decimal(10,3)", customer_id: int, country: string, amount: "decimal(12,3)"}
  - name: customers
    topic: customers
    columns: {customer_id: int, name: string, joined: date, score: double, active: boolean, segment: string}`

const synopsesYAML = `
samples:
  - {name: by_country, table: sales, qcs: [country], fraction: 0.2, min_rows: 0, measures: []}
rollups:
  - name: daily
    table: sales
    group_by: ["date_trunc('day', invoice_date) AS day", country]
    totals: [amount, quantity]`

const tablesSQL = `
CREATE TABLE sales (id bigint, invoice_no text, stock_code text, description text, quantity int,
	invoice_date timestamp, unit_price numeric(10,3), customer_id int, country text, amount numeric(12,3));
CREATE TABLE customers (customer_id int, name text, joined date, score float8, active boolean, segment text)`

const customers = `SELECT 12346 + 20 * i AS customer_id,
	['Ann Lee', 'bob o''neil', 'Émile Zoé', ' padded ', '', '50% off_x', 'a,b,,c',
		'back\slash', NULL, 'MARY-JO smith'][1 + i % 10] AS name,
	CASE WHEN i % 17 > 0 THEN DATE '2009-12-25' + CAST(3 * i AS INTEGER) END AS joined,
	CASE WHEN i % 11 > 0 THEN (i * 37 % 201 - 60) / 8 END AS score, CASE WHEN i % 7 > 0 THEN i % 3 = 0 END AS active,
	['retail', 'Trade', 'online', NULL][1 + i % 4] AS segment FROM range(300) AS t(i)`

// pair is stratad and PostgreSQL, by their URLs.
type pair struct {
	*testbed.Served
	ours, theirs string
}

// newPair loads both with one in so many of the retail rows.
func newPair(t *testing.T, oneIn int, synopses string) *pair {
	sales := fmt.Sprintf(`SELECT file_row_number // %d AS id, * EXCLUDE (file_row_number)
		FROM read_parquet(%s, file_row_number = true) WHERE file_row_number %% %[1]d = 0`,
		oneIn, ast.Text(testbed.DataFile(t, "retail.parquet")))
	p := &pair{theirs: testbed.StartPostgres(t)}
	// PostgreSQL may run as another OS user, whom stratad admits only with a password.
	hash, err := access.HashPassword("secret")
	require.NoError(t, err)
	users := fmt.Sprintf("users: [{name: analyst, password_hash: %q}]", hash)
	p.Served = testbed.ServeTables(t, users, tablesYAML+synopses, map[string]string{"sales": sales, "customers": customers})
	p.ours = "postgresql://analyst:secret@" + p.Postgres + "/stratad?sslmode=disable"
	theirs := connect(t, p.theirs)
	execute(t, theirs, tablesSQL)
	for _, table := range []string{"sales", "customers"} {
		_, err := theirs.CopyFrom(t.Context(), p.csv(table), "COPY "+table+" FROM STDIN CSV")
		require.NoError(t, err)
	}
	execute(t, theirs, "ANALYZE")
	return p
}

// csv returns the rows that a table was given.
func (p *pair) csv(table string) *bytes.Buffer {
	rows, text := p.Truth(p.T.Context(), "FROM "+table).Rows, new(bytes.Buffer)
	for i := range rows.Len() {
		fields := make([]string, len(rows.Columns))
		for k := range rows.Columns {
			if !rows.Columns[k].IsNull(i) {
				fields[k] = ast.Ident(rows.Columns[k].Text(i))
			}
		}
		text.WriteString(strings.Join(fields, ",") + "\n")
	}
	return text
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

func execute(t *testing.T, conn *pgconn.PgConn, script string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), script).ReadAll()
	require.NoError(t, err, script)
}
