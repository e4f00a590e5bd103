package decode

import (
	"fmt"
	"math/big"
	"time"

	"github.com/stratad/stratad/internal/row"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// writerOf gives a well-known type the one value that a column reads, and any other an object.
func writerOf(m protoreflect.MessageDescriptor) func(*protoTranscoder, protoValue) {
	if m.IsMapEntry() && m.Fields().ByNumber(1) != nil && m.Fields().ByNumber(2) != nil {
		return (*protoTranscoder).entry
	}
	switch m.FullName() {
	case "google.protobuf.Timestamp":
		return (*protoTranscoder).timestamp
	case "google.protobuf.Duration":
		return (*protoTranscoder).seconds
	case "google.protobuf.Value":
		return (*protoTranscoder).chosen
	case "google.type.Date":
		return (*protoTranscoder).date
	case "google.type.TimeOfDay":
		return (*protoTranscoder).timeOfDay
	case "confluent.type.Decimal":
		return (*protoTranscoder).decimal
	}
	if isWrapper(m) {
		return func(t *protoTranscoder, v protoValue) { t.field(v, 0) }
	}
	return (*protoTranscoder).object
}

// isWrapper reports whether a type stands for its one field.
func isWrapper(m protoreflect.MessageDescriptor) bool {
	switch m.ParentFile().Path() {
	case "google/protobuf/wrappers.proto", "google/protobuf/struct.proto", "google/type/decimal.proto":
		return m.Fields().Len() == 1
	}
	return false
}

// knownTypes has the columns that suit some of them. A decimal's values tell its scale.
var knownTypes = map[protoreflect.FullName]row.Kind{
	"google.protobuf.Timestamp": row.Timestamp, "google.protobuf.Duration": row.Float64, "google.type.Date": row.Date,
	"google.type.TimeOfDay": row.String, "google.type.Decimal": row.Decimal, "confluent.type.Decimal": row.Decimal,
}

func (v wireValue) int32() int { return int(int32(v.bits)) }

func (t *protoTranscoder) timestamp(v protoValue) {
	t.time(time.Unix(int64(v.last(1).bits), int64(v.last(2).int32())), time.RFC3339Nano)
}

func (t *protoTranscoder) seconds(v protoValue) {
	nanos := big.NewInt(int64(v.last(1).bits))
	nanos.Mul(nanos, big.NewInt(1e9)).Add(nanos, big.NewInt(int64(v.last(2).int32())))
	places := 9
	for ten, rest := big.NewInt(10), new(big.Int); places > 0 && rest.Rem(nanos, ten).Sign() == 0; places-- {
		nanos.Quo(nanos, ten)
	}
	t.out.Buf = appendScaled(t.out.Buf, nanos, places)
}

// chosen writes the one field that is set.
func (t *protoTranscoder) chosen(v protoValue) {
	for i := range uint32(len(v.fields)) {
		if len(v.given(i)) > 0 {
			t.field(v, i)
			return
		}
	}
	t.out.Null()
}

// date leaves it to the column to refuse a day that does not exist.
func (t *protoTranscoder) date(v protoValue) {
	year, month, day := v.last(1).int32(), v.last(2).int32(), v.last(3).int32()
	if year == 0 && month == 0 && day == 0 {
		t.out.Null()
		return
	}
	t.out.Buf = fmt.Appendf(t.out.Buf, `"%04d-%02d-%02d"`, year, month, day)
}

func (t *protoTranscoder) timeOfDay(v protoValue) {
	hour, minute, second, nanos := v.last(1).int32(), v.last(2).int32(), v.last(3).int32(), v.last(4).int32()
	t.time(time.Date(1970, 1, 1, hour, minute, second, nanos, time.UTC), clockLayout)
}

func (t *protoTranscoder) decimal(v protoValue) {
	unscaled, scale := v.last(1).data, v.last(3).int32()
	if !isDecimal(unscaled, scale) {
		t.object(v)
		return
	}
	t.out.Buf = appendUnscaled(t.out.Buf, unscaled, scale)
}
