package engine

import (
	"context"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"
)

// ExecSerial is Exec for one long statement that only one thread can work on at a time.
// Where one of DuckDB's own threads takes that work, Exec would spin on another core until it is done.
func (c *Conn) ExecSerial(ctx context.Context, sql string) error {
	return c.prepared(ctx, sql, func(statement duck.PreparedStatement) error {
		var pending duck.PendingResult
		defer duck.DestroyPending(&pending)
		if duck.PendingPrepared(statement, &pending) == duck.StateError {
			return &Error{duck.PendingError(pending)}
		}
		for {
			switch duck.PendingExecuteTask(pending) {
			case duck.PendingStateError:
				return &Error{duck.PendingError(pending)}
			case duck.PendingStateNoTasksAvailable:
				time.Sleep(200 * time.Microsecond)
			case duck.PendingStateResultReady:
				var result duck.Result
				defer duck.DestroyResult(&result)
				if duck.ExecutePending(pending, &result) == duck.StateError {
					return &Error{duck.ResultError(&result)}
				}
				return nil
			}
		}
	})
}
