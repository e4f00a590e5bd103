package kafka

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func seal(batch []byte) []byte {
	binary.BigEndian.PutUint32(batch[lengthAt:], uint32(len(batch)-lengthEnd))
	binary.BigEndian.PutUint32(batch[magicAt+1:], crc32.Checksum(batch[checkedFrom:], castagnoli))
	return batch
}

// randomLog has plain batches and three producers' transactions, with holes as compaction leaves them.
func randomLog(random *rand.Rand) (log kmsg.FetchResponseTopicPartition) {
	var end int64
	add := func(producer int64, attributes int16, span int32, key []byte) {
		b := kmsg.RecordBatch{FirstOffset: end, Magic: 2, Attributes: attributes, LastOffsetDelta: span - 1, ProducerID: producer, FirstTimestamp: end}
		for delta := range span {
			if key != nil || random.IntN(4) > 0 {
				r := kmsg.Record{OffsetDelta: delta, TimestampDelta64: int64(delta), Key: key, Value: [][]byte{nil, {}, {byte(end)}}[random.IntN(3)]}
				if key == nil && random.IntN(2) == 0 {
					r.Key, r.Headers = []byte("k"), []kmsg.Header{{Key: "h", Value: []byte{byte(delta)}}}
				}
				r.Length = int32(len(r.AppendTo(nil)) - 1)
				b.Records, b.NumRecords = r.AppendTo(b.Records), b.NumRecords+1
			}
		}
		log.RecordBatches, end = append(log.RecordBatches, seal(b.AppendTo(nil))...), end+int64(span)
	}
	open := map[int64]int64{}
	finish := func(producer int64) {
		outcome := byte(random.IntN(2))
		if outcome == 0 {
			log.AbortedTransactions = append(log.AbortedTransactions, kmsg.FetchResponseTopicPartitionAbortedTransaction{ProducerID: producer, FirstOffset: open[producer]})
		}
		delete(open, producer)
		add(producer, transactionalBit|controlBit, 1, []byte{0, 0, 0, outcome})
	}
	for range 30 {
		producer := random.Int64N(4) - 1
		_, begun := open[producer]
		switch {
		case producer < 0:
			add(producer, 0, 1+random.Int32N(4), nil)
		case begun && random.IntN(2) == 0:
			finish(producer)
		default:
			if !begun {
				open[producer] = end
			}
			add(producer, transactionalBit, 1+random.Int32N(4), nil)
		}
	}
	return log
}

func TestBatchesAreReadAsFranzGoReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		log := randomLog(random)
		// A broker starts with the batch that holds the offset.
		var first kmsg.RecordBatch
		require.NoError(t, first.ReadFrom(log.RecordBatches))
		from := random.Int64N(int64(first.LastOffsetDelta) + 1)
		log.RecordBatches = log.RecordBatches[:len(log.RecordBatches)-random.IntN(100)]
		got, err := readBatches(&log, Position{Next: from}, nil)
		require.NoError(t, err)
		want, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted()}, &log, decompressor(), nil)
		require.NoError(t, want.Err)
		var messages []Message
		for _, r := range want.Records {
			m := Message{Offset: r.Offset, Time: r.Timestamp.UnixMicro(), Key: r.Key, Value: r.Value}
			for _, h := range r.Headers {
				m.Headers = HeadersOf([]byte(h.Key), h.Value)
				require.Equal(t, h.Value, m.Headers.Last(h.Key))
			}
			messages = append(messages, m)
		}
		require.Equal(t, messages, got.Messages)
		require.Equal(t, next, got.Next)
	}
}

func TestADamagedBatchIsNotRead(t *testing.T) {
	log := randomLog(rand.New(rand.NewPCG(1, 2)))
	log.RecordBatches[checkedFrom+10]++
	_, err := readBatches(&log, Position{}, nil)
	assert.ErrorIs(t, err, errDamaged)
}

func TestABatchPastTheLimitIsPassedUnread(t *testing.T) {
	zeros := make([]byte, MaxBatchBytes+1)
	for _, codec := range []kgo.CompressionCodec{kgo.SnappyCompression(), kgo.ZstdCompression()} {
		compressor, err := kgo.DefaultCompressor(codec)
		require.NoError(t, err)
		records, kind := compressor.Compress(new(bytes.Buffer), zeros)
		b := kmsg.RecordBatch{FirstOffset: 5, Magic: 2, Attributes: int16(kind), LastOffsetDelta: 2, NumRecords: 3, Records: records}
		got, err := readBatches(&kmsg.FetchResponseTopicPartition{RecordBatches: seal(b.AppendTo(nil))}, Position{Next: 5}, nil)
		require.NoError(t, err)
		assert.Equal(t, Fetched{Messages: []Message{{Offset: 5, Unread: 3}}, Position: Position{Next: 8}}, got)
	}
}

func FuzzBatch(f *testing.F) {
	log := randomLog(rand.New(rand.NewPCG(1, 2)))
	f.Add(log.RecordBatches[:lengthEnd+binary.BigEndian.Uint32(log.RecordBatches[lengthAt:])])
	f.Fuzz(func(t *testing.T, batch []byte) {
		if len(batch) <= checkedFrom {
			return
		}
		fetched, _ := readBatches(&kmsg.FetchResponseTopicPartition{RecordBatches: seal(append([]byte(nil), batch...))}, Position{}, nil)
		// Ingest counts on offsets that rise, and stay below the next fetch's.
		last := int64(-1)
		for _, m := range fetched.Messages {
			require.True(t, last < m.Offset && m.Offset < fetched.Next)
			require.LessOrEqual(t, len(m.Headers.Last("h")), len(m.Headers))
			last = m.Offset
		}
	})
}
