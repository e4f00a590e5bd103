package api

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Resume is the body of POST /v1/tables/{name}/resume.
type Resume struct {
	// AcceptLoss has a table go on past messages that Kafka no longer has, or in a topic that was made again.
	AcceptLoss bool `json:"accept_loss,omitempty"`
}

func tablePath(table, action string) string {
	return "/v1/tables/" + url.PathEscape(table) + "/" + action
}

// Pause holds a table's ingest.
func (c *Client) Pause(ctx context.Context, table string) (TableStatus, error) {
	return call[TableStatus](ctx, c, http.MethodPost, tablePath(table, "pause"), struct{}{})
}

// Resume restarts a table's ingest.
func (c *Client) Resume(ctx context.Context, table string, how Resume) (TableStatus, error) {
	return call[TableStatus](ctx, c, http.MethodPost, tablePath(table, "resume"), how)
}

// Delete is the body of POST /v1/tables/{name}/delete.
type Delete struct {
	Where  string `json:"where"`
	DryRun bool   `json:"dry_run"`
}

// Deleted is its reply.
type Deleted struct {
	Table  string `json:"table"`
	Rows   int64  `json:"rows"`
	DryRun bool   `json:"dry_run"`
	// OutOfReach describes the places that may hold the rows' values even after the next compact.
	OutOfReach []string `json:"out_of_reach,omitempty"`
}

// Delete removes rows from a table, its samples and its rollups.
func (c *Client) Delete(ctx context.Context, table string, request Delete) (Deleted, error) {
	return call[Deleted](ctx, c, http.MethodPost, tablePath(table, "delete"), request)
}

// Expire is the body of POST /v1/tables/{name}/expire.
type Expire struct {
	// AcceptLoss consents to a changed retention that expires most of the table, or of a rollup's buckets.
	AcceptLoss bool `json:"accept_loss,omitempty"`
}

// Expire runs retention on one table.
func (c *Client) Expire(ctx context.Context, table string, how Expire) (Deleted, error) {
	return call[Deleted](ctx, c, http.MethodPost, tablePath(table, "expire"), how)
}

// Purged is the reply to POST /v1/tables/{name}/purge-rejects.
type Purged struct {
	Table    string `json:"table"`
	Messages int64  `json:"messages"`
}

// PurgeRejects removes all of a table's rejected messages.
func (c *Client) PurgeRejects(ctx context.Context, table string) (Purged, error) {
	return call[Purged](ctx, c, http.MethodPost, tablePath(table, "purge-rejects"), struct{}{})
}

// ReloadStatus is the outcome of the last reload.
type ReloadStatus struct {
	Time time.Time `json:"time"`
	// Error says why the configuration before it goes on.
	Error string `json:"error,omitempty"`
	// NeedsRestart names the changed settings that only a start reads.
	NeedsRestart []string `json:"needs_restart,omitempty"`
}

// Export starts the stream from which a backup is written.
func (c *Client) Export(ctx context.Context) (io.ReadCloser, error) {
	return open(ctx, c, http.MethodPost, "/v1/backup", struct{}{})
}
