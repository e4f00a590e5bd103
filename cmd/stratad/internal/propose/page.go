package propose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
)

// page is the configuration to print.
type page struct {
	Options
	layout
	// Format is empty for JSON.
	Source, Table, Format string
	TimeColumn            string
	// Sampled is true once the QCS and the measures are chosen.
	Sampled  bool
	Strata   int64
	Measures []string
}

var (
	sqlName = ast.Name

	bareWord    = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	specialWord = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar keeps any text as text. Go's escapes are all YAML's too.
func scalar(text string) string {
	if bareWord.MatchString(text) && !specialWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = scalar(text)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func path(names []string) string {
	if dotted := strings.Join(names, "."); isPlainPath(dotted, len(names)) {
		return scalar(dotted)
	}
	return list(names)
}

func isPlainPath(dotted string, names int) bool {
	if strings.Count(dotted, ".") != names-1 || strings.Contains(dotted, "[") {
		return false
	}
	return dotted == "$" || dotted[0] != '$'
}

// mapping takes keys and values in turn, and leaves out the empty values.
func mapping(pairs ...string) (entries []string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			entries = append(entries, pairs[i]+": "+scalar(pairs[i+1]))
		}
	}
	return entries
}

func flow(entries []string) string { return "{" + strings.Join(entries, ", ") + "}" }

func tlsEntries(c config.ClientTLS) []string {
	return mapping("ca_file", c.CAFile, "cert_file", c.CertFile, "key_file", c.KeyFile, "server_name", c.ServerName)
}

func oauthEntries(o config.OAuth) []string {
	entries := mapping("mechanism", config.OAuthBearer, "token_url", o.TokenURL, "client_id", o.ClientID,
		"client_secret_file", o.ClientSecret.File, "client_secret_env", o.ClientSecret.Env,
		"scope", o.Scope, "audience", o.Audience)
	if tls := tlsEntries(o.TLS); tls != nil {
		entries = append(entries, "tls: "+flow(tls))
	}
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(o.Extensions)) {
		extensions = append(extensions, mapping(name, o.Extensions[name])...)
	}
	if extensions != nil {
		entries = append(entries, "extensions: "+flow(extensions))
	}
	return entries
}

func kafkaLines(k config.Kafka) []string {
	lines := []string{"brokers: " + list(k.Brokers)}
	if k.Group != "stratad" {
		lines = append(lines, mapping("group", k.Group)...)
	}
	if k.TLS != nil {
		lines = append(lines, "tls: "+flow(tlsEntries(*k.TLS)))
	}
	if s := k.SASL; s.Mechanism == config.OAuthBearer {
		lines = append(lines, "sasl: "+flow(oauthEntries(s.OAuth)))
	} else if s.Mechanism != "" {
		lines = append(lines, "sasl: "+flow(mapping("mechanism", s.Mechanism, "username", s.Username, "password_file", s.Password.File, "password_env", s.Password.Env)))
	}
	if r := k.Registry; r.URL != "" {
		entries := mapping("url", r.URL, "context", r.Context, "username", r.Username,
			"password_file", r.Password.File, "password_env", r.Password.Env,
			"token_file", r.Token.File, "token_env", r.Token.Env)
		if tls := tlsEntries(r.TLS); tls != nil {
			entries = append(entries, "tls: "+flow(tls))
		}
		lines = append(lines, "schema_registry: "+flow(entries))
	}
	return lines
}

func (c column) line() string {
	entries := mapping("type", c.Type, "unit", c.Unit, "layout", c.Layout, "from", string(c.From))
	if len(c.Path) > 1 || c.Path[0] != c.Name {
		entries = append(entries, "path: "+path(c.Path))
	}
	if len(entries) == 1 {
		return scalar(c.Name) + ": " + c.Type
	}
	return scalar(c.Name) + ": " + flow(entries)
}

func (p *page) messageLines() []string {
	lines := mapping("format", p.Format)
	if p.Proto != "" {
		lines = append(lines, "protobuf: "+flow(mapping("file", p.Proto, "message", p.Message)))
	}
	if p.Debezium {
		lines = append(lines, "envelope: debezium")
	}
	if p.RowsPath != nil {
		lines = append(lines, "rows_path: "+path(p.RowsPath))
	}
	if p.Key != nil {
		lines = append(lines, "# The last row for a key replaces the others. `key: none` keeps them all.")
		lines = append(lines, "key: "+list(p.Key))
	}
	return append(lines, mapping("key_format", p.KeyFormat)...)
}

const contract = `router:
  # An answer may be an estimate. It then has exactly the true groups, and all its values are within 10%,
  # at 95% confidence. For exact answers, end a query with WITH ERROR 0, or set error to 0 here.
  error: 0.1
  confidence: 0.95
  behavior: partial_run_on_base_table
`

func (p *page) text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Proposed by stratad init from %s.\ndata_dir: data\nkafka:\n  %s\n%s", strings.Trim(strconv.Quote(p.Source), `"`), strings.Join(kafkaLines(p.Kafka), "\n  "), contract)
	fmt.Fprintf(&b, "tables:\n  - name: %s\n    topic: %s\n", scalar(p.Table), scalar(p.Topic))
	for _, line := range p.messageLines() {
		fmt.Fprintf(&b, "    %s\n", line)
	}
	b.WriteString("    columns:\n")
	for _, c := range p.Columns {
		fmt.Fprintf(&b, "      %s\n", c.line())
	}
	if p.TimeColumn != "" {
		fmt.Fprintf(&b, "    time_column: %s\n    # retention: 90d\n", scalar(p.TimeColumn))
	}
	if p.TimeColumn != "" && p.Key != nil {
		b.WriteString("    # An update that is rejected for its time would leave the old row.\n    time_bounds: off\n")
	}
	if p.Sampled {
		fmt.Fprintf(&b, "samples:\n  - name: %s_sample\n    table: %s\n", p.Table, scalar(p.Table))
		fmt.Fprintf(&b, "    # What queries group and filter by most. Strata seen: %d.\n    qcs: %s\n    fraction: %v\n", p.Strata, list(p.QCS), fraction)
		fmt.Fprintf(&b, "    # What they sum and average, the most skewed first.\n    measures: %s\n", list(p.Measures))
	}
	return b.String()
}

// parse checks the page as if it lay in a folder with a short path.
func (p *page) parse() (*config.Config, error) {
	return config.Parse("/init/stratad.yaml", []byte(p.text()))
}
