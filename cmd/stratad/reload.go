package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// hangups returns the SIGHUPs from now on. Several during one reload count as one.
func hangups() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}

// keepReloading calls reload for each signal, until ctx ends.
func keepReloading(ctx context.Context, signals <-chan os.Signal, reload func()) {
	for {
		select {
		case <-signals:
			reload()
		case <-ctx.Done():
			return
		}
	}
}
