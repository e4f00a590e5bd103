package httpapi

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"go.uber.org/zap"
)

// The limits on a request, and on the wait for a connection's next one.
const (
	headerTime     = 10 * time.Second
	requestTime    = time.Minute
	keepAliveTime  = time.Minute
	maxHeaderBytes = 64 << 10
)

// farewellTime is how long a request that was cut short gets to say so.
const farewellTime = time.Second

// Serve answers requests that the gate lets in until ctx ends. Those in flight then get the drain time to finish.
func Serve(ctx context.Context, listener net.Listener, routes *http.ServeMux, gate *access.Gate, drain time.Duration, log *zap.Logger) error {
	working, cutShort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutShort(nil)
	server := &http.Server{
		Handler: guard(routes, gate, log), ErrorLog: zap.NewStdLog(log), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTime, ReadTimeout: requestTime, IdleTimeout: keepAliveTime,
		BaseContext: func(net.Listener) context.Context { return working },
		ConnContext: func(ctx context.Context, socket net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, socket)
		},
	}
	if listener = gate.Limit(listener); gate.TLS() != nil {
		listener = tls.NewListener(listener, gate.TLS())
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drain, func() { cutShort(answer.Canceled.Fail("stratad is shutting down")) }).Stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain+farewellTime)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}
