// Package spool carries a large result from the query that makes it to the client that reads it, through a file.
//
// The query writes pieces at its own pace and the client reads them at its own, so a slow client keeps no query
// running and holds one piece of memory. The file has no name, so not even a crash leaves it behind.
//
// All spools share a [Space]. When that is full a writer waits until its reader has caught up, which empties the
// file. So a result of any size gets through, and only one that must be kept whole can fail for its size.
package spool

import (
	"context"
	"errors"
	"io"
	"os"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/row"
)

// ErrFull is returned where a spool that keeps its rows has no room for more.
var ErrFull = errors.New("there is no room on disk for the result")

// roomInterval is how often a waiting writer looks for room that others have freed.
const roomInterval = 100 * time.Millisecond

// Space is the disk that spools share.
type Space struct {
	Dir string
	// Limit is the most that they hold, and MinFree the free space that they leave.
	Limit, MinFree int64

	used atomic.Int64
}

func (s *Space) hasRoom(bytes int) bool {
	return s.used.Load()+int64(bytes) <= s.Limit && datadir.CheckSpace(s.Dir, s.MinFree) == nil
}

// Piece is some of a result's rows. First is the number of rows before them.
type Piece struct {
	*row.Batch
	First int64
}

// Has reports whether the piece holds row n, which counts from 0.
func (p Piece) Has(n int64) bool { return p.Batch != nil && n >= p.First && n < p.First+int64(p.Len()) }

// extent is where a piece lies in the file.
type extent struct{ first, offset, size int64 }

// Spool has one writer and one reader.
type Spool struct {
	space *Space
	file  *os.File
	keeps bool
	// written wakes the reader, and emptied the writer.
	written, emptied chan struct{}

	mu         sync.Mutex
	extents    []extent
	rows, size int64
	// end is nil until the writer has ended, and then io.EOF or its failure.
	end error
}

// New returns an empty spool. Unless it keeps its rows, they must be read in order.
func (s *Space) New(keeps bool) (*Spool, error) {
	file, err := os.CreateTemp(s.Dir, "result")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	written, emptied := make(chan struct{}, 1), make(chan struct{}, 1)
	return &Spool{space: s, file: file, keeps: keeps, written: written, emptied: emptied}, nil
}

func wake(sleeper chan struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

// Write adds a piece, once there is room.
func (s *Spool) Write(ctx context.Context, rows *row.Batch) error {
	data, err := rows.Encode()
	if err != nil {
		return err
	}
	for {
		if added, err := s.add(data, rows.Len()); added || err != nil {
			return err
		}
		if s.keeps {
			return ErrFull
		}
		select {
		case <-s.emptied:
		case <-time.After(roomInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// add always has room for one piece, so that no spool waits on another's reader.
func (s *Spool) add(data []byte, rows int) (added bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size > 0 && !s.space.hasRoom(len(data)) {
		return false, nil
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return false, err
	}
	size := int64(len(data))
	s.extents = append(s.extents, extent{first: s.rows, offset: s.size, size: size})
	s.rows += int64(rows)
	s.size += size
	s.space.used.Add(size)
	wake(s.written)
	return true, nil
}

// End says that no more will be written: because of a failure, or because that was all if it is nil.
func (s *Spool) End(failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end = io.EOF
	if failure != nil {
		s.end = failure
	}
	wake(s.written)
}

// Read waits for the piece that has row n. Past the last row it returns io.EOF, or the writer's failure.
func (s *Spool) Read(ctx context.Context, n int64) (Piece, error) {
	for {
		e, err := s.find(n)
		if err != nil {
			return Piece{}, err
		}
		if e.size > 0 {
			return s.load(e)
		}
		select {
		case <-s.written:
		case <-ctx.Done():
			return Piece{}, context.Cause(ctx)
		}
	}
}

// find returns an empty extent if row n has yet to be written.
func (s *Spool) find(n int64) (extent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n < s.rows {
		after := sort.Search(len(s.extents), func(i int) bool { return s.extents[i].first > n })
		return s.extents[after-1], nil
	}
	if !s.keeps && s.size > 0 {
		if err := s.file.Truncate(0); err != nil {
			return extent{}, err
		}
		s.space.used.Add(-s.size)
		s.extents, s.size = nil, 0
		wake(s.emptied)
	}
	return extent{}, s.end
}

func (s *Spool) load(e extent) (Piece, error) {
	data := make([]byte, e.size)
	if _, err := s.file.ReadAt(data, e.offset); err != nil {
		return Piece{}, err
	}
	rows, err := row.Decode(data)
	return Piece{rows, e.first}, err
}

// Len returns the rows that have been written.
func (s *Spool) Len() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows
}

// Close frees the disk. The writer must have ended.
func (s *Spool) Close() {
	s.space.used.Add(-s.size)
	_ = s.file.Close() // nothing in it is wanted
}
