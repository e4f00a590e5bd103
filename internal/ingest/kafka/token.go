package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	// tokenTimeout leaves the login itself a part of dialTimeout.
	tokenTimeout = 6 * time.Second
	// tokenPause is the least time between requests for a token, however many connections want one.
	tokenPause = time.Second
)

// tokens is the OAUTHBEARER mechanism. A broker ends a login when its token expires, and a session logs in again
// halfway there. So a token is replaced halfway through its life, and not just before its end as the library would.
type tokens struct {
	sasl.Mechanism
	config config.OAuth

	mu    sync.Mutex
	token *oauth2.Token
	// failure is that of the last request, which was at askedAt.
	failure          error
	askedAt, renewAt time.Time
}

func newTokens(c config.OAuth) *tokens {
	t := &tokens{config: c}
	t.Mechanism = oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		token, err := t.get(ctx)
		return oauth.Auth{Token: token, Extensions: c.Extensions}, err
	})
	return t
}

// get falls back on the last token for as long as that lasts.
func (t *tokens) get(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := time.Now(); now.After(t.renewAt) && now.Sub(t.askedAt) >= tokenPause {
		token, err := t.request(context.WithoutCancel(ctx))
		t.failure, t.askedAt = err, time.Now()
		if err == nil {
			t.token, t.renewAt = token, now.Add(max(token.Expiry.Sub(now), 0)/2)
		}
	}
	if t.failure != nil && (t.token == nil || !time.Now().Before(t.token.Expiry)) {
		return "", t.failure
	}
	return t.token.AccessToken, nil
}

// refused has the next login ask for a new token, since this one may have been revoked.
func (t *tokens) refused() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.renewAt = time.Time{}
}

// request reads the secret and the certificates each time, so that changed ones need no restart.
func (t *tokens) request(ctx context.Context) (*oauth2.Token, error) {
	secret, err := t.config.ClientSecret.Read()
	if err != nil {
		return nil, fmt.Errorf("read the client's secret: %w", err)
	}
	trust, err := t.config.TLS.Load()
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, DisableKeepAlives: true},
		// A redirect would carry the secret elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), tokenTimeout)
	defer cancel()
	grant := clientcredentials.Config{
		TokenURL: t.config.TokenURL, ClientID: t.config.ClientID, ClientSecret: secret,
		Scopes: strings.Fields(t.config.Scope),
	}
	if t.config.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {t.config.Audience}}
	}
	token, err := grant.Token(ctx)
	if err != nil {
		// It wraps nothing, lest it be taken for a failure of the broker's connection.
		return nil, fmt.Errorf("cannot get a token: %s; check token_url, client_id, the secret, scope and tls in kafka.sasl",
			tokenFailure(err))
	}
	return token, nil
}

// refusalCodes are those of RFC 6749. Any other text from the server might repeat the secret or a token.
var refusalCodes = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type",
	"invalid_scope", "access_denied",
}

func tokenFailure(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		cause := fmt.Sprint("its server answers with status ", refusal.Response.StatusCode)
		if slices.Contains(refusalCodes, refusal.ErrorCode) {
			cause += ", " + refusal.ErrorCode
		}
		return cause
	}
	if unreached, ok := errors.AsType[*url.Error](err); ok {
		return unreached.Err.Error()
	}
	return "its server's answer holds none"
}
