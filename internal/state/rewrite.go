package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// nextSuffix ends the name of the folder that Rewrite makes.
const nextSuffix = ".next"

// Rewrite replaces the folder with a copy of its present values. Badger's own compaction may leave old ones in its files.
// A crash between the two loses the folder, which can be rebuilt.
func (s *Store) Rewrite() error {
	s.compacting.Lock()
	defer s.compacting.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return badger.ErrDBClosed
	}
	next := s.dir + nextSuffix
	if err := s.copyTo(next); err != nil {
		return errors.Join(err, os.RemoveAll(next))
	}
	err := errors.Join(s.db.Close(), fault.After(fault.EraseState, os.RemoveAll(s.dir)), datadir.Replace(next, s.dir))
	return errors.Join(err, s.openAgain())
}

func (s *Store) copyTo(dir string) error {
	to, err := openBadger(dir)
	if err != nil {
		return err
	}
	err = s.db.View(func(from *badger.Txn) error {
		it := from.NewIterator(badger.IteratorOptions{})
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			if err := s.copyItem(to, it.Item()); err != nil {
				return err
			}
		}
		return nil
	})
	format := os.WriteFile(filepath.Join(dir, formatFile), fmt.Appendln(nil, formatVersion), 0o600)
	return errors.Join(err, format, to.Close())
}

func (s *Store) copyItem(to *badger.DB, item *badger.Item) error {
	value, err := item.ValueCopy(nil)
	if err != nil {
		return nil //nolint:nilerr // a damaged value is as good as a missing one
	}
	if err := s.reserve(len(value)); err != nil {
		return err
	}
	return to.Update(func(txn *badger.Txn) error { return txn.Set(item.KeyCopy(nil), value) })
}
