package access

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"syscall"
)

// account is an OS user, as the system's user database has them.
type account struct {
	uid  uint32
	name string
	// groups has their IDs in decimal.
	groups []string
}

// lookUpAccount gives a user whom the database lacks no groups.
func lookUpAccount(uid uint32) account {
	a := account{uid: uid, name: fmt.Sprint(uid)}
	known, err := user.LookupId(a.name)
	if err != nil {
		return a
	}
	a.name = known.Username
	a.groups, _ = known.GroupIds() // a failure can only shut the user out
	return a
}

// The permissions that a connection takes, as the bits for others.
const (
	mayWrite  fs.FileMode = 0o2
	maySearch fs.FileMode = 0o1
)

// canConnect reports whether the modes of a Unix socket, and of the folders above it, let the user in.
func (a account) canConnect(socket string) bool {
	path, err := filepath.EvalSymlinks(socket)
	if err != nil || !a.may(mayWrite, path) {
		return false
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if !a.may(maySearch, path) {
			return false
		}
	}
	return true
}

func (a account) may(permission fs.FileMode, path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	switch {
	case !ok:
		return false
	case owner.Uid == a.uid:
		permission <<= 6
	case slices.Contains(a.groups, fmt.Sprint(owner.Gid)):
		permission <<= 3
	}
	return info.Mode()&permission != 0
}
