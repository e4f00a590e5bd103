package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ClickHouse says how to reach the server that holds base tables. Its URL is empty if there is none.
type ClickHouse struct {
	URL, Database, User string
	Password            Secret
	TLS                 ClientTLS
	// Cluster is empty for a single server.
	Cluster string
	// Timeout bounds each step of a commit.
	Timeout time.Duration
	// MaxMemory and Threads limit one query on one server. With 0 threads the server chooses.
	MaxMemory int64
	Threads   int
}

// ClickHouseTable says how a table lies in ClickHouse.
type ClickHouseTable struct {
	// PartitionBy lists the columns that choose a row's shard. Without any, rows are spread evenly.
	PartitionBy []string
	// Redundancy is how many replicas a shard has beside its first.
	Redundancy int
	// Source, as database.table, is set for a table that others write. Such a table has no Topic.
	Source string
}

func readClickHouse(v value, tables []Table) ClickHouse {
	if !v.present() {
		if slices.ContainsFunc(tables, func(t Table) bool { return t.ClickHouse != nil }) {
			v.required("{url: 'http://127.0.0.1:8123'}")
		}
		return ClickHouse{}
	}
	s := v.section()
	address := s.get("url").required("http://127.0.0.1:8123")
	c := ClickHouse{
		URL: strings.TrimRight(address.text(""), "/"), Database: "stratad", User: s.get("user").text("default"), Password: s.secret("password"),
		Cluster: s.get("cluster").text(""), Timeout: s.get("timeout").duration(30*time.Second, time.Millisecond),
		MaxMemory: s.get("max_memory").bytes(4e9, 1e7), Threads: int(s.get("threads").integer(0, 1, 1024)),
	}
	if database := s.get("database"); database.present() {
		if c.Database = database.text(""); !databasePattern.MatchString(c.Database) {
			database.fail("write letters, digits and _ alone")
		}
	}
	// The mistake never repeats the URL, which may hold a password.
	if u, err := url.Parse(c.URL); address.present() && (err != nil || (u.Scheme != "http" && u.Scheme != "https") || c.URL != u.Scheme+"://"+u.Host || u.Port() == "") {
		address.fail("write a scheme, a host and the HTTP port alone, such as https://clickhouse.example.com:8443")
	}
	if tls := readClientTLS(s.get("tls")); tls != nil {
		if c.TLS = *tls; !strings.HasPrefix(c.URL, "https:") {
			s.get("tls").fail("this is for an https URL; change the URL, or remove this")
		}
	}
	if c.Cluster == "" && slices.ContainsFunc(tables, func(t Table) bool {
		return t.ClickHouse != nil && (t.ClickHouse.PartitionBy != nil || t.ClickHouse.Redundancy > 0)
	}) {
		v.fail("a table has partition_by or redundancy, which are for a cluster; name one as cluster, or remove them")
	}
	return c
}

var (
	databasePattern = regexp.MustCompile(`^\w{1,63}$`)
	sourcePattern   = regexp.MustCompile(`^[^.]+\..+$`)
)

// readBase returns nil for the embedded base.
func readBase(s *section, t Table) *ClickHouseTable {
	if s.get("base").choice("duckdb", "duckdb", "clickhouse") == "clickhouse" {
		return readPlacement(s, t)
	}
	for _, key := range []string{"partition_by", "redundancy"} {
		if v := s.get(key); v.present() {
			v.fail("this is for a table in ClickHouse; add base: clickhouse, or remove it")
		}
	}
	return nil
}

func readPlacement(s *section, t Table) *ClickHouseTable {
	c := &ClickHouseTable{Redundancy: int(s.get("redundancy").integer(0, 0, 9))}
	for _, f := range s.get("partition_by").columns(t) {
		c.PartitionBy = append(c.PartitionBy, f.Name)
	}
	return c
}

// readFollowed reads a table that others write in ClickHouse.
func readFollowed(s *section) Table {
	t, source := readUningested(s, "a clickhouse_table"), s.get("clickhouse_table")
	t.ClickHouse = readPlacement(s, t)
	if t.ClickHouse.Source = source.text(""); !sourcePattern.MatchString(t.ClickHouse.Source) {
		source.fail("write the database and the table, such as analytics.trips")
	}
	for _, c := range t.Columns {
		if c.Expr != "" || !slices.Equal(c.Path, []string{c.Name}) && c.Path != nil {
			s.get("columns").fail(c.Name + " has an expr or a path; name a view in ClickHouse that computes it")
		}
	}
	return t
}
