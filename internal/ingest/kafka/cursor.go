package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Cursor reads one partition in order, and never across a cut in its log. One goroutine at a time uses it.
//
// Each fetch names the leader's epoch, so that a broker refuses it once there has been an election.
// Before the first fetch in each epoch, the cursor asks whether that leader has all that was read.
type Cursor struct {
	client *Client
	at     Position
	// checked is the leader epoch in which at is known to be in the log.
	checked int32
	// patience is how long the broker is given to find a backlog. It drops a read from
	// tiered storage that outlasts the fetch, so asking again in the same way would never end.
	patience time.Duration
}

const firstPatience, lastPatience = time.Second, 32 * time.Second

var errWithheld = errors.New("the broker has messages there and sends none; " +
	"if they are in tiered storage, raise its remote.fetch.max.wait.ms")

// NewCursor returns a cursor whose first fetch is from a position.
func (c *Client) NewCursor(at Position) *Cursor { return &Cursor{client: c, at: at, checked: NoEpoch} }

// Fetch reads on, and waits so long if there is nothing new. It reuses the room of spare.
func (c *Cursor) Fetch(ctx context.Context, p Partition, wait time.Duration, spare []Message) (Fetched, error) {
	fetched, err := c.fetch(ctx, p, wait, spare[:0])
	if err != nil {
		return Fetched{}, fmt.Errorf("fetch %s from offset %d: %w", p, c.at.Next, err)
	}
	c.at = fetched.Position
	return fetched, nil
}

func (c *Cursor) fetch(ctx context.Context, p Partition, wait time.Duration, spare []Message) (Fetched, error) {
	if p.LeaderEpoch != c.checked {
		kept, err := c.client.Kept(ctx, p, c.at)
		if err != nil {
			return Fetched{}, err
		}
		if kept < c.at.Next {
			return Fetched{}, ErrCut
		}
		c.checked = p.LeaderEpoch
	}
	raw, err := c.client.fetch(ctx, p, fetchOptions{
		offset: c.at.Next, wait: max(wait, c.patience), bytes: fetchBytes, isolation: readCommitted,
	})
	if err != nil {
		if errors.Is(err, errNoAnswer) {
			c.waitLonger()
		}
		return Fetched{}, err
	}
	fetched, err := readBatches(raw, c.at, spare)
	switch {
	case err != nil || fetched.End < 0:
	case fetched.Next >= fetched.End:
		c.patience = 0
	case fetched.Next > c.at.Next:
	case c.patience == lastPatience:
		err = errWithheld
	default:
		c.waitLonger()
	}
	return fetched, err
}

func (c *Cursor) waitLonger() { c.patience = min(max(2*c.patience, firstPatience), lastPatience) }
