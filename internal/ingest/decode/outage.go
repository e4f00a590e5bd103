package decode

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"time"
)

// Outage is a failure of the registry, and no fault of the message, which is to be tried again.
type Outage struct{ cause error }

func (o *Outage) Error() string { return "cannot ask the Schema Registry: " + o.cause.Error() }

func (o *Outage) Unwrap() error { return o.cause }

// failsAlone tells a message that would hold up its table for good from a registry that is down, or a URL
// that is wrong, which must reject nothing. The failure looks the same, so it asks for another schema.
func (r *Registry) failsAlone(ctx context.Context, id schemaID, outage *Outage) bool {
	refused, answered := errors.AsType[*refusal](outage)
	switch {
	case answered && (refused.status == http.StatusUnauthorized || refused.status == http.StatusTooManyRequests):
	case answered && refused.final():
		return r.servesAnother(ctx) || r.isThere(ctx)
	case r.servesAnother(ctx):
		since, suspected := r.suspects.Get(id)
		if !suspected {
			since = time.Now()
			r.suspects.Add(id, since)
		}
		return time.Since(since) >= r.patience
	}
	r.suspects.Purge()
	return false
}

// servesAnother reports whether the registry gives the schema that it gave last, or else the topic's latest.
func (r *Registry) servesAnother(ctx context.Context) bool {
	other := r.served
	if other == nil {
		latest, err := r.getSchema(ctx, "/subjects/"+url.PathEscape(r.subject)+"/versions/latest")
		if err != nil {
			return false
		}
		other = &schemaID{number: latest.ID}
	}
	_, err := r.find(ctx, *other)
	return err == nil
}

// isThere reports whether a number that is surely not in use gets the registry's own refusal.
func (r *Registry) isThere(ctx context.Context) bool {
	_, err := r.find(ctx, schemaID{number: math.MaxInt32})
	return !errors.As(err, new(*Outage))
}
