package daemon

import (
	"crypto/tls"
	"fmt"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/access"
)

func accessPolicy(c config.Router) (access.Policy, error) {
	policy := access.Policy{
		Users: c.Users, Socket: c.Socket, MaxConnections: c.MaxConnections, IdleTimeout: c.IdleTimeout,
	}
	if c.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return policy, fmt.Errorf("%w; check router.tls", err)
		}
		policy.Certificate = &certificate
	}
	return policy, nil
}

func (d *Daemon) openGate() error {
	c := d.config.Router
	policy, err := accessPolicy(c)
	d.gate = access.NewGate(policy, c.HTTP, c.Postgres)
	return err
}

// reloadAccess takes up new users and limits, and reads the certificate again.
func (d *Daemon) reloadAccess(c *config.Config) error {
	policy, err := accessPolicy(c.Router)
	if err != nil {
		return err
	}
	return d.gate.Update(policy)
}
