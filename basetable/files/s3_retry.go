package files

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/stratad/stratad/basetable"
)

const (
	// retryTime is how long S3 may keep failing. It asks clients to slow down for seconds at a time while it scales.
	retryTime             = 20 * time.Second
	firstPause, lastPause = 100 * time.Millisecond, 4 * time.Second
)

// persist repeats a request with backoff, for as long as it advances and then for retryTime. The library would not
// repeat one whose body is cut short. A listing that ctx ends has no error, and must not pass for a whole one.
func (s *bucketStore) persist(ctx context.Context, try func() (advanced bool, err error)) error {
	var failingSince time.Time
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		advanced, err := try()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil || !passing(err):
			return explain(err)
		case advanced || failingSince.IsZero():
			failingSince, pause = time.Now(), firstPause
		case time.Since(failingSince) >= s.retryTime:
			return fmt.Errorf("%w at %s, after trying for %s: %w",
				basetable.ErrS3Down, s.client.EndpointURL().Host, s.retryTime, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// passing reports whether the same request may well succeed later.
func passing(err error) bool {
	if response, ok := errors.AsType[minio.ErrorResponse](err); ok {
		status := response.StatusCode
		return (status >= http.StatusInternalServerError && status != http.StatusNotImplemented) ||
			status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
			response.Code == "RequestTimeout" || response.Code == "SlowDown"
	}
	lookup, _ := errors.AsType[*net.DNSError](err)
	switch {
	case lookup != nil && lookup.IsNotFound, errors.As(err, new(*tls.CertificateVerificationError)),
		errors.Is(err, http.ErrSchemeMismatch), errors.As(err, new(lasting)):
		return false
	}
	return true
}

// lasting is a failure of our own finding, which no retry would mend.
type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

// counted is a writer that tells its own failures from the network's.
type counted struct {
	to    io.Writer
	bytes int64
}

func (c *counted) Write(p []byte) (int, error) {
	n, err := c.to.Write(p)
	c.bytes += int64(n)
	if err != nil {
		return n, lasting{err}
	}
	return n, nil
}
