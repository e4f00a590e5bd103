package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// withheld is the permissions that nothing of ours gives: any to others, and writing to the group.
const withheld = 0o027

// KeepPrivate closes to other users every file that the process makes from now on.
// It takes the umask, since DuckDB makes its log and its spills itself, and has no setting for their mode.
var KeepPrivate = sync.OnceFunc(func() { unix.Umask(unix.Umask(0o077) | withheld) })

// closeToOthers mends the modes of what is already there. The folder keeps its own, which says who reaches the socket.
func closeToOthers(dir string) error {
	for _, name := range []string{BaseFile, BaseFile + ".wal", StateDir} {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err == nil && info.Mode()&0o007 != 0 {
			err = os.Chmod(path, info.Mode()&^0o007)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
