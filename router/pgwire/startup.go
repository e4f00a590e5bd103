package pgwire

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"go.uber.org/zap"
)

// The limits on a client that has not logged in yet.
const (
	loginTime  = 30 * time.Second
	loginBytes = 4 << 10
)

const mechanism = "SCRAM-SHA-256"

// start takes a connection as far as its first query.
func (c *conn) start(ctx context.Context) error {
	plain := c.socket
	timer := time.AfterFunc(loginTime, func() { _ = plain.Close() })
	defer timer.Stop()
	defer context.AfterFunc(c.server.stopping, func() { _ = plain.Close() })()
	hello, asked, err := c.negotiate(ctx)
	if err != nil {
		return err
	}
	if err := access.OverLimit(plain); err != nil {
		return answer.TooManyConnections.Fail("%v", err)
	}
	settings, unknown := startupSettings(hello.Parameters)
	if unknown != nil || asked != hello.ProtocolVersion {
		c.backend.Send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: hello.ProtocolVersion, UnrecognizedOptions: unknown})
	}
	if c.user, err = c.logIn(hello.Parameters["user"]); err != nil {
		return err
	}
	c.backend.Send(&pgproto3.AuthenticationOk{})
	c.client = c.session.LogIn(c.user, plain.RemoteAddr(), c.signal)
	if err := c.renewUser(); err != nil {
		return err
	}
	if rest := strings.TrimSpace(option.ReplaceAllString(hello.Parameters["options"], "")); rest != "" {
		return answer.SyntaxError.Fail("cannot read the option %q; write each as -c name=value", rest)
	}
	if err := c.session.Start(ctx, settings); err != nil {
		return answer.Classify(err)
	}
	c.server.register(c)
	c.backend.Send(&c.key)
	return c.backend.Flush()
}

// negotiate settles encryption, and returns the startup message with the version that it asked for.
// It serves a request to cancel, which ends the connection.
func (c *conn) negotiate(ctx context.Context) (*pgproto3.StartupMessage, uint32, error) {
	var wanted *tls.Config
	if _, tcp := c.socket.LocalAddr().(*net.TCPAddr); tcp {
		wanted = c.server.gate.TLS()
	}
	for {
		message, asked, err := c.receiveFirst()
		if err != nil {
			return nil, 0, err
		}
		switch message := message.(type) {
		case *pgproto3.StartupMessage:
			if wanted != nil {
				return nil, 0, badLogin.Fail("this server needs TLS; connect with sslmode=verify-full")
			}
			return message, asked, nil
		case *pgproto3.CancelRequest:
			c.server.cancel(message)
			return nil, 0, io.EOF
		case *pgproto3.SSLRequest:
			if wanted != nil {
				if err := c.encrypt(ctx, wanted); err != nil {
					return nil, 0, err
				}
				wanted = nil
				continue
			}
		}
		if _, err := c.socket.Write([]byte{'N'}); err != nil {
			return nil, 0, err
		}
	}
}

func (c *conn) encrypt(ctx context.Context, settings *tls.Config) error {
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return err
	}
	secure := tls.Server(c.socket, settings)
	c.socket = secure
	return secure.HandshakeContext(ctx)
}

func (c *conn) logIn(name string) (access.User, error) {
	if c.server.gate.Open() {
		if err := access.CheckPeer(c.socket); err != nil {
			return access.User{}, badLogin.Fail("%v", err)
		}
		return access.User{Name: name}, nil
	}
	user := c.server.gate.Find(name)
	conversation := user.Hash.Conversation()
	var challenge pgproto3.BackendMessage = &pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}}
	for _, step := range []uint32{pgproto3.AuthTypeSASL, pgproto3.AuthTypeSASLContinue} {
		data, err := c.ask(challenge, step)
		if err != nil {
			return user, err
		}
		// The library takes the first field to have a letter.
		if data == "" || data[0] == ',' {
			break
		}
		reply, err := conversation.Step(data)
		if err != nil {
			break
		}
		if conversation.Valid() {
			c.backend.Send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
			return user, nil
		}
		challenge = &pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}
	}
	c.server.log.Warn("a login failed", zap.String("user", name), zap.Stringer("from", c.socket.RemoteAddr()))
	return user, answer.Unauthenticated.Fail("password authentication failed for user %q", name)
}

// ask returns the client's answer to one step of SASL, which is empty if it sent something else.
func (c *conn) ask(challenge pgproto3.BackendMessage, step uint32) (string, error) {
	c.backend.Send(challenge)
	if err := c.backend.Flush(); err != nil {
		return "", err
	}
	if err := c.backend.SetAuthType(step); err != nil {
		return "", err
	}
	message, err := c.backend.Receive()
	switch message := message.(type) {
	case *pgproto3.SASLInitialResponse:
		if message.AuthMechanism == mechanism {
			return string(message.Data), nil
		}
	case *pgproto3.SASLResponse:
		return string(message.Data), nil
	}
	return "", err
}

var (
	// option is -c name=value or --name=value, where a backslash keeps the next character.
	option = regexp.MustCompile(`(?:^|\s)(?:-c\s*|--)([^=\s]+)=((?:\\.|\S)*)`)
	escape = regexp.MustCompile(`\\(.)`)
)

// startupSettings returns the settings that a client asks for, and the protocol's extensions, of which we have none.
func startupSettings(parameters map[string]string) (settings map[string]string, extensions []string) {
	settings = map[string]string{}
	for _, match := range option.FindAllStringSubmatch(parameters["options"], -1) {
		settings[strings.ToLower(strings.ReplaceAll(match[1], "-", "_"))] = escape.ReplaceAllString(match[2], "$1")
	}
	for name, value := range parameters {
		switch {
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		case name != "user" && name != "database" && name != "options":
			settings[strings.ToLower(name)] = value
		}
	}
	return settings, extensions
}
