package access

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASocketsOwnerIsKnownOnlyWhileItIsOpen(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
			require.NoError(t, err)
			client, server := socket.LocalAddr().(*net.TCPAddr), socket.RemoteAddr().(*net.TCPAddr)
			uid, err := socketOwner(client, server)
			require.NoError(t, err)
			assert.EqualValues(t, os.Geteuid(), uid)

			require.NoError(t, socket.Close())
			_, err = socketOwner(client, server)
			require.Error(t, err, "a closed socket must not pass for root's")
		})
	}
}

func TestWhomASocketAdmits(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "stratad") //nolint:usetesting // others cannot search above its folders
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "socket")
	require.NoError(t, os.WriteFile(socket, nil, 0o600))
	other := uint32(os.Geteuid() + 1)
	member, stranger := account{uid: other, groups: []string{fmt.Sprint(os.Getegid())}}, account{uid: other}
	for _, c := range []struct {
		folder, socket   fs.FileMode
		member, stranger bool
	}{
		{0o750, 0o660, true, false}, {0o755, 0o660, true, false}, {0o750, 0o666, true, false},
		{0o755, 0o666, true, true}, {0o755, 0o644, false, false}, {0o700, 0o666, false, false},
	} {
		require.NoError(t, os.Chmod(dir, c.folder))
		require.NoError(t, os.Chmod(socket, c.socket))
		assert.Equal(t, c.member, member.canConnect(socket), "%+v", c)
		assert.Equal(t, c.stranger, stranger.canConnect(socket), "%+v", c)
	}
}
