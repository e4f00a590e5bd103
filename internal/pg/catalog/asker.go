package catalog

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Asker is who a query of the catalog runs for. One engine serves all, so what
// differs between them is set in its connection's variables before each query.
type Asker struct {
	// Listing has the names that they may see.
	Listing *catalog.Listing
	Viewer  activity.Viewer
	// ID is their own among the Clients.
	ID      int32
	Clients *activity.Registry
}

// stream runs a query for the asker.
func (q *Query) stream(ctx context.Context, asker Asker, sql string, fn func(*row.Batch) error) error {
	var refusal error
	signaller := func(signal activity.Signal) *engine.Action {
		return engine.NewAction(func(id int64) (found bool, _ error) {
			if id > 0 && id <= math.MaxInt32 {
				found, refusal = asker.Clients.Send(asker.Viewer, int32(id), signal)
			}
			return found, refusal
		})
	}
	cancel, terminate := signaller(activity.Cancel), signaller(activity.Terminate)
	defer cancel.Release()
	defer terminate.Release()

	clients := "NULL"
	if q.readsActivity {
		in := engine.InputOf(activityRows(asker.Clients.List(asker.Viewer)))
		defer in.Release()
		clients = "(SELECT list(client) FROM " + in.SQL() + " AS client)"
	}
	tables := make([]string, len(asker.Listing.Tables))
	for i, t := range asker.Listing.Tables {
		tables[i] = ast.Text(t.Config.Name)
	}
	variables := fmt.Sprintf(`SET VARIABLE tables = [%s]; SET VARIABLE pid = %d; SET VARIABLE clients = %s;
		SET VARIABLE cancel = %s; SET VARIABLE terminate = %s`,
		strings.Join(tables, ", "), asker.ID, clients, ast.Text(cancel.Key), ast.Text(terminate.Key))
	err := q.db.With(func(c *engine.Conn) error {
		if err := c.Exec(ctx, variables); err != nil {
			return err
		}
		return c.Stream(ctx, sql, fn)
	})
	if refusal != nil {
		return refusal
	}
	return err
}

// activityRows has the fields that pg_stat_activity reads in rows.sql.
func activityRows(clients []activity.Status) *row.Batch {
	type item = activity.Status
	return catalog.ViewOf("", func() []item { return clients },
		catalog.Int("pid", func(s item) int64 { return int64(s.ID) }),
		catalog.Text("usename", func(s item) string { return s.User }),
		catalog.Text("application_name", func(s item) string { return s.Application }),
		catalog.OptionalText("client_addr", func(s item) string {
			if s.Address == nil {
				return ""
			}
			return s.Address.IP.String()
		}),
		catalog.Int("client_port", func(s item) int64 {
			if s.Address == nil {
				return -1
			}
			return int64(s.Address.Port)
		}),
		catalog.Time("backend_start", func(s item) time.Time { return s.Start }),
		catalog.Time("xact_start", func(s item) time.Time { return s.TransactionStart }),
		catalog.Time("query_start", func(s item) time.Time { return s.QueryStart }),
		catalog.Time("state_change", func(s item) time.Time { return s.StateChange }),
		catalog.OptionalText("state", func(s item) string { return string(s.State) }),
		catalog.Text("query", func(s item) string { return s.Query }),
	).Rows()
}
