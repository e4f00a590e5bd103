// Package state keeps in Badger what can be rebuilt from the base table, to save the time of doing so.
package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/google/renameio/v2"
	"github.com/stratad/stratad/internal/datadir"
	"go.uber.org/zap"
)

// formatVersion is the newest layout of the folder that this code knows. It is in a
// file of its own, since Badger cannot be opened after a crash without writing to it.
const (
	formatVersion = 1
	formatFile    = "STRATAD_FORMAT"
)

// Store is the Badger folder. It is safe for concurrent use.
type Store struct {
	dir     string
	minFree atomic.Int64

	// mu is held alone to open Badger again. db is nil if that has failed.
	mu     sync.RWMutex
	db     *badger.DB
	closed bool
	// compacting keeps Badger's compactors from being stopped twice.
	compacting sync.Mutex
	// written counts the bytes since Badger was opened, and tidyAfter is as many as call for Compact.
	written   atomic.Int64
	tidyAfter int64
}

// Open opens the folder, which the caller must have to itself. A damaged one is started afresh.
// No write leaves less than minFree bytes on the disk.
func Open(dir string, minFree int64, log *zap.Logger) (*Store, error) {
	text, err := os.ReadFile(filepath.Join(dir, formatFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version > formatVersion {
		return nil, fmt.Errorf("%s has format %d and this stratad knows up to %d; run a newer stratad", dir, version, formatVersion)
	}
	if err := os.RemoveAll(dir + nextSuffix); err != nil {
		return nil, err
	}
	db, err := openBadger(dir)
	if err != nil {
		// After a kill, the first try can fail on an empty memtable file, which it mends.
		db, err = openBadger(dir)
	}
	if err != nil {
		log.Warn("the checkpoints are damaged; rebuilding them from the base table", zap.String("dir", dir), zap.Error(err))
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
		if db, err = openBadger(dir); err != nil {
			return nil, fmt.Errorf("open %s: %w", dir, err)
		}
	}
	if want := fmt.Sprintln(formatVersion); string(text) != want {
		if err := renameio.WriteFile(filepath.Join(dir, formatFile), []byte(want), 0o600); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	s := &Store{db: db, dir: dir, tidyAfter: 32 << 20}
	s.SetMinFree(minFree)
	return s, nil
}

// SetMinFree changes the free space that writes must leave.
func (s *Store) SetMinFree(bytes int64) { s.minFree.Store(bytes) }

func openBadger(dir string) (*badger.DB, error) {
	// Badger's defaults take over a gigabyte of memory.
	options := badger.DefaultOptions(dir).WithLogger(nil).WithSyncWrites(true).WithMetricsEnabled(false).
		WithMemTableSize(16 << 20).WithNumMemtables(2).WithNumCompactors(2).WithCompression(0).WithBlockCacheSize(0).
		WithValueThreshold(16 << 10).WithValueLogFileSize(16 << 20).WithVerifyValueChecksum(true).WithCompactL0OnClose(true)
	if err := checkTables(options); err != nil {
		return nil, err
	}
	return badger.Open(options)
}

// reserve must precede a write: Badger maps its files, so a full disk would be a SIGBUS.
func (s *Store) reserve(bytes int) error {
	return datadir.CheckSpace(s.dir, s.minFree.Load()+int64(bytes))
}

// Compact frees the space of replaced checkpoints, and the memory in which Badger maps what it has written.
func (s *Store) Compact() error {
	s.compacting.Lock()
	defer s.compacting.Unlock()
	if err := s.reserve(0); err != nil {
		return err
	}
	if err := s.reopen(); err != nil {
		return err
	}
	err := s.use(func(db *badger.DB) error {
		// Only a compaction tells the value log what it can drop.
		err := db.Flatten(1)
		for err == nil {
			err = db.RunValueLogGC(0.5)
		}
		return err
	})
	if errors.Is(err, badger.ErrNoRewrite) || errors.Is(err, badger.ErrRejected) {
		return nil
	}
	return err
}

// reopen is the one way to have Badger unmap its value log, and to flush a memtable that large values would take days to fill.
func (s *Store) reopen() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return badger.ErrDBClosed
	}
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.openAgain())
}

// openAgain follows the closing of Badger. The caller holds mu alone.
func (s *Store) openAgain() error {
	s.db = nil
	db, err := openBadger(s.dir)
	if err == nil {
		s.db = db
		s.written.Store(0)
	}
	return err
}

func (s *Store) use(work func(*badger.DB) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.db == nil {
		s.written.Store(s.tidyAfter) // so that the next write tries to open it
		return badger.ErrDBClosed
	}
	return work(s.db)
}

func (s *Store) view(read func(*badger.Txn) error) error {
	return s.use(func(db *badger.DB) error { return db.View(read) })
}

func (s *Store) update(write func(*badger.Txn) error) error {
	return s.use(func(db *badger.DB) error { return db.Update(write) })
}

// Close flushes and closes the folder.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		err = s.db.Close()
	}
	s.db, s.closed = nil, true
	return err
}

// keys returns the keys that start with prefix, in order.
func (s *Store) keys(prefix string) (keys []string, err error) {
	err = s.view(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix)})
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			keys = append(keys, string(it.Item().Key()))
		}
		return nil
	})
	return keys, err
}

// get appends a key's value to dst.
func (s *Store) get(dst []byte, key string) ([]byte, error) {
	err := s.view(func(txn *badger.Txn) error {
		item, err := txn.Get([]byte(key))
		if err != nil {
			return err
		}
		return item.Value(func(value []byte) error {
			dst = append(dst, value...)
			return nil
		})
	})
	return dst, err
}

func (s *Store) put(key string, value []byte) error {
	if err := s.reserve(len(value)); err != nil {
		return err
	}
	if s.written.Add(int64(len(value))) > s.tidyAfter {
		if err := s.Compact(); err != nil {
			return err
		}
	}
	return s.update(func(txn *badger.Txn) error { return txn.Set([]byte(key), value) })
}

// remove deletes the keys that start with prefix, but for those to keep.
func (s *Store) remove(prefix string, keep map[string]bool) error {
	keys, err := s.keys(prefix)
	if err != nil {
		return err
	}
	return s.use(func(db *badger.DB) error {
		batch := db.NewWriteBatch()
		defer batch.Cancel()
		for _, key := range keys {
			if keep[key] {
				continue
			}
			if err := errors.Join(s.reserve(0), batch.Delete([]byte(key))); err != nil {
				return err
			}
		}
		return batch.Flush()
	})
}
