package decode

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
)

var everyType = []config.Column{
	column("s", row.String.Type()), column("i", row.Int32.Type()), column("f", row.Float64.Type()), column("b", row.Bool.Type()),
	column("d", decimal(4, 2)), column("t", row.Timestamp.Type()), column("o.day", row.Date.Type()), column("o.s", row.String.Type()),
}

// sound requires what ingest counts on: columns of one length that hold UTF-8, and a result that the message before does not change.
func sound(t *testing.T, table config.Table, registry *Registry, before, message []byte) (*row.Batch, error) {
	d, b := New(table, registry), row.NewBatch(table.Schema())
	rows, err := d.Message(t.Context(), &kafka.Message{Value: message}, b.Columns)
	for _, c := range b.Columns {
		if err == nil {
			require.Equal(t, rows, c.Len())
			for i := range c.Ends {
				require.True(t, utf8.Valid(c.Bytes(i)), "%q", c.Bytes(i))
			}
		}
	}
	used := New(table, registry)
	decoded(used, table, string(before))
	require.Equal(t, decoded(New(table, registry), table, string(message)), decoded(used, table, string(message)))
	return b, err
}

func FuzzJSON(f *testing.F) {
	whole := []byte(`{"s":"a\u00e9","i":-1,"f":1.5e3,"b":true,"d":"1.25","t":"2026-01-05T10:00:00.5+01:00","o":{"day":"2026-01-05","s":[null,{}]}}`)
	f.Add(whole, whole)
	f.Add(whole, []byte(`[{"S":"\ud800","x":false},{"I":2}] {"s":"\ud83d\ude00\udc00"}`))
	f.Fuzz(func(t *testing.T, before, message []byte) {
		b, err := sound(t, tableOf("json", everyType...), nil, before, message)
		var fields map[string]json.RawMessage
		var s string
		switch {
		case err != nil:
			require.False(t, strings.HasPrefix(err.Error(), "not valid JSON") && json.Valid(message), "%v", err)
		case b.Len() == 1 && message[0] == '{' && message[len(message)-1] == '}':
			require.NoError(t, json.Unmarshal(message, &fields))
			if json.Unmarshal(fields["s"], &s) == nil {
				require.Equal(t, s, string(b.Columns[0].Bytes(0)))
			}
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("s,I\na,1"), []byte("i,S,o.day\r\n1,\"a\"\"\",2026-01-05\n"), true)
	f.Add([]byte("s"), []byte("a,1,1.5,t,1.25,2026-01-05 10:00,2026-01-05,\n"), false)
	f.Fuzz(func(t *testing.T, before, message []byte, header bool) {
		table := tableOf("csv", everyType...)
		if table.Messages.CSV.Header = header; header {
			table.Messages.CSV.Fields = nil
		}
		_, _ = sound(t, table, nil, before, message)
	})
}

func FuzzAvro(f *testing.F) {
	registry := NewRegistry(config.Registry{}, "orders")
	registry.schemas.Add(schemaID{number: 1}, answer{schema: &schema{format: formatAvro, avro: avro.MustParse(orderSchema)}})
	valid := order(f)
	f.Add(valid)
	f.Fuzz(func(t *testing.T, value []byte) {
		message := []byte(framed(1, value))
		if text, err := NewBinary(registry, nil).JSON(t.Context(), &kafka.Message{Value: message}); err == nil {
			require.True(t, json.Valid(text), "%s", text)
		}
		_, _ = sound(t, orders, registry, []byte(framed(1, valid)), message)
	})
}

var numeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// FuzzNumber sets the quick paths against math/big and strconv.
func FuzzNumber(f *testing.F) {
	for _, text := range []string{"0", "-12.50", "1e3", "0.000e9", "999999999999999999", "123456789.012345", ".5"} {
		f.Add(text, uint8(17), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, precision, scale uint8) {
		if !numeral.MatchString(text) {
			return
		}
		if want, err := strconv.ParseFloat(text, 64); err == nil {
			got, err := parseFloat([]byte(text))
			require.NoError(t, err)
			require.Equal(t, math.Float64bits(want), math.Float64bits(got))
		}
		def := config.Column{Type: decimal(1+precision%38, scale%(2+precision%38))}
		power := func(n uint8) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
		want, _ := new(big.Rat).SetString(text)
		want.Mul(want, new(big.Rat).SetInt(power(def.Type.Scale)))
		var c row.Column
		fits := Fits(&def, []byte(text), &c)
		require.Equal(t, want.IsInt() && want.Num().CmpAbs(power(def.Type.Precision)) < 0, fits)
		if fits {
			require.Equal(t, want.Num().String(), c.Int(0).Big().String())
		}
	})
}

// FuzzTime sets the ISO reader against package time.
func FuzzTime(f *testing.F) {
	for _, text := range []string{"2024-02-29T23:59:59.9999999-11:30", "0001-01-01T00:00:00Z", "2026-01-05 10:00 UTC"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseISO([]byte(text))
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil && (ok || (want.Format(time.RFC3339Nano) == text && !strings.Contains(text[19:], "24:"))) {
			require.True(t, ok)
			require.Equal(t, want.UnixMicro(), got)
		}
		if ok {
			_, err := time.Parse(time.DateOnly, text[:10])
			require.NoError(t, err)
		}
	})
}
