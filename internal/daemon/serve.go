package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/stratad/stratad/router/httpapi"
	"github.com/stratad/stratad/router/pgwire"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// Addresses says where a daemon listens, with the ports that it was given in place of 0.
type Addresses struct{ HTTP, Socket, Postgres string }

// drainTime is how long queries in flight get to finish once the daemon is told to stop.
const drainTime = 10 * time.Second

// Serve ingests, listens and runs the schedule until ctx ends. It calls ready once clients can connect.
func (d *Daemon) Serve(ctx context.Context, ready func(Addresses)) error {
	ctx, cancel := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	addresses, err := d.listen(ctx, group)
	if err != nil {
		cancel()
		return errors.Join(err, group.Wait())
	}
	defer cancel()
	group.Go(func() error { return d.keepIngesting(ctx) })
	group.Go(func() error { return d.keepSchedule(ctx) })
	group.Go(func() error { return d.keepTuning(ctx) })
	group.Go(func() error { return d.watchBase(ctx) })
	d.log.Info("serving", zap.String("http", addresses.HTTP), zap.String("socket", addresses.Socket), zap.String("postgres", addresses.Postgres))
	ready(addresses)
	return group.Wait()
}

// watchBase ends the daemon if its base file can no longer be used, so that a service manager starts it again.
func (d *Daemon) watchBase(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(5 * time.Second):
		}
		if err := d.store.Broken(ctx); err != nil {
			return fmt.Errorf("%w; check the disk and start stratad again, which goes on from the last commit", err)
		}
	}
}

func (d *Daemon) listen(ctx context.Context, group *errgroup.Group) (Addresses, error) {
	c := d.config.Router
	addresses := Addresses{Socket: c.Socket}
	web, err := new(net.ListenConfig).Listen(ctx, "tcp", c.HTTP)
	if err != nil {
		return addresses, fmt.Errorf("%w; set router.http to a free address", err)
	}
	addresses.HTTP = web.Addr().String()
	group.Go(func() error { return httpapi.Serve(ctx, web, httpapi.Handler(d.router, d), d.gate, drainTime, d.log) })
	socket, err := listenUnix(ctx, c.Socket, c.SocketMode)
	if err != nil {
		return addresses, fmt.Errorf("%w; check router.socket", err)
	}
	group.Go(func() error { return pgwire.Serve(ctx, socket, d.router, d.gate, drainTime, d.log) })
	if c.Postgres != "" {
		tcp, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Postgres)
		if err != nil {
			return addresses, fmt.Errorf("%w; set router.postgres to a free address", err)
		}
		addresses.Postgres = tcp.Addr().String()
		group.Go(func() error { return pgwire.Serve(ctx, tcp, d.router, d.gate, drainTime, d.log) })
	}
	return addresses, nil
}

// listenUnix takes the place of a socket that a killed daemon left behind.
func listenUnix(ctx context.Context, path string, mode fs.FileMode) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if other, err := new(net.Dialer).DialContext(ctx, "unix", path); err == nil {
			return nil, errors.Join(fmt.Errorf("another server is listening on %s", path), other.Close())
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}
