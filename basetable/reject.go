package basetable

import (
	"errors"

	"github.com/stratad/stratad/internal/row"
)

// Reject is a message that gave no rows.
type Reject struct {
	Topic            string
	Epoch, Partition int32
	Offset           int64
	// KafkaTime is in microseconds since 1970.
	KafkaTime int64
	Reason    string
	// Message is the value. Headers are as a Kafka record encodes them.
	Message, Key, Headers []byte
}

// Size returns the bytes that are kept of the message.
func (r Reject) Size() int64 { return int64(len(r.Message) + len(r.Key) + len(r.Headers)) }

// RejectsOf reads a batch whose columns have the names of those in stratad.rejects.
func RejectsOf(b *row.Batch) []Reject {
	rejects := make([]Reject, b.Len())
	for i := range rejects {
		number := func(name string) int64 { return b.Column(name).Int64(i) }
		bytes := func(name string) []byte {
			if value := b.Column(name).Bytes(i); len(value) > 0 {
				return value
			}
			return nil
		}
		rejects[i] = Reject{
			Topic: b.Column("topic").Text(i), Epoch: int32(number("epoch")), Partition: int32(number("partition")),
			Offset: number("offset"), KafkaTime: number("kafka_time"), Reason: b.Column("reason").Text(i),
			Message: bytes("message"), Key: bytes("key"), Headers: bytes("headers"),
		}
	}
	return rejects
}

// MaxRejectBytes is the most that a table's stored rejects take, when Commit.KeepRejects is set.
const MaxRejectBytes = 256_000_000

// ErrRejectGone is returned for a commit that replays a message which is no longer among the rejects.
var ErrRejectGone = errors.New("a message to replay is no longer among the rejects")
