package api

import (
	"context"
	"net/http"
)

// Replayed is the reply to POST /v1/tables/{name}/replay.
type Replayed struct {
	// Tried and Accepted count messages. Rows is what the accepted ones gave.
	Tried    int64 `json:"tried"`
	Accepted int64 `json:"accepted"`
	Rows     int64 `json:"rows"`
}

// Replay has a table's rejected messages tried again.
func (c *Client) Replay(ctx context.Context, table string) (Replayed, error) {
	return call[Replayed](ctx, c, http.MethodPost, tablePath(table, "replay"), struct{}{})
}
