package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
	"github.com/stratad/stratad/config"
)

// dialTLS reads the certificates for each connection, so that renewed ones need no restart.
func dialTLS(c config.ClientTLS) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		loaded, err := c.Load()
		if err != nil {
			return nil, err
		}
		return (&tls.Dialer{Config: loaded}).DialContext(ctx, network, address)
	}
}

// login is a SASL mechanism that reads its password for each connection.
type login config.SASL

func (l login) Name() string { return strings.ToUpper(l.Mechanism) }

func (l login) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	password, err := l.Password.Read()
	if err != nil {
		return nil, nil, err
	}
	if l.Mechanism == "plain" {
		return plain.Mechanism{Username: l.Username, Password: password}.Start(ctx)
	}
	hash := scram.SHA512
	if l.Mechanism == "scram-sha-256" {
		hash = scram.SHA256
	}
	mechanism, err := scram.Mechanism(hash, l.Username, password)
	if err != nil {
		// The library's error quotes the password.
		return nil, nil, errors.New("the user name or the password has a character that SCRAM does not allow")
	}
	return mechanism.Start(ctx)
}
