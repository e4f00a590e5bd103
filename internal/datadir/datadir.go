// Package datadir names what a data folder holds, keeps it to one process, and checks its free space.
package datadir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// What a data folder holds.
const (
	LockFile = "lock"
	BaseFile = "base.duckdb"
	StateDir = "state"
	// ReloadSocket takes requests to reload.
	ReloadSocket = "reload"
)

// Access is the mode of the folders that stratad makes.
const Access = 0o750

// Take makes the folder if need be, and locks it until the lock is closed or the process ends.
// Its files are closed to other users, whatever the folder's own mode.
func Take(dir string) (*flock.Flock, error) {
	KeepPrivate()
	if err := os.MkdirAll(dir, Access); err != nil {
		return nil, err
	}
	if err := closeToOthers(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another stratad is using %s; stop it, or choose another data_dir", dir)
	}
	return lock, nil
}
