package pgwire

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/query/answer"
)

const (
	majorVersion = 3
	// requestMajor stands in the place of the version in a request to encrypt or to cancel.
	requestMajor = 1234
)

// receiveFirst reads a message that has no type byte, and returns the protocol version that it asks for.
// A startup message of a minor version that we lack is read as one of 3.0, which the client must then be told.
func (c *conn) receiveFirst() (message pgproto3.FrontendMessage, asked uint32, err error) {
	var head [8]byte // a length and a version
	if _, err := io.ReadFull(c.socket, head[:]); err != nil {
		return nil, 0, err
	}
	asked = binary.BigEndian.Uint32(head[4:])
	major, minor := asked>>16, asked&0xffff
	if major == majorVersion && asked != pgproto3.ProtocolVersion32 {
		binary.BigEndian.PutUint32(head[4:], pgproto3.ProtocolVersion30)
	}
	// A new backend drops what was read ahead, so bytes sent in the clear cannot pass for encrypted ones.
	c.backend = pgproto3.NewBackend(io.MultiReader(bytes.NewReader(head[:]), c.socket), c.socket)
	c.backend.SetMaxBodyLen(loginBytes)
	if major != majorVersion && major != requestMajor {
		return nil, asked, answer.CannotAnswer.Fail("protocol %d.%d is not served; ask for 3.0", major, minor)
	}
	message, err = c.backend.ReceiveStartupMessage()
	return message, asked, err
}
