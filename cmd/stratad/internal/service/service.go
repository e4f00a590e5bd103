// Package service tells systemd how the daemon stands. Without NOTIFY_SOCKET it does nothing.
package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"go.uber.org/zap"
	"golang.org/x/sys/unix"
)

// Manager is the service manager.
type Manager struct{ Log *zap.Logger }

func (m Manager) notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		m.Log.Warn("cannot notify systemd", zap.Error(err))
	}
}

// Ready ends a start or a reload. `systemctl status` shows the first line of status.
func (m Manager) Ready(status string) {
	// Each further line would be taken for a message of its own.
	line, _, _ := strings.Cut(status, "\n")
	m.notify(daemon.SdNotifyReady + "\nSTATUS=" + line)
}

// Reloading must be followed by Ready, whatever comes of the reload.
func (m Manager) Reloading() {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // fails only for a clock that does not exist
	m.notify(fmt.Sprintf("%s\nMONOTONIC_USEC=%d", daemon.SdNotifyReloading, now.Nano()/1000))
}

// Stopping says that the daemon is on its way out.
func (m Manager) Stopping() {
	m.notify(daemon.SdNotifyStopping + "\nSTATUS=draining queries and checkpointing")
}

// Watchdog reports each return from probe until ctx ends. If probe hangs, systemd restarts the daemon.
func (m Manager) Watchdog(ctx context.Context, probe func()) {
	limit, err := daemon.SdWatchdogEnabled(false)
	if err != nil {
		m.Log.Warn("cannot read the watchdog's interval", zap.Error(err))
	}
	for limit > 0 && ctx.Err() == nil {
		probe()
		m.notify(daemon.SdNotifyWatchdog)
		select {
		case <-time.After(limit / 3):
		case <-ctx.Done():
		}
	}
}
