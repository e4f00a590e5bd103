package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/config"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Registry gets one topic's schemas from a Schema Registry, and keeps them. It is safe for concurrent use.
type Registry struct {
	patience time.Duration
	config   config.Registry
	// subject is the topic's, by the serializers' default rule.
	subject string
	schemas *lru.Cache[schemaID, answer]
	// files has the subject's Protobuf versions, by their paths.
	files *lru.Cache[string, []protoreflect.FileDescriptor]
	// keys has the schemas of the messages' keys, which have a subject of their own.
	keys *Registry

	// asking makes partitions that meet a new schema at once ask for it once. It guards the next two fields.
	asking sync.Mutex
	// served is the last schema that the registry gave.
	served *schemaID
	// suspects has since when each schema has been the only one to fail.
	suspects *lru.Cache[schemaID, time.Time]
}

// answer is a schema, or why the messages that name it are rejected.
type answer struct {
	schema *schema
	err    error
	at     time.Time
}

const (
	maxReferences = 100
	// refusalLife spares the registry a request for each of a flood of bad messages.
	refusalLife = 5 * time.Second
)

// NewRegistry returns a client, which connects when it first needs a schema.
func NewRegistry(c config.Registry, topic string) *Registry {
	r := newRegistry(c, topic+"-value")
	r.keys = newRegistry(c, topic+"-key")
	return r
}

// SetPatience sets how long the registry may fail on one schema, while it serves others, before that is
// the message's fault. It must come before any use.
func (r *Registry) SetPatience(d time.Duration) { r.patience, r.keys.patience = d, d }

func newRegistry(c config.Registry, subject string) *Registry {
	r := &Registry{patience: 30 * time.Second, config: c, subject: qualified(c.Context, subject)}
	// These fail only for a size below 1.
	r.schemas, _ = lru.New[schemaID, answer](1000)
	r.files, _ = lru.New[string, []protoreflect.FileDescriptor](2 * maxVersions)
	r.suspects, _ = lru.New[schemaID, time.Time](1000)
	return r
}

// qualified spells a subject of a context, unless it names its own.
func qualified(inContext, subject string) string {
	if inContext == "" || strings.HasPrefix(subject, ":.") {
		return subject
	}
	return ":." + inContext + ":" + subject
}

func contextOf(subject string) string {
	rest, found := strings.CutPrefix(subject, ":.")
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, ":")
	return name
}

func (r *Registry) known(id schemaID) (answer, bool) {
	a, ok := r.schemas.Get(id)
	return a, ok && (a.err == nil || time.Since(a.at) < refusalLife)
}

func (r *Registry) schema(ctx context.Context, id schemaID) (*schema, error) {
	if a, ok := r.known(id); ok {
		return a.schema, a.err
	}
	r.asking.Lock()
	defer r.asking.Unlock()
	if a, ok := r.known(id); ok {
		return a.schema, a.err
	}
	schema, err := r.load(ctx, id)
	if outage, ok := errors.AsType[*Outage](err); ok {
		if !r.failsAlone(ctx, id, outage) {
			return nil, outage
		}
		err = fmt.Errorf("the Schema Registry works, but not for this one: %w", outage.cause)
	}
	if err != nil {
		err = fmt.Errorf("schema %s: %w", id, err)
	} else {
		r.served = &id
	}
	r.schemas.Add(id, answer{schema: schema, err: err, at: time.Now()})
	return schema, err
}

// registered is the registry's reply.
type registered struct {
	ID         int32       `json:"id"`
	Subject    string      `json:"subject"`
	Schema     string      `json:"schema"`
	SchemaType string      `json:"schemaType"`
	References []reference `json:"references"`
}

type reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// find names the topic's subject, as Confluent's deserializers do. Each context has its own numbers, and
// the registry then looks in the one where the subject has this number. Some registries refuse
// a number that the subject lacks, as under another naming rule, so they are asked again without it.
func (r *Registry) find(ctx context.Context, id schemaID) (registered, error) {
	if id.guid != uuid.Nil {
		return r.getSchema(ctx, "/schemas/guids/"+id.String())
	}
	path := "/schemas/ids/" + id.String()
	reply, err := r.getSchema(ctx, path+"?subject="+url.QueryEscape(r.subject))
	if refused, ok := errors.AsType[*refusal](err); !ok || (!refused.final() && refused.status != http.StatusForbidden) {
		return reply, err
	}
	if r.config.Context != "" {
		path += "?subject=" + url.QueryEscape(qualified(r.config.Context, ""))
	}
	return r.getSchema(ctx, path)
}

// home returns the context in which a schema's references lie, unless they name another.
func (r *Registry) home(ctx context.Context, id schemaID, root registered) (string, error) {
	if len(root.References) == 0 || root.Subject != "" {
		return cmp.Or(contextOf(root.Subject), r.config.Context), nil
	}
	path := fmt.Sprintf("/schemas/ids/%s/versions?deleted=true&subject=%s", id, url.QueryEscape(r.subject))
	if id.guid != uuid.Nil {
		path = "/schemas/guids/" + id.String() + "/ids"
	}
	var places []struct {
		Subject string `json:"subject"`
		Context string `json:"context"`
	}
	err := r.get(ctx, path, &places)
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case err != nil && (refused == nil || (!refused.final() && refused.status != http.StatusForbidden)):
		return "", &Outage{err}
	case len(places) == 0: // not every registry has contexts, or these paths
		return r.config.Context, nil
	}
	return cmp.Or(r.config.Context, contextOf(places[0].Subject), strings.TrimPrefix(places[0].Context, ".")), nil
}

// source is a schema's text, and the name by which another refers to it.
type source struct{ name, text string }

// gather returns a schema after all that it refers to, each of which is after all that it refers to in turn.
func (r *Registry) gather(
	ctx context.Context, last source, references []reference, home string, seen map[reference]bool,
) (sources []source, err error) {
	for _, other := range references {
		other.Subject = qualified(home, other.Subject)
		if seen[other] {
			continue
		}
		seen[other] = true
		if len(seen) > maxReferences {
			return nil, fmt.Errorf("it refers to more than the limit of %d others", maxReferences)
		}
		path := fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(other.Subject), other.Version)
		reply, err := r.getSchema(ctx, path)
		if err != nil {
			return nil, err
		}
		more, err := r.gather(ctx, source{other.Name, reply.Schema}, reply.References, contextOf(other.Subject), seen)
		if err != nil {
			return nil, err
		}
		sources = slices.Concat(sources, more)
	}
	return append(sources, last), nil
}
