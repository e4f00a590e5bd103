package decode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	registryTimeout = 10 * time.Second
	maxSchemaBytes  = 4 << 20
)

// refusal is an answer without what was asked for. It leaves out the body, which may repeat the request's secrets.
type refusal struct {
	url, path    string
	status, code int
}

func (r *refusal) Error() string {
	path, _, _ := strings.Cut(r.path, "?")
	switch {
	case r.missing():
		return "the Schema Registry has no " + path
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return fmt.Sprintf("%s refuses the login (status %d); check kafka.schema_registry", r.url, r.status)
	}
	return fmt.Sprintf("%s%s gave status %d and no schema", r.url, path, r.status)
}

// missing goes by the registry's own codes for no such subject, version and schema. A proxy's 404 has none.
func (r *refusal) missing() bool {
	return r.status == http.StatusNotFound && r.code >= 40401 && r.code <= 40403
}

// final reports whether the fault is laid on the request, so that time will not mend it.
func (r *refusal) final() bool {
	switch r.status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// getSchema fails with an *Outage, unless the registry says that it has no such thing.
func (r *Registry) getSchema(ctx context.Context, path string) (reply registered, err error) {
	err = r.get(ctx, path, &reply)
	if err == nil && reply.Schema == "" {
		err = &refusal{url: r.config.URL, path: path, status: http.StatusOK}
	}
	if refused, ok := errors.AsType[*refusal](err); err == nil || (ok && refused.missing()) {
		return reply, err
	}
	return reply, &Outage{err}
}

// get reads the certificates and secrets anew, so that a change to them needs no restart. It is seldom called.
func (r *Registry) get(ctx context.Context, path string, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.config.URL+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	if err := r.authorize(request); err != nil {
		return err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if transport.TLSClientConfig, err = r.config.TLS.Load(); err != nil {
		return err
	}
	response, err := (&http.Client{Transport: transport, Timeout: registryTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := json.NewDecoder(io.LimitReader(response.Body, maxSchemaBytes))
	if response.StatusCode == http.StatusOK && body.Decode(reply) == nil {
		return nil
	}
	var problem struct {
		Code int `json:"error_code"`
	}
	_ = body.Decode(&problem) // only the registry's own answers have a code
	return &refusal{url: r.config.URL, path: path, status: response.StatusCode, code: problem.Code}
}

func (r *Registry) authorize(request *http.Request) error {
	switch c := r.config; {
	case c.Password.Given():
		password, err := c.Password.Read()
		request.SetBasicAuth(c.Username, password)
		return err
	case c.Token.Given():
		token, err := c.Token.Read()
		request.Header.Set("Authorization", "Bearer "+token)
		return err
	}
	return nil
}
