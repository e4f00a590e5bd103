package decode

import (
	"math/big"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/require"
)

// FuzzEpoch sets times that come as numbers against math/big.
func FuzzEpoch(f *testing.F) {
	units := []string{"d", "s", "ms", "us", "ns"}
	micros := []*big.Rat{
		big.NewRat(microsPerDay, 1), big.NewRat(1e6, 1), big.NewRat(1e3, 1), big.NewRat(1, 1), big.NewRat(1, 1e3),
	}
	for i, text := range []string{"19700", "-1.5", "1767607200123", "2.5e17", "1767607200123456789"} {
		f.Add(text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, unit uint8) {
		if !numeral.MatchString(text) {
			return
		}
		i := int(unit) % len(units)
		number, _ := new(big.Rat).SetString(text)
		exact := new(big.Rat).Mul(number, micros[i])
		want := new(big.Int).Quo(exact.Num(), exact.Denom())
		inYears := want.IsInt64() && want.Int64() >= earliest && want.Int64() <= latest
		got, err := parseTimestamp([]byte(text), &config.Column{Unit: units[i]})
		require.Equal(t, inYears && (units[i] != "d" || number.IsInt()), err == nil, "%v", err)
		if err == nil {
			require.Equal(t, want.Int64(), got)
		}
	})
}
