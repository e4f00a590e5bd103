package kafka

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/stratad/stratad/config"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// dial reads the certificates for each connection, so that renewed ones need no restart.
func (c *Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if c.config.TLS == nil {
		return dialer.DialContext(ctx, network, address)
	}
	loaded, err := c.config.TLS.Load()
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: loaded}).DialContext(ctx, network, address)
}

// mechanism returns nil for no login. The secret is read for each one.
func mechanism(c config.SASL) sasl.Mechanism {
	scramLogin := func(context.Context) (scram.Auth, error) {
		password, err := c.Password.Read()
		return scram.Auth{User: c.Username, Pass: password}, err
	}
	switch c.Mechanism {
	case "plain":
		return plain.Plain(func(context.Context) (plain.Auth, error) {
			password, err := c.Password.Read()
			return plain.Auth{User: c.Username, Pass: password}, err
		})
	case "scram-sha-256":
		return scram.Sha256(scramLogin)
	case "scram-sha-512":
		return scram.Sha512(scramLogin)
	case config.OAuthBearer:
		return newTokens(c.OAuth)
	}
	return nil
}
