package access

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"

	"github.com/prometheus/procfs"
)

// CheckPeer stands in for a password while there are no users. It admits a TCP connection if the Unix socket
// would admit the OS user at its other end, and otherwise returns what to tell the client.
// The connection must have come from Limit.
func CheckPeer(socket net.Conn) error {
	c, ok := limited(socket)
	if !ok {
		return errors.New("cannot tell who has connected")
	}
	return c.checkPeer()
}

func (g *Gate) checkPeer(socket net.Conn) error {
	client, overTCP := socket.RemoteAddr().(*net.TCPAddr)
	server, _ := socket.LocalAddr().(*net.TCPAddr)
	if !overTCP {
		return nil // the kernel has checked the socket's mode
	}
	uid, err := socketOwner(client, server)
	if err != nil {
		return fmt.Errorf("cannot tell which OS user has connected: %w; add router.users, and log in", err)
	}
	if uid == 0 || int(uid) == os.Geteuid() {
		return nil
	}
	peer, path := lookUpAccount(uid), g.policy.Load().Socket
	if peer.canConnect(path) {
		return nil
	}
	return fmt.Errorf("OS user %s may not use this daemon: with no router.users, it admits only those who can open %s; "+
		"add the user to that socket's group, or add router.users and log in", peer.name, path)
}

// socketListings is how often the kernel's list is read. It comes in pieces, and can skip a socket as others close.
const socketListings = 3

// socketOwner returns the user who opened the client's end of a connection within this host.
func socketOwner(client, server *net.TCPAddr) (uint32, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, err
	}
	// An IPv6 socket can connect to an IPv4 address too, as Java's do.
	families := []func() (procfs.NetTCP, error){proc.NetTCP, proc.NetTCP6}
	for _, list := range slices.Repeat(families, socketListings) {
		sockets, err := list()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
		for _, s := range sockets {
			from := s.LocalAddr.Equal(client.IP) && int(s.LocalPort) == client.Port
			to := s.RemAddr.Equal(server.IP) && int(s.RemPort) == server.Port
			// A socket that its process has closed has no inode, and is listed as root's.
			if from && to && s.Inode != 0 {
				return uint32(s.UID), nil
			}
		}
	}
	return 0, errors.New("/proc/net lists no open socket at the other end")
}
