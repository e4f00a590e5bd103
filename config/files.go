package config

import (
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stratad/stratad/internal/sql/parse"
)

// S3Scheme starts the pattern of files in a bucket.
const S3Scheme = "s3://"

// Files says where an external table's rows lie.
type Files struct {
	// Patterns are absolute paths or s3://bucket/key, with wildcards.
	Patterns []string
	// CSV has a Delimiter of 0 where each file's own is to be found.
	CSV CSV
	// DecimalMark is "point" or "comma", or empty where each CSV file is to show its own.
	DecimalMark string
	S3          S3
}

// S3 says how to reach an object store. What it leaves empty comes from the environment.
type S3 struct {
	Endpoint, Region string
	AccessKeyID      string
	SecretAccessKey  Secret
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string
}

// readUningested reads what every table has whose rows do not come from Kafka.
func readUningested(s *section, source string) Table {
	t := Table{
		Name:    s.get("name").name("trips"),
		Columns: readColumns(s.get("columns").required("{zone: string, fare: double}")),
		Seed:    uint64(s.get("seed").integer(0, 0, math.MaxInt64)),
	}
	for _, key := range []string{
		"topic", "retention", "time_bounds", "start", "rows_path", "max_message_size", "max_rejects",
		"envelope", "key_format", "protobuf",
	} {
		if v := s.get(key); v.present() {
			v.fail("this is for a table of Kafka messages, and this one has " + source + "; remove one of the two")
		}
	}
	for _, c := range t.Columns {
		if c.From != FromRow {
			s.get("columns").fail(c.Name + " has a `from`, which is for Kafka messages; remove it")
		}
	}
	if s.get("time_column").present() {
		readTimes(s, &t)
		t.TimeBounds = TimeBounds{}
	}
	return t
}

// readExternal reads a table that has files in place of a topic. Its Format is empty where each file's name tells it.
func readExternal(s *section) Table {
	t := readUningested(s, "files")
	files, csv, s3 := s.get("files"), s.get("csv"), s.get("s3")
	t.Files = &Files{}
	remote := false
	for _, item := range files.list() {
		pattern := item.filePattern()
		t.Files.Patterns, remote = append(t.Files.Patterns, pattern), remote || strings.HasPrefix(pattern, S3Scheme)
	}
	if t.Files.Patterns == nil {
		files.fail("give at least one, such as trips/*.parquet or s3://bucket/trips/*.parquet")
	}
	if format := s.get("format"); format.present() {
		t.Format = format.choice("parquet", "parquet", "csv", "json")
	}
	if t.Format != "" && t.Format != "csv" && csv.present() {
		csv.fail("this is for CSV files; remove it")
	}
	layout := csv.section()
	t.Files.CSV = readFileCSV(layout, t.Columns)
	if comma := layout.get("decimal_comma"); comma.switchedOn() {
		t.Files.DecimalMark = "comma"
	} else if comma.present() {
		t.Files.DecimalMark = "point"
	}
	if t.Files.S3 = readS3(s3.section()); s3.present() && !remote {
		s3.fail("none of the files is on S3; remove this, or write them as s3://bucket/key")
	}
	for _, c := range t.Columns {
		if c.Base64 {
			s.get("columns").fail(c.Name + " has an encoding, which is for Kafka messages; remove it")
		}
		if c.Expr == "" {
			continue
		}
		if _, err := parse.OverRow(s.ctx, s.db, t.Schema(), c.Expr); err != nil && s.mistakes == nil {
			s.get("columns").fail(c.Name + ": in a table of files, an expr can use the declared columns alone: " + err.Error())
		}
	}
	t.SampleKey = s.get("sample_key").sampleKey(t)
	return t
}

var (
	urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z\d+.-]*://`)
	s3Pattern = regexp.MustCompile(`^s3://[\w.-]{3,255}/.`)
	wildcards = regexp.MustCompile(`[*?\[\]{}\\]`)
)

// filePattern never repeats a URL in a mistake, since that may hold a key.
func (v value) filePattern() string {
	pattern := v.text("")
	switch scheme := urlScheme.FindString(pattern); strings.ToLower(scheme) {
	case "", "file://":
		if pattern = pattern[len(scheme):]; !filepath.IsAbs(pattern) {
			// A folder's own name is no pattern.
			folder := value{loader: v.loader, file: v.file}.path(".")
			pattern = filepath.Join(wildcards.ReplaceAllString(folder, `\$0`), pattern)
		}
	case S3Scheme, "s3a://":
		if pattern = S3Scheme + pattern[len(scheme):]; !s3Pattern.MatchString(pattern) {
			v.fail("write s3://bucket/key, with wildcards in the key alone, and give any credentials under s3")
		}
	default:
		v.fail(scheme + " is not known; give a path, or s3://bucket/key")
	}
	if strings.HasSuffix(v.text(""), "/") {
		v.fail("this is a folder; name its files, as in trips/*.parquet, or trips/**/*.parquet for its subfolders too")
	} else if !doublestar.ValidatePattern(pattern) {
		v.fail("bad pattern; write one such as trips/*.parquet")
	}
	return pattern
}

// readFileCSV differs from readCSV in its defaults: a file has a header, and shows its delimiter.
func readFileCSV(s *section, columns []Column) CSV {
	c := readCSV(s, columns)
	if !s.get("header").present() && !s.get("fields").present() {
		c.Header, c.Fields = true, nil
	}
	if !s.get("delimiter").present() {
		c.Delimiter = 0
	}
	return c
}

func readS3(s *section) S3 {
	endpoint := s.get("endpoint")
	c := S3{
		Endpoint: strings.TrimRight(endpoint.text(""), "/"), Region: s.get("region").text(""),
		AccessKeyID: s.get("access_key_id").text(""), SecretAccessKey: s.secret("secret_access_key"),
	}
	if file := s.get("ca_file"); file.present() {
		c.CAFile = file.path("")
	}
	if u, err := url.Parse(c.Endpoint); endpoint.present() &&
		(err != nil || (u.Scheme != "http" && u.Scheme != "https") || c.Endpoint != u.Scheme+"://"+u.Host) {
		endpoint.fail("write a scheme and a host alone, such as https://s3.example.com:9000")
	}
	if (c.AccessKeyID != "") != c.SecretAccessKey.Given() {
		s.fail("give access_key_id with secret_access_key_file or secret_access_key_env, or none of them to use AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return c
}
