package config

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

// OAuthBearer is the SASL mechanism that logs in with tokens.
const OAuthBearer = "oauthbearer"

// OAuth says how to get tokens by OAuth 2's grant of client credentials.
type OAuth struct {
	TokenURL, ClientID string
	ClientSecret       Secret
	// Scope has spaces between its words.
	Scope, Audience string
	// TLS is for the token's server.
	TLS ClientTLS
	// Extensions go to the broker beside each token.
	Extensions map[string]string
}

// RFC 7628 allows these.
var extensionName, extensionValue = regexp.MustCompile(`^[A-Za-z]+$`), regexp.MustCompile(`^[ -~]+$`)

func readOAuth(s *section) OAuth {
	address := s.get("token_url").required("https://login.example.com/oauth2/token")
	o := OAuth{
		TokenURL: address.text(""), ClientID: s.get("client_id").required("stratad").text(""),
		ClientSecret: s.secret("client_secret"), Scope: s.get("scope").text(""), Audience: s.get("audience").text(""),
		Extensions: map[string]string{},
	}
	if !o.ClientSecret.Given() && !s.get("client_secret").present() {
		s.fail("give the client's secret as client_secret_file or client_secret_env")
	}
	if tls := readClientTLS(s.get("tls")); tls != nil {
		o.TLS = *tls
	}
	for _, entry := range s.get("extensions").pairs() {
		o.Extensions[entry.key] = entry.text("")
		if entry.key == "auth" || !extensionName.MatchString(entry.key) || !extensionValue.MatchString(entry.text("")) {
			entry.fail("an extension has a name of letters, other than auth, and a value in ASCII")
		}
	}
	// The messages leave the URL out, since it may hold a secret.
	switch parsed, err := url.Parse(o.TokenURL); {
	case !address.present():
	case strings.Contains(o.TokenURL, "@"):
		address.fail("a URL is shown in logs; give client_id, and client_secret_file or client_secret_env, beside it")
	case err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		address.fail("this is not a URL; write one such as https://login.example.com/oauth2/token")
	case parsed.Scheme == "http" && parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback():
		address.warn("http sends the client's secret as it is; use https")
	}
	return o
}
