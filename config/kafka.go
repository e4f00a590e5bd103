package config

import (
	"net/url"
	"slices"
	"strings"
)

// Kafka says how to reach the cluster.
type Kafka struct {
	Brokers []string
	// Group is told the offsets so that lag monitors work. They are never read back.
	Group string
	// TLS is nil for plain TCP.
	TLS      *ClientTLS
	SASL     SASL
	Registry Registry
}

// SASL says how to log in to the brokers.
type SASL struct {
	// Mechanism is plain, scram-sha-256, scram-sha-512, oauthbearer, or empty for no login.
	Mechanism string
	Username  string
	Password  Secret
	// OAuth takes the place of those two for oauthbearer.
	OAuth OAuth
}

// Registry says how to reach a Schema Registry.
type Registry struct {
	URL string
	// Context is the name of the one that holds the schemas, without its dot. If empty, the registry looks for them.
	Context string
	// Username and Password are for basic authentication, and Token for the bearer kind.
	Username        string
	Password, Token Secret
	TLS             ClientTLS
}

// LoadKafka reads the kafka section of a file, which need have no other.
func LoadKafka(path string, text []byte) (Kafka, error) {
	l := &loader{}
	kafka := l.document(path, text).get("kafka")
	l.sections = nil // so that the other sections are not taken for unknown keys
	k := readKafka(kafka.section(), nil)
	return k, l.finish()
}

func readKafka(s *section, tables []Table) Kafka {
	k := Kafka{Group: s.get("group").text("stratad")}
	brokers := s.get("brokers")
	for _, broker := range brokers.list() {
		k.Brokers = append(k.Brokers, broker.address(""))
	}
	if k.Brokers == nil && slices.ContainsFunc(tables, func(t Table) bool { return t.Topic != "" }) {
		brokers.fail("missing; add `kafka: {brokers: [127.0.0.1:9092]}`")
	}
	k.TLS = readClientTLS(s.get("tls"))
	if sasl := s.get("sasl"); sasl.present() {
		k.SASL = readSASL(sasl.section())
		switch {
		case k.TLS != nil:
		case k.SASL.Mechanism == "plain":
			sasl.warn("plain sends the password as it is; add `tls: true`, or use scram-sha-512")
		case k.SASL.Mechanism == OAuthBearer:
			sasl.warn("oauthbearer sends the token as it is; add `tls: true` under kafka")
		}
	}
	if registry := s.get("schema_registry"); registry.present() {
		k.Registry = readRegistry(registry.section())
	} else if slices.ContainsFunc(tables, Table.NeedsRegistry) {
		registry.fail("missing, and an avro table, or a protobuf one with no file, needs it; " +
			"add `schema_registry: {url: http://127.0.0.1:8081}` under kafka")
	}
	return k
}

func readSASL(s *section) SASL {
	mechanism := s.get("mechanism").required("scram-sha-512").
		choice("scram-sha-512", "plain", "scram-sha-256", "scram-sha-512", OAuthBearer)
	if mechanism == OAuthBearer {
		return SASL{Mechanism: mechanism, OAuth: readOAuth(s)}
	}
	sasl := SASL{
		Mechanism: mechanism,
		Username:  s.get("username").required("stratad").text(""),
		Password:  s.secret("password"),
	}
	if !sasl.Password.Given() && !s.get("password").present() {
		s.fail("give the password as password_file or password_env")
	}
	return sasl
}

func readRegistry(s *section) Registry {
	address := s.get("url").required("http://127.0.0.1:8081")
	r := Registry{
		URL: strings.TrimRight(address.text(""), "/"), Username: s.get("username").text(""),
		Password: s.secret("password"), Token: s.secret("token"),
	}
	context := s.get("context")
	r.Context = strings.TrimPrefix(strings.Trim(context.text(""), ":"), ".")
	if strings.ContainsAny(r.Context, ":/ ") {
		context.fail("write the context's name alone, such as staging")
	}
	if tls := readClientTLS(s.get("tls")); tls != nil {
		r.TLS = *tls
	}
	// The messages leave the URL out, since it may hold a password.
	switch parsed, err := url.Parse(r.URL); {
	case !address.present():
	case strings.Contains(r.URL, "@"):
		address.fail("a URL is shown in logs; give username, and password_file or password_env, beside it")
	case err != nil || parsed.Host == "" || parsed.RawQuery != "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		address.fail("this is not a registry's URL; write one such as https://registry.example.com:8081")
	}
	if (r.Username != "") != r.Password.Given() || (r.Username != "" && r.Token.Given()) {
		s.fail("give username with password_file or password_env; or token_file or token_env alone")
	}
	return r
}
