package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// erasureFile is there from before a delete until what that left behind is erased.
const erasureFile = "erasure_due"

// OweErasure notes, in a way that outlasts a crash, that the folder is to be rid of deleted values.
func OweErasure(dir string) error {
	if err := os.WriteFile(filepath.Join(dir, erasureFile), nil, 0o600); err != nil {
		return err
	}
	return syncFolder(dir)
}

// ErasureOwed reports whether OweErasure has been called since the last Erased.
func ErasureOwed(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, erasureFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Erased takes the note away.
func Erased(dir string) error { return os.Remove(filepath.Join(dir, erasureFile)) }

// Replace renames a file over another, and waits for the disk.
func Replace(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
