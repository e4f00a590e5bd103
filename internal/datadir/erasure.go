package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Debt is work that removed rows leave to be done. It is kept as an empty file of this name, so it outlasts a crash.
type Debt string

// The debts.
const (
	// Erasure is to rid the folder's files of the values.
	Erasure Debt = "erasure_due"
	// Redaction is to rid the query log of the statements that may quote them.
	Redaction Debt = "redaction_due"
)

// Owe notes debts. Call it before the rows go.
func Owe(dir string, debts ...Debt) error {
	for _, debt := range debts {
		if err := os.WriteFile(filepath.Join(dir, string(debt)), nil, 0o600); err != nil {
			return err
		}
	}
	return syncFolder(dir)
}

// Owes reports whether a debt has been noted since it was last settled.
func Owes(dir string, debt Debt) bool {
	_, err := os.Stat(filepath.Join(dir, string(debt)))
	return !errors.Is(err, fs.ErrNotExist)
}

// Settle takes a debt's note away, if there is one.
func Settle(dir string, debt Debt) error { return os.RemoveAll(filepath.Join(dir, string(debt))) }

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
