package row

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzDecode requires that any bytes are refused, or give a batch of which every value can be read and stored again.
func FuzzDecode(f *testing.F) {
	for seed := range uint64(4) {
		data, err := randomKeys(rand.New(rand.NewPCG(seed, 0)), 3*int(seed)).Encode()
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := Decode(data)
		if err != nil {
			return
		}
		stored, err := b.Take(Sequence(b.Len())).Encode()
		require.NoError(t, err)
		again, err := Decode(stored)
		require.NoError(t, err)
		require.Equal(t, b.Schema, again.Schema)
		for k := range b.Columns {
			want, got := &b.Columns[k], &again.Columns[k]
			for i := range b.Len() {
				require.Equal(t, want.IsNull(i), got.IsNull(i))
				require.Equal(t, string(want.Bytes(i)), string(got.Bytes(i)))
			}
		}
	})
}
