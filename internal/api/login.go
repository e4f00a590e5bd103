package api

import (
	"crypto/tls"
	"fmt"
	"net/http"

	"github.com/stratad/stratad/internal/access"
)

// Login is how a client and a daemon come to trust each other.
type Login struct {
	// User is empty for a daemon that has no users.
	User, Password string
	// TLS is nil to trust the system's authorities.
	TLS *tls.Config
}

// As returns a client of the same daemon that logs in.
func (c *Client) As(login Login) *Client {
	next := *c
	next.login = login
	return &next
}

func (l Login) send(request *http.Request) (*http.Response, error) {
	if l.User != "" {
		if request.URL.Scheme != "https" && !access.Loopback(request.URL.Hostname()) {
			return nil, fmt.Errorf("the password would go to %s in the clear; use an https:// address", request.URL.Host)
		}
		request.SetBasicAuth(l.User, l.Password)
	}
	if l.TLS == nil {
		return http.DefaultClient.Do(request)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: l.TLS, DisableKeepAlives: true}
	return (&http.Client{Transport: transport}).Do(request)
}
