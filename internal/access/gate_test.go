package access_test

import (
	"crypto/tls"
	"testing"

	"github.com/stratad/stratad/internal/access"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewPolicyReachesThoseWhoAreIn(t *testing.T) {
	user := func(password string, admin bool) access.User {
		hash, err := access.HashPassword(password)
		require.NoError(t, err)
		hash, err = access.ParseHash(hash.String())
		require.NoError(t, err)
		return access.User{Name: "ada", Admin: admin, Hash: hash}
	}
	gate, ada := access.NewGate(access.Policy{}), user("first", true)
	update := func(u access.User) { require.NoError(t, gate.Update(access.Policy{Users: []access.User{u}})) }
	valid := func(_ access.User, ok bool) bool { return ok }

	assert.True(t, valid(gate.Renew(access.User{Name: "ada"})))
	update(ada)
	assert.False(t, valid(gate.Renew(access.User{Name: "ada"})), "she gave no password")
	assert.True(t, valid(gate.Check(t.Context(), "ada", "first")))
	assert.False(t, valid(gate.Check(t.Context(), "ada", "second")))

	reader := access.User{Name: "ada", Hash: ada.Hash}
	update(reader)
	renewed, ok := gate.Renew(ada)
	assert.True(t, ok)
	assert.Equal(t, reader, renewed)

	update(user("second", true))
	assert.False(t, valid(gate.Renew(ada)))
	assert.False(t, valid(gate.Check(t.Context(), "ada", "first")))
	assert.True(t, valid(gate.Check(t.Context(), "ada", "second")))
}

func TestANewPolicyCannotOpenAnExposedListener(t *testing.T) {
	policy := access.Policy{Users: []access.User{{Name: "ada"}}, Certificate: &tls.Certificate{}}
	gate := access.NewGate(policy, "0.0.0.0:8460")
	require.ErrorContains(t, gate.Update(access.Policy{Certificate: policy.Certificate}), "router.users")
	require.ErrorContains(t, gate.Update(access.Policy{Users: policy.Users}), "router.tls")
	assert.False(t, gate.Open())
}
