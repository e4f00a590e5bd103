package pgwire_test

import (
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLoginsAndRoles(t *testing.T) {
	t.Parallel()
	secured, certFile := testbed.Secured(t)
	s := testbed.Serve(t, secured+", socket_mode: 0600")
	info, err := os.Stat(s.Socket)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())

	url := func(login, mode string) string {
		return fmt.Sprintf("postgres://%s@%s/stratad?sslmode=%s&sslrootcert=%s", login, s.Postgres, mode, certFile)
	}
	assert.Equal(t, "28000", refusal(t, url("ada:ada-secret", "disable")))
	assert.Equal(t, "28P01", refusal(t, url("ada:rex-secret", "verify-full")))
	assert.Equal(t, "28P01", refusal(t, url("nobody:ada-secret", "verify-full")))
	assert.Equal(t, "28P01", refusal(t, s.DSN()+" user=ada password=wrong"))

	admin, reader := connect(t, s.DSN()+" user=ada password=ada-secret"), connect(t, url("rex:rex-secret", "verify-full"))
	assert.Equal(t, "rex\noff\n20000", reader.text("SELECT current_user; SHOW is_superuser; SELECT count(*) FROM flights"))
	for _, sql := range []string{
		"CREATE SAMPLE TABLE by_destination ON flights OPTIONS (qcs 'destination', fraction '0.1')", "DROP SAMPLE TABLE by_destination",
		"SELECT count(*) FROM stratad.rejects", "WITH r AS (FROM STRATAD.\"rejects\") SELECT (SELECT count(*) FROM r)", "SELECT count(*) FROM stratad.audits",
	} {
		assert.Equal(t, "42501", reader.text(sql), sql)
		assert.Contains(t, []string{"", "0"}, admin.text(sql), sql)
	}
	assert.Equal(t, "22023", reader.text("SET SESSION AUTHORIZATION ada"))
	assert.Equal(t, "22023", refusal(t, url("rex:rex-secret", "verify-full")+"&is_superuser=on"))

	admin.text(estimated)
	const users = "SELECT DISTINCT user_name FROM stratad.queries ORDER BY 1"
	assert.Equal(t, "ada\nrex", admin.text(users))
	assert.Equal(t, "rex", reader.text(users))

	// A reload makes ada a reader, and removes rex.
	next := *s.Config
	next.Router.Users = []access.User{{Name: "ada", Hash: s.Config.Router.Users[0].Hash}}
	require.NoError(t, s.Reload(t.Context(), func() (*config.Config, error) { return &next, nil }))
	assert.Equal(t, "42501", admin.text("SELECT count(*) FROM stratad.rejects"))
	assert.Equal(t, "28000", reader.text("SELECT 1"))
}
