package pgwire_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

func TestTheDialectIsASetting(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "dialect: duckdb")
	c := connect(t, s.DSN())
	const query = "SELECT 7 / 2, [1, 2]"
	assert.Equal(t, "3.5|[1,2]", c.text(query))
	assert.Equal(t, "3|{1,2}", c.text("SET stratad.dialect = 'postgresql';"+query))
	assert.Equal(t, [][]any{{[]any{"a b", nil}}}, c.values("SELECT ARRAY['a b', NULL]"), "in binary")
	assert.Equal(t, [][]any{{3.5}}, c.values("SELECT 7 / $1::numeric", 2))
	assert.Equal(t, "3.5|[1,2]", c.text("RESET ALL;"+query))
	assert.Equal(t, "22023", c.text("SET stratad.dialect = 'mysql'"))
}
