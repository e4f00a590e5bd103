package decode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hamba/avro/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/config"
)

// Outage is a failure of the registry, and no fault of the message, which is to be tried again.
type Outage struct{ cause error }

func (o *Outage) Error() string { return "cannot ask the Schema Registry: " + o.cause.Error() }

// Registry gets Avro schemas from a Schema Registry, and keeps them. It is safe for concurrent use.
type Registry struct {
	config config.Registry
	// asking makes partitions that meet a new schema at once ask for it once.
	asking  sync.Mutex
	schemas *lru.Cache[uint32, answer]
}

// answer is a schema, or why the messages that name it are rejected.
type answer struct {
	schema avro.Schema
	err    error
	at     time.Time
}

const (
	registryTimeout = 10 * time.Second
	maxSchemaBytes  = 4 << 20
	maxReferences   = 100
	// refusalLife spares the registry a request for each of a flood of bad messages.
	refusalLife = 5 * time.Second
)

// NewRegistry returns a client, which connects when it first needs a schema.
func NewRegistry(c config.Registry) *Registry {
	schemas, _ := lru.New[uint32, answer](1000) // fails only for a size below 1
	return &Registry{config: c, schemas: schemas}
}

func (r *Registry) schema(ctx context.Context, id uint32) (avro.Schema, error) {
	r.asking.Lock()
	defer r.asking.Unlock()
	if known, ok := r.schemas.Get(id); ok && (known.err == nil || time.Since(known.at) < refusalLife) {
		return known.schema, known.err
	}
	schema, err := r.load(ctx, fmt.Sprintf("/schemas/ids/%d", id), &avro.SchemaCache{}, map[string]bool{})
	if errors.As(err, new(*Outage)) {
		return nil, err
	}
	if err != nil {
		err = fmt.Errorf("schema %d: %w", id, err)
	}
	r.schemas.Add(id, answer{schema: schema, err: err, at: time.Now()})
	return schema, err
}

// registered is the registry's reply.
type registered struct {
	Schema     string `json:"schema"`
	SchemaType string `json:"schemaType"`
	References []struct {
		Subject string `json:"subject"`
		Version int    `json:"version"`
	} `json:"references"`
	ErrorCode int `json:"error_code"`
}

// load parses a schema after those that it refers to, which leave their types in names.
func (r *Registry) load(ctx context.Context, path string, names *avro.SchemaCache, loaded map[string]bool) (avro.Schema, error) {
	if loaded[path] = true; len(loaded) > maxReferences {
		return nil, fmt.Errorf("it refers to more than the limit of %d others", maxReferences)
	}
	reply, status, err := r.get(ctx, path)
	switch {
	case err != nil:
		return nil, &Outage{err}
	// These are the registry's own codes for no such subject, version and schema. A proxy's 404 has none.
	case status == http.StatusNotFound && reply.ErrorCode >= 40401 && reply.ErrorCode <= 40403:
		return nil, fmt.Errorf("the Schema Registry has no %s", path)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, &Outage{fmt.Errorf("%s refuses the login (status %d); check kafka.schema_registry", r.config.URL, status)}
	case status != http.StatusOK || reply.Schema == "":
		return nil, &Outage{fmt.Errorf("%s%s gave status %d and no schema", r.config.URL, path, status)}
	case reply.SchemaType != "" && reply.SchemaType != "AVRO":
		return nil, fmt.Errorf("it is %.20s, not Avro", reply.SchemaType)
	}
	for _, other := range reply.References {
		if path := fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(other.Subject), other.Version); !loaded[path] {
			if _, err := r.load(ctx, path, names, loaded); err != nil {
				return nil, err
			}
		}
	}
	return avro.ParseWithCache(reply.Schema, "", names)
}

// get reads the certificates and secrets anew, so that a change to them needs no restart. It is seldom called.
func (r *Registry) get(ctx context.Context, path string) (reply registered, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.config.URL+path, nil)
	if err != nil {
		return reply, 0, err
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	if err := r.authorize(request); err != nil {
		return reply, 0, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if transport.TLSClientConfig, err = r.config.TLS.Load(); err != nil {
		return reply, 0, err
	}
	response, err := (&http.Client{Transport: transport, Timeout: registryTimeout}).Do(request)
	if err != nil {
		return reply, 0, err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, maxSchemaBytes)).Decode(&reply) != nil {
		reply = registered{} // the status tells enough, and the body may repeat the request's secrets
	}
	return reply, response.StatusCode, nil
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
