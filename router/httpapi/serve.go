package httpapi

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/stratad/stratad/internal/access"
	"go.uber.org/zap"
)

// The limits on a request, and on the wait for a connection's next one.
const (
	headerTime     = 10 * time.Second
	requestTime    = time.Minute
	keepAliveTime  = time.Minute
	maxHeaderBytes = 64 << 10
)

// Serve answers requests that the gate lets in until ctx ends. Those in flight then get the drain time to finish.
func Serve(ctx context.Context, listener net.Listener, routes *http.ServeMux, gate *access.Gate, drain time.Duration, log *zap.Logger) error {
	server := &http.Server{
		Handler: guard(routes, gate), ErrorLog: zap.NewStdLog(log), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTime, ReadTimeout: requestTime, IdleTimeout: keepAliveTime,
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
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}
