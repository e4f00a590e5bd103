// Package reload carries requests to reload to the daemon, and outcomes back.
//
// A signal has no reply, and HTTP needs a password that a service manager lacks. So there is also a socket in the
// data folder, where each connection is one request. The daemon's umask keeps it to those who could send the signal.
package reload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
)

// Requests is the daemon's end.
type Requests struct {
	hangups chan os.Signal
	callers chan net.Conn
}

// NewRequests takes SIGHUPs from now on. Several during one reload count as one.
func NewRequests() Requests {
	r := Requests{hangups: make(chan os.Signal, 1), callers: make(chan net.Conn)}
	signal.Notify(r.hangups, syscall.SIGHUP)
	return r
}

// Listen takes connections too, until ctx ends. The caller has locked the data folder.
func (r Requests) Listen(ctx context.Context, dataDir string) error {
	path := filepath.Join(dataDir, datadir.ReloadSocket)
	_ = os.Remove(path) // a killed daemon leaves it behind
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			select {
			case r.callers <- caller:
			case <-ctx.Done():
				_ = caller.Close()
			}
		}
	}()
	return nil
}

// Serve calls reload for each request in turn, until ctx ends.
func (r Requests) Serve(ctx context.Context, reload func() api.ReloadStatus) {
	for {
		select {
		case <-r.hangups:
			reload()
		case caller := <-r.callers:
			_ = errors.Join(json.NewEncoder(caller).Encode(reload()), caller.Close()) // it may have left
		case <-ctx.Done():
			return
		}
	}
}

// Request asks the daemon of a data folder to reload, and waits for the outcome.
func Request(ctx context.Context, dataDir string) (outcome api.ReloadStatus, err error) {
	daemon, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dataDir, datadir.ReloadSocket))
	if err != nil {
		return outcome, fmt.Errorf("%w; run this as the daemon's user, or restart the daemon if data_dir has changed", err)
	}
	defer daemon.Close()
	defer context.AfterFunc(ctx, func() { _ = daemon.Close() })()
	if err := json.NewDecoder(daemon).Decode(&outcome); err != nil {
		return outcome, fmt.Errorf("no outcome came: %w; see `stratad status`", err)
	}
	return outcome, nil
}
