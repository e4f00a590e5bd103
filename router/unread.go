package router

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/answer"
)

const (
	// stallTime is how long a client may read nothing and still keep room that another needs.
	stallTime = 10 * time.Second
	// smallBytes is the size up to which an answer is never refused. router.max_connections bounds those.
	smallBytes = 128 << 10
)

// Bounded returns a context under which the engine holds statements to the working memory of users' queries.
func (r *Router) Bounded(ctx context.Context) context.Context {
	return engine.WithWorkingMemory(ctx, r.limiter.MemoryLimit/2)
}

// Hold counts an answer against engine.max_unread_size until it is released.
// disconnect is called if the client stalls and another needs the room. It must not block.
func (r *Router) Hold(a *answer.Answer, disconnect func()) (hold *admit.Hold, err error) {
	if size := a.Size(); size > smallBytes {
		hold, err = r.limiter.unread.Take(size, disconnect)
	}
	if err != nil {
		return nil, answer.Busy.Fail("answers that clients have yet to read fill engine.max_unread_size (%s); "+
			"try again, or ask for fewer rows", humanize.Bytes(uint64(r.limiter.MaxUnreadSize)))
	}
	return hold, nil
}
