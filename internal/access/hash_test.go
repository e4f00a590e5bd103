package access

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParseHash requires that a hash is accepted only as it is printed, and that a refusal is the same for any text.
func FuzzParseHash(f *testing.F) {
	hash, err := HashPassword("password")
	require.NoError(f, err)
	f.Add(hash.String())
	_, refusal := ParseHash("")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseHash(text)
		if err != nil {
			require.EqualError(t, err, refusal.Error())
			return
		}
		require.Equal(t, text, parsed.String())
		require.GreaterOrEqual(t, parsed.rounds, minRounds)
	})
}
