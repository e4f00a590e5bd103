package kafka

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
)

// session is a connection that logs in again before its login runs out, as a broker with
// connections.max.reauth.ms demands. kafka-go's own login drops the lifetime that the broker gives.
//
// kafka-go has one request at a time on a connection, so a write that follows a read starts a request.
type session struct {
	net.Conn
	mechanism sasl.Mechanism
	address   string
	// version is of the SASLAuthenticate request. From 1 on, its answer has the lifetime.
	version int16
	// renewAt is zero for a login that lasts.
	renewAt time.Time
	writing bool
}

// connect is dial, and then any login.
func (c *Client) connect(ctx context.Context, network, address string) (net.Conn, error) {
	connection, err := c.dial(ctx, network, address)
	if err != nil || c.mechanism == nil {
		return connection, err
	}
	s := &session{Conn: connection, mechanism: c.mechanism, address: address}
	// kafka-go sets a deadline of its own next.
	if err = s.SetDeadline(time.Now().Add(dialTimeout)); err == nil {
		err = s.open(ctx)
	}
	if err != nil {
		_ = connection.Close() // the login's failure says more
		return nil, err
	}
	return s, nil
}

func (s *session) open(ctx context.Context) error {
	versions, err := askVersions(s.Conn)
	if err != nil {
		return err
	}
	s.version = min(1, versions[kmsg.SASLAuthenticate.Int16()])
	return s.logIn(ctx)
}

func (s *session) Read(p []byte) (int, error) {
	s.writing = false
	return s.Conn.Read(p)
}

func (s *session) Write(p []byte) (int, error) {
	if !s.writing && !s.renewAt.IsZero() && time.Now().After(s.renewAt) {
		if err := s.logIn(context.Background()); err != nil {
			return 0, err
		}
	}
	s.writing = true
	return s.Conn.Write(p)
}

func (s *session) logIn(ctx context.Context) error {
	err := s.converse(ctx)
	if bearer, ok := s.mechanism.(*tokens); ok && errors.Is(err, kerr.SaslAuthenticationFailed) {
		bearer.refused()
	}
	return err
}

func (s *session) converse(ctx context.Context) error {
	conversation, message, err := s.mechanism.Authenticate(ctx, s.address)
	if err != nil {
		return err
	}
	began := time.Now()
	reply, err := roundTrip(s.Conn, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: s.mechanism.Name()})
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(reply.(*kmsg.SASLHandshakeResponse).ErrorCode); err != nil {
		return err
	}
	for {
		answer, err := s.authenticate(message)
		if err != nil {
			return err
		}
		var done bool
		if done, message, err = conversation.Challenge(answer.SASLAuthBytes); err != nil {
			return errors.Join(kerr.SaslAuthenticationFailed, err)
		}
		if done {
			s.schedule(began, time.Duration(answer.SessionLifetimeMillis)*time.Millisecond)
			return nil
		}
	}
}

// schedule leaves half of the lifetime for a request that is slow to arrive.
func (s *session) schedule(began time.Time, lifetime time.Duration) {
	s.renewAt = time.Time{}
	if lifetime > 0 {
		// Kafka hangs up on a second login within a second.
		s.renewAt = began.Add(max(lifetime/2, time.Since(began)+time.Second))
	}
}

func (s *session) authenticate(message []byte) (*kmsg.SASLAuthenticateResponse, error) {
	reply, err := roundTrip(s.Conn, &kmsg.SASLAuthenticateRequest{Version: s.version, SASLAuthBytes: message})
	if errors.Is(err, io.EOF) {
		return nil, kerr.SaslAuthenticationFailed // some brokers refuse by hanging up
	}
	if err != nil {
		return nil, err
	}
	answer := reply.(*kmsg.SASLAuthenticateResponse)
	return answer, kerr.ErrorForCode(answer.ErrorCode)
}
