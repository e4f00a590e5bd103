package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// LoadFile is the body of POST /v1/tables/{name}/load. It has hashes of what a file holds and of where it lies.
type LoadFile struct {
	Content string `json:"content"`
	Place   string `json:"place"`
}

// Load is how a file's loading stands.
type Load struct {
	// Rows counts the file's first rows that the table has taken.
	Rows int64 `json:"rows"`
	// Columns are those to read from the file.
	Columns []config.Column `json:"columns,omitempty"`
}

// LoadRun is the query string of POST /v1/tables/{name}/load-rows, whose body is an encoded row.Batch.
type LoadRun struct {
	LoadFile
	// After counts the file's rows before these.
	After int64
	// DryRun only checks the rows.
	DryRun bool
}

// RowsType is the content type of such a body.
const RowsType = "application/vnd.stratad.rows"

// ParseLoadRun reads a query string, and reports whether it is whole.
func ParseLoadRun(query url.Values) (run LoadRun, ok bool) {
	after, err := strconv.ParseUint(query.Get("after"), 10, 62)
	run = LoadRun{LoadFile{query.Get("content"), query.Get("place")}, int64(after), query.Get("dry_run") == "true"}
	const maxHash = 64
	return run, err == nil && run.Content != "" && run.Place != "" && max(len(run.Content), len(run.Place)) <= maxHash
}

// BeginLoad asks how to read a file for a table, and how far it has been loaded.
func (c *Client) BeginLoad(ctx context.Context, table string, file LoadFile) (Load, error) {
	return call[Load](ctx, c, http.MethodPost, tablePath(table, "load"), file)
}

// LoadRows sends a run of a file's rows. The table takes each once, however often it is sent.
func (c *Client) LoadRows(ctx context.Context, table string, run LoadRun, rows *row.Batch) (Load, error) {
	body, err := rows.Encode()
	if err != nil {
		return Load{}, err
	}
	query := url.Values{
		"content": {run.Content}, "place": {run.Place},
		"after": {strconv.FormatInt(run.After, 10)}, "dry_run": {strconv.FormatBool(run.DryRun)},
	}
	return readReply[Load](c.send(ctx, http.MethodPost, tablePath(table, "load-rows?"+query.Encode()), RowsType, body))
}
