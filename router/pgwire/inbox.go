package pgwire

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/access"
)

// An inbox reads at most this far ahead.
const (
	chunkBytes  = 8 << 10
	aheadChunks = 64
)

// inbox reads a socket ahead of the messages being served, since only a read finds out that the client has gone.
type inbox struct {
	ctx    context.Context
	gate   *access.Gate
	chunks chan []byte
	rest   []byte
	// stopping is set while no exchange is under way, so that a shutdown need not wait.
	stopping <-chan struct{}
}

// newInbox returns an inbox, and a context that ends when the client goes.
func newInbox(ctx context.Context, socket io.Reader, gate *access.Gate) (*inbox, context.Context) {
	ctx, gone := context.WithCancel(ctx)
	in := &inbox{ctx: ctx, gate: gate, chunks: make(chan []byte, aheadChunks)}
	go func() {
		defer gone()
		buffer := make([]byte, chunkBytes)
		for {
			n, err := socket.Read(buffer)
			if err != nil {
				return
			}
			select {
			case in.chunks <- slices.Clone(buffer[:n]):
			case <-ctx.Done():
				return
			}
		}
	}()
	return in, ctx
}

func (in *inbox) Read(p []byte) (int, error) {
	if len(in.rest) == 0 {
		limit := in.gate.IdleTimeout()
		select {
		case in.rest = <-in.chunks:
		case <-in.ctx.Done():
			return 0, context.Cause(in.ctx)
		case <-in.stopping:
			return 0, errShutdown
		case <-time.After(limit):
			return 0, idleTooLong.Fail("the connection was idle for %s, which is router.idle_timeout; connect again", limit)
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}
