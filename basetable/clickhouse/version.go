package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

// leastVersion is the first that has all of the settings in meanings.
var leastVersion = proto.Version{Major: 24, Minor: 12}

// checkVersion goes by the server's greeting, which is sent none of our settings.
func (c *client) checkVersion(ctx context.Context) error {
	server, err := c.conn.ServerVersion()
	if errors.As(err, new(*ch.HTTPError)) {
		// An old server refuses the library's greeting too.
		if version := c.plainVersion(ctx); version.Major > 0 && !proto.CheckMinVersion(leastVersion, version) {
			return c.tooOld("version " + version.String())
		}
	}
	switch {
	case err != nil:
		return c.explain(ctx, err)
	case !proto.CheckMinVersion(leastVersion, server.Version):
		return c.tooOld("version " + server.Version.String())
	}
	c.later.Store(proto.CheckMinVersion(laterVersion, server.Version))
	return nil
}

// plainVersion asks as any version understands. After a failure it returns the zero one.
func (c *client) plainVersion(ctx context.Context) (none proto.Version) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, strings.NewReader("SELECT version()"))
	if err != nil {
		return none
	}
	request.SetBasicAuth(c.options.Auth.Username, c.options.Auth.Password)
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.options.TLS, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport, Timeout: c.Timeout}).Do(request)
	if err != nil {
		return none
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 100))
	if err != nil || response.StatusCode != http.StatusOK {
		return none
	}
	return proto.ParseVersion(strings.TrimSpace(string(text)))
}

func (c *client) tooOld(what string) error {
	return fmt.Errorf("ClickHouse at %s is %s, and stratad needs %d.%d or later",
		c.URL, what, leastVersion.Major, leastVersion.Minor)
}
