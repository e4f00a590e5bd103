package router

import (
	"context"
	"io"
	"maps"
	"sync"

	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/spool"
	"github.com/stratad/stratad/internal/row"
)

// Result is an answer on its way to a client. A large one from a base table is read while its query still runs.
// It belongs to its session's goroutine, and must be closed.
type Result struct {
	// Answer has no rows if they stream. Row gives them either way.
	*answer.Answer
	session *Session
	// piece is the rows that are in memory, which hold counts.
	piece spool.Piece
	hold  *admit.Hold
	// spool is nil unless the rows stream. stop then ends their query.
	spool *spool.Spool
	stop  func()
}

// Open is Execute for a statement that changes no setting. Unless the result rewinds, its rows must be read in order.
// Ending ctx stops the query only until Open returns.
func (s *Session) Open(ctx context.Context, sql string, rewinds bool) (*Result, error) {
	unwanted, leave := context.WithCancel(context.WithoutCancel(ctx))
	out := &stream{
		limiter: s.router.limiter, rewinds: rewinds, unwanted: unwanted, alone: func() {}, begun: make(chan struct{}),
	}
	running, cancel := context.WithCancelCause(context.WithValue(context.WithoutCancel(ctx), streamKey{}, out))
	// The session goes on to other statements meanwhile.
	own := *s
	own.kept = maps.Clone(s.kept)
	var whole *answer.Answer
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer cancel(nil)
		defer leave()
		whole, err = own.Execute(running, sql)
		if err != nil && out.spool != nil {
			out.spool.End(err) // as after a panic
		}
	}()
	select {
	case <-out.begun:
	case <-ended:
	case <-ctx.Done():
		cancel(context.Cause(ctx))
		<-ended
	}
	switch {
	case out.spool != nil:
		stop := sync.OnceFunc(func() {
			leave()
			<-ended
			out.spool.Close()
		})
		head := *out.head
		head.Columns = s.withArrays(head.Columns)
		return &Result{Answer: &head, session: s, spool: out.spool, stop: stop}, nil
	case err != nil:
		return nil, err
	}
	return s.ResultOf(whole)
}

// ResultOf returns a result that holds a whole answer.
func (s *Session) ResultOf(a *answer.Answer) (*Result, error) {
	hold, err := s.router.Hold(a, s.Disconnect)
	if err != nil {
		return nil, err
	}
	return &Result{Answer: a, session: s, piece: spool.Piece{Batch: a.Rows}, hold: hold}, nil
}

// Row returns the batch that has row n, which counts from 0, and its index there. Past the last row it returns io.EOF.
func (r *Result) Row(ctx context.Context, n int64) (rows *row.Batch, i int, err error) {
	if !r.piece.Has(n) {
		if r.spool == nil {
			return nil, 0, io.EOF
		}
		if err := r.load(ctx, n); err != nil {
			return nil, 0, err
		}
	}
	return r.piece.Batch, int(n - r.piece.First), nil
}

// load reads the piece that has row n. A session has one piece in memory, however many results it has open.
func (r *Result) load(ctx context.Context, n int64) error {
	if last := r.session.reading; last != nil {
		last.unload()
	}
	r.session.reading = r
	piece, err := r.spool.Read(ctx, n)
	if err != nil {
		return err
	}
	// Only very wide rows make a piece so large.
	if piece.Size() > 2*streamBytes {
		if r.hold, err = r.session.router.Hold(&answer.Answer{Rows: piece.Batch}, r.session.Disconnect); err != nil {
			return err
		}
	}
	r.piece = piece
	return nil
}

func (r *Result) unload() {
	r.hold.Release()
	r.piece, r.hold = spool.Piece{}, nil
}

// Count returns the number of rows, once Row has returned io.EOF.
func (r *Result) Count() int64 {
	if r.spool != nil {
		return r.spool.Len()
	}
	return int64(r.Len())
}

// Progress notes that the client has just read some of the rows.
func (r *Result) Progress() { r.hold.Progress() }

// Close stops the query if it still runs, and frees the rows.
func (r *Result) Close() {
	r.unload()
	if r.stop != nil {
		r.stop()
	}
}
