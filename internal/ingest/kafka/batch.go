package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Where things lie in a record batch, and the bits of its attributes.
const (
	lengthAt, lengthEnd, magicAt, checkedFrom = 8, 12, 16, 21

	codecBits, logAppendTimeBit, transactionalBit, controlBit = 0x07, 0x08, 0x10, 0x20
)

// unpackedBytes ends a fetch early, since a megabyte of batches can decompress to far more.
const unpackedBytes = 16 << 20

// MaxBatchBytes is the most that one batch may decompress to. It is also zstd's largest window at any level.
const MaxBatchBytes = 128 << 20

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("it is damaged")
)

// decompressor comes from a client that never connects, since franz-go bounds only a client's.
var decompressor = sync.OnceValue(func() kgo.Decompressor {
	client, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(MaxBatchBytes), kgo.DisableClientMetrics())
	if err != nil {
		panic(err) // the options are constants
	}
	defer client.Close()
	return client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
})

// batchReader picks the committed messages out of record batches. kafka-go's decoding delivers aborted
// records and skips checksums. franz-go's is right, and is the tests' oracle, but the record
// that it builds for each message costs more than all the rest of decoding a row.
type batchReader struct {
	Fetched
	// aborted has, by producer, the first offsets of its aborted transactions that have not ended, in order.
	aborted  map[int64][]int64
	unpacked int
}

func readBatches(raw *kmsg.FetchResponseTopicPartition, from Position, spare []Message) (Fetched, error) {
	r := batchReader{aborted: map[int64][]int64{}}
	r.Fetched = Fetched{Messages: spare, Position: from, End: raw.LastStableOffset}
	for _, t := range raw.AbortedTransactions {
		r.aborted[t.ProducerID] = append(r.aborted[t.ProducerID], t.FirstOffset)
	}
	for _, firsts := range r.aborted {
		slices.Sort(firsts)
	}
	for rest := raw.RecordBatches; len(rest) > magicAt && r.unpacked < unpackedBytes; {
		size := lengthEnd + int(binary.BigEndian.Uint32(rest[lengthAt:]))
		if size > len(rest) {
			break // the broker cuts the last batch off at the size asked for
		}
		epoch := epochOf(rest)
		if r.Next > from.Next && epoch != r.LeaderEpoch {
			break
		}
		read, before := r.batch, r.Fetched
		if rest[magicAt] < 2 {
			read = r.legacy
		}
		if err := read(rest[:size]); err != nil && before.Next > from.Next {
			return before, nil // the next fetch starts with it, and reports it
		} else if err != nil {
			return Fetched{}, fmt.Errorf("cannot read the batch at offset %d: %w", binary.BigEndian.Uint64(rest), err)
		}
		if r.Next > before.Next {
			r.LeaderEpoch = epoch
		}
		rest = rest[size:]
	}
	return r.Fetched, nil
}

// epochOf returns the leader epoch in which a batch was written.
func epochOf(batch []byte) int32 {
	if batch[magicAt] < 2 {
		return NoEpoch
	}
	return max(int32(binary.BigEndian.Uint32(batch[lengthEnd:])), NoEpoch)
}

// legacy reads a message set, as Kafka wrote them before 0.11.
func (r *batchReader) legacy(set []byte) error {
	decoded, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: r.Next},
		&kmsg.FetchResponseTopicPartition{RecordBatches: set}, decompressor(), nil)
	for _, record := range decoded.Records {
		r.Messages = append(r.Messages, Message{
			Offset: record.Offset, Time: micros(record.Timestamp.UnixMilli()), Key: record.Key, Value: record.Value,
		})
		r.unpacked += len(record.Value)
	}
	r.Next = next
	return decoded.Err
}

// micros holds a producer's clock to the years 1970 to 9999. Kafka marks a missing time with -1.
func micros(millis int64) int64 { return 1000 * min(max(millis, 0), 253402300799_999) }

func (r *batchReader) batch(raw []byte) error {
	var b kmsg.RecordBatch
	if b.ReadFrom(raw) != nil || b.Magic != 2 || b.FirstOffset > 1<<62 || crc32.Checksum(raw[checkedFrom:], castagnoli) != uint32(b.CRC) {
		return errDamaged
	}
	firsts := r.aborted[b.ProducerID]
	aborted := b.Attributes&transactionalBit != 0 && len(firsts) > 0 && firsts[0] <= b.FirstOffset
	// Compaction keeps a batch's last offset even when it takes the last record.
	next, control := b.FirstOffset+int64(b.LastOffsetDelta)+1, b.Attributes&controlBit != 0
	if b.NumRecords > 0 && control == aborted {
		records, err := decompressor().Decompress(b.Records, kgo.CompressionCodecType(b.Attributes&codecBits))
		switch {
		case errors.Is(err, kgo.ErrMaxDecompress) && !control:
			// Trying again could not help, and would hold up the partition for good.
			r.unpacked += MaxBatchBytes
			if first := max(r.Next, b.FirstOffset); first < next {
				r.Messages = append(r.Messages, Message{Offset: first, Time: micros(b.MaxTimestamp), Unread: int32(next - first)})
			}
		case err != nil:
			return err
		case !control:
			if err := r.records(&b, records); err != nil {
				return err
			}
		case isAbortMarker(records):
			r.aborted[b.ProducerID] = firsts[1:]
		}
	}
	r.Next = max(r.Next, next)
	return nil
}

// isAbortMarker reads a control record's key: a version, and a type that is 0 for an abort.
func isAbortMarker(records []byte) bool {
	var marker kmsg.Record
	return marker.ReadFrom(records) == nil && len(marker.Key) >= 4 && binary.BigEndian.Uint16(marker.Key[2:]) == 0
}

func (r *batchReader) records(b *kmsg.RecordBatch, records []byte) error {
	r.unpacked += len(records)
	all := kbin.Reader{Src: records}
	for range b.NumRecords {
		record := kbin.Reader{Src: all.Span(int(all.Varint()))}
		record.Int8() // attributes, which are unused
		millis, offset := b.FirstTimestamp+record.Varlong(), b.FirstOffset+int64(record.Varint())
		key, value := record.VarintBytes(), record.VarintBytes()
		var headers Headers
		if len(record.Src) > 1 { // one byte is a count of none
			headers = record.Src
		}
		if !record.Ok() || offset < b.FirstOffset || offset > b.FirstOffset+int64(b.LastOffsetDelta) {
			return errDamaged
		}
		if b.Attributes&logAppendTimeBit != 0 {
			millis = b.MaxTimestamp
		}
		if offset >= r.Next {
			r.Messages = append(r.Messages, Message{
				Offset: offset, Time: micros(millis), Key: key, Value: value, Headers: headers,
			})
			r.Next = offset + 1
		}
	}
	return nil
}
