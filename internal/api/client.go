package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Client calls one daemon.
type Client struct {
	base  string
	login Login
	// Waiting, if set, is called as each request goes out, and done when its reply is in.
	Waiting func() (done func())
}

// NewClient returns a client for a URL, or for a bare host:port.
func NewClient(address string) *Client {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return &Client{base: strings.TrimRight(address, "/")}
}

// Status asks how the daemon stands.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/v1/status", struct{}{})
}

// Query runs a statement.
func (c *Client) Query(ctx context.Context, sql string) (Answer, error) {
	return call[Answer](ctx, c, http.MethodPost, "/v1/query", Query{SQL: sql})
}

// QueryJSON runs a statement and returns the answer as it came.
func (c *Client) QueryJSON(ctx context.Context, sql string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, http.MethodPost, "/v1/query", Query{SQL: sql})
}

// Verify has every sample and rollup checked against its base table.
func (c *Client) Verify(ctx context.Context) (Verification, error) {
	return call[Verification](ctx, c, http.MethodPost, "/v1/verify", struct{}{})
}

// RunJob runs a maintenance job and waits for it.
func (c *Client) RunJob(ctx context.Context, name string) (JobStatus, error) {
	return call[JobStatus](ctx, c, http.MethodPost, "/v1/jobs/"+url.PathEscape(name), struct{}{})
}

// call returns a *Problem where the daemon refuses.
func call[Reply, Request any](ctx context.Context, c *Client, method, path string, body Request) (Reply, error) {
	return readReply[Reply](open(ctx, c, method, path, body))
}

func readReply[Reply any](content io.ReadCloser, failure error) (reply Reply, err error) {
	if failure != nil {
		return reply, failure
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	if err != nil {
		return reply, err
	}
	return reply, json.Unmarshal(text, &reply)
}

// open is call for a reply that is read as it comes.
func open[Request any](ctx context.Context, c *Client, method, path string, body Request) (io.ReadCloser, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return c.send(ctx, method, path, "application/json", text)
}

func (c *Client) send(ctx context.Context, method, path, contentType string, text []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if c.Waiting != nil {
		defer c.Waiting()()
	}
	response, err := c.login.send(request)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return nil, fmt.Errorf("cannot trust the daemon at %s; give --config, or --ca-file and a host that its certificate names: %w", c.base, err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return nil, fmt.Errorf("the daemon at %s has no TLS; use an http:// address", c.base)
	case err != nil:
		return nil, fmt.Errorf("cannot reach the daemon at %s; start `stratad serve`, or give --config or --addr: %w", c.base, err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(text, []byte("Client sent an HTTP request to an HTTPS server")) {
		return nil, fmt.Errorf("the daemon at %s takes only TLS; give --config, or --addr https://%s", c.base, request.URL.Host)
	}
	var failure Failure
	if json.Unmarshal(text, &failure) != nil || failure.Error.Message == "" {
		return nil, fmt.Errorf("%s answered %s; is that a stratad?", c.base, response.Status)
	}
	return nil, &failure.Error
}
