package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dgraph-io/badger/v4"
)

// Put stores a value as JSON under a name.
func Put[T any](s *Store, name string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.put("value/"+name, text)
}

// Get returns what Put stored, or the zero value if there is none.
func Get[T any](s *Store, name string) (value T, err error) {
	text, err := s.get(nil, "value/"+name)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(text, &value)
}

// Journal holds the latest of a run of records, which it numbers from 1. They are read and
// appended in memory, and reach the disk at Flush. It is safe for concurrent use.
type Journal[T any] struct {
	store  *Store
	prefix string
	limit  int

	mu      sync.Mutex
	records []T // only ever appended to and cut at the front, so that readers can share it
	last    int64

	flushing sync.Mutex
	saved    int64
}

// page is what one key holds. The key ends in Last, so keys sort as the records do.
type page[T any] struct {
	Last    int64 `json:"last"`
	Records []T   `json:"records"`
}

const pageRecords = 256

// OpenJournal reads what was flushed under a name. A damaged page is passed over.
func OpenJournal[T any](s *Store, name string, limit int) (*Journal[T], error) {
	j := &Journal[T]{store: s, prefix: "journal/" + name + "/", limit: limit}
	keys, err := s.keys(j.prefix)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		var p page[T]
		if text, err := s.get(nil, key); err == nil && json.Unmarshal(text, &p) == nil {
			j.records, j.last, j.saved = append(j.records, p.Records...), p.Last, p.Last
		}
	}
	j.records = j.records[max(0, len(j.records)-limit):]
	return j, nil
}

// Append adds the record that numbered makes, and returns its number.
func (j *Journal[T]) Append(numbered func(int64) T) int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.last++
	j.records = append(j.records[max(0, len(j.records)+1-j.limit):], numbered(j.last))
	return j.last
}

// Records returns the records, oldest first. The caller must not change them.
func (j *Journal[T]) Records() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clip(j.records)
}

// Edit replaces each record with what edit makes of it, on the disk too.
func (j *Journal[T]) Edit(edit func(T) T) error {
	j.flushing.Lock()
	j.mu.Lock()
	edited := make([]T, len(j.records))
	for i, record := range j.records {
		edited[i] = edit(record)
	}
	j.records, j.saved = edited, j.last-int64(len(edited))
	j.mu.Unlock()
	err := j.store.remove(j.prefix, nil)
	j.flushing.Unlock()
	return errors.Join(err, j.Flush())
}

// Flush stores the new records, and drops the pages that are wholly past the limit.
func (j *Journal[T]) Flush() error {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	j.mu.Lock()
	records, last := j.records, j.last
	j.mu.Unlock()
	if last == j.saved {
		return nil
	}
	fresh := records[max(0, len(records)-int(last-j.saved)):]
	at := last - int64(len(fresh))
	for chunk := range slices.Chunk(fresh, pageRecords) {
		at += int64(len(chunk))
		text, err := json.Marshal(page[T]{Last: at, Records: chunk})
		if err == nil {
			err = j.store.put(j.key(at), text)
		}
		if err != nil {
			return err
		}
		j.saved = at
	}
	// Sweeping lists every key, so it waits until a page's worth has gone.
	if (last-int64(len(fresh)))/pageRecords == last/pageRecords {
		return nil
	}
	keys, err := j.store.keys(j.prefix)
	if err != nil {
		return err
	}
	keep, oldest := map[string]bool{}, j.key(last-int64(len(records))+1)
	for _, key := range keys {
		keep[key] = key >= oldest
	}
	return j.store.remove(j.prefix, keep)
}

func (j *Journal[T]) key(number int64) string { return fmt.Sprintf("%s%016x", j.prefix, number) }
