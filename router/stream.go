package router

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/spool"
	"github.com/stratad/stratad/internal/row"
)

const (
	// streamBytes is the size from which a result streams. A smaller one is held whole, and can be shared.
	streamBytes = 1 << 20
	pieceBytes  = 256 << 10
)

// stream is the query's end of a [Result]: it takes the rows of a base table's answer, if they prove to be many.
type stream struct {
	limiter *limiter
	// rewinds is true if rows may be read more than once.
	rewinds bool
	// unwanted ends when the reader has gone.
	unwanted context.Context
	// alone tells identical queries that wait for this one's answer to run by themselves.
	alone func()

	// begun is closed once head and spool are set. head has no rows.
	begun chan struct{}
	head  *answer.Answer
	spool *spool.Spool
	// bytes counts what has been written, and failure is how that ended.
	bytes   int64
	failure error
}

type streamKey struct{}

// streamOf returns nil unless the query's client can take a stream.
func streamOf(ctx context.Context) *stream {
	s, _ := ctx.Value(streamKey{}).(*stream)
	return s
}

var errUnwanted = errors.New("the client wants no more rows")

// read runs a query's last statement. It returns the whole answer, or else streams the rows and returns none.
// head is the answer less its rows, and ready is asked before the first row leaves.
func (s *stream) read(
	ctx context.Context, db *engine.DB, sql string, head answer.Answer, ready func() error,
) (*answer.Answer, error) {
	// A query that is tried again cannot take back rows that have left.
	if s.spool == nil {
		rest, err := s.run(ctx, db, sql, head, ready)
		if s.spool == nil {
			head.Rows = rest
			return &head, err
		}
		s.failure = withoutText(err)
		s.spool.End(s.failure)
	}
	head = *s.head
	head.Streamed = s.spool.Len()
	return &head, s.failure
}

// run returns the rows that it has not streamed.
func (s *stream) run(
	ctx context.Context, db *engine.DB, sql string, head answer.Answer, ready func() error,
) (*row.Batch, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.unwanted, func() { cancel(errUnwanted) })()
	rest, err := db.Read(ctx, sql, func(rows *row.Batch) (*row.Batch, error) {
		switch {
		case s.spool != nil && rows.Size() < pieceBytes:
			return rows, nil
		case s.spool == nil && rows.Size() < streamBytes:
			return rows, s.checkSize(rows)
		case s.spool == nil:
			if err := ready(); err != nil {
				return nil, err
			}
			head.Rows = row.NewBatch(rows.Schema)
			if err := s.begin(&head); err != nil {
				return nil, err
			}
		}
		return row.NewBatch(rows.Schema), s.write(ctx, rows)
	})
	if err == nil && s.spool != nil && rest.Len() > 0 {
		err = s.write(ctx, rest)
	}
	if s.spool != nil && errors.Is(err, errUnwanted) {
		return nil, nil
	}
	return rest, s.limiter.nameLimit(err)
}

func (s *stream) begin(head *answer.Answer) (err error) {
	if s.spool, err = s.limiter.space.New(s.rewinds); err != nil {
		return answer.DiskFull.Fail("cannot keep a large result in engine.spill_dir: %v", err)
	}
	s.head = head
	s.alone()
	close(s.begun)
	return nil
}

func (s *stream) write(ctx context.Context, rows *row.Batch) error {
	if err := s.checkSize(rows); err != nil {
		return err
	}
	s.bytes += int64(rows.Size())
	switch err := s.spool.Write(ctx, rows); {
	case errors.Is(err, spool.ErrFull):
		return answer.DiskFull.Fail("the cursor's rows need more than engine.max_spill (%s) or the disk allows; "+
			"declare it NO SCROLL", humanize.Bytes(uint64(s.limiter.MaxSpill)))
	case err != nil && ctx.Err() == nil:
		return answer.DiskFull.Fail("cannot keep a large result in engine.spill_dir: %v", err)
	default:
		return err
	}
}

// checkSize fails if more rows would take the result past a limit that the configuration sets.
func (s *stream) checkSize(more *row.Batch) error {
	rows := int64(more.Len())
	if s.spool != nil {
		rows += s.spool.Len()
	}
	switch {
	case rows > s.limiter.MaxStreamRows:
		return engine.ErrTooManyRows
	case s.bytes+int64(more.Size()) > s.limiter.MaxStreamSize:
		return engine.ErrTooLarge
	}
	return nil
}
