package pgwire

import (
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSetConfigTakesItsScopeAsAParameter(t *testing.T) {
	for sent, local := range map[byte]bool{0: false, 1: true} {
		literal, err := pgvalue.NewCodec().Literal(pgtype.BoolOID, pgtype.BinaryFormatCode, []byte{sent})
		require.NoError(t, err)
		s, err := parse.Scan("SELECT set_config('stratad.error', '0', " + literal + ")")
		require.NoError(t, err)
		assert.Equal(t, &setConfig{"stratad.error", "0", local}, readSetConfig(s))
	}
}
