// Package datafile reads CSV, JSON and Parquet files, for `init`, `produce` and external tables alike.
//
// The engine's readers take CSV and Parquet apart, and package decode turns text and JSON objects into
// values, as it does for topics. What lies between is here: which line is the header, how a column spells
// its numbers and dates, and where a fault is.
//
// A file is read through once before any row is given out, since a late line can change what an early
// one means. In
//
//	day;amount
//	01/02/2026;1.200
//	31/01/2026;1.250,50
//
// only line 3 shows that line 2 holds the first of February and twelve hundred. Without it the file is
// refused. There are two ways to read, which share that first pass and so agree:
//
//   - With a table's columns, Check and then Rows give typed batches. Direct gives SQL for the same rows.
//   - With none, Inspect and then Messages give a JSON object for each row.
//
// The first of each pair returns a Report, whose Layout the second takes. A Layout can be stored, and
// holds for as long as the file is unchanged. Errors name the line or row; the caller names the file.
package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// File is an open file, and what is known of it. One goroutine at a time uses it.
type File struct {
	// Engine is open to files, and has run NoCache.
	Engine *engine.DB
	Data   *os.File
	Size   int64
	// Path tells the format and the compression, and its folders may give values, as year=2026 does.
	Path string
	// Root, unless empty, starts the paths of all the files that may be read together with this one.
	Root string
	Options
	// Need, unless nil, is called for the bytes of Data that are about to be read.
	Need func(context.Context, []Span) error
}

// NoCache is for an engine's setup. Its cache goes by a file's name, which here is a descriptor that others reuse.
const NoCache = "SET GLOBAL enable_external_file_cache = false"

// Span is a range of bytes, which may reach past either end of the file.
type Span struct{ From, To int64 }

// Options are what the user says of a file. With the zero value, the file itself must show all.
type Options struct {
	// Format is parquet, csv or json.
	Format    string
	Delimiter rune
	// Fields are the names for a CSV file that has no header.
	Fields []string
	// Null is one more spelling of NULL.
	Null string
	// Decimal is Point or Comma.
	Decimal Spelling
	// DateOrder settles what 01/02/2026 means, where no other date of its column does.
	DateOrder DateOrder
}

// OptionsOf returns what an external table says of its files.
func OptionsOf(table config.Table) Options {
	csv := table.Files.CSV
	o := Options{Format: table.Format, Delimiter: csv.Delimiter, Fields: csv.Fields, Null: csv.Null}
	o.Decimal = Spelling(table.Files.DecimalMark)
	return o
}

// Report is what reading a file through has shown.
type Report struct {
	Rows   int64  `json:"rows"`
	Layout Layout `json:"layout,omitzero"`
	// Warnings name the lines that are not read as rows, and the columns that a few values make text.
	Warnings []string `json:"warnings,omitempty"`
	// Lacks names the table's columns that the file does not have, which are NULL.
	Lacks []string `json:"lacks,omitempty"`
	// Names are the file's own for its columns. A JSON file has none.
	Names []string `json:"-"`

	// digests are of a CSV file's rows, so that Direct need not convert them again.
	digests digests
}

// Stored returns the report without what only its first reader needs, which may be large.
func (r Report) Stored() Report {
	r.Names, r.digests = nil, nil
	return r
}

// Layout is how a file is written.
type Layout struct {
	Delimiter rune `json:"delimiter,omitempty"`
	// HeaderLine counts from 1, and is 0 where there is none.
	HeaderLine int `json:"header_line,omitempty"`
	// Width is the most fields that a line may have, with the empty ones at its end.
	Width int `json:"width,omitempty"`
	// Spellings is by the field's place in its line.
	Spellings map[int]Spelling `json:"spellings,omitempty"`
	// Checked is true for a JSON file each of whose rows is known to have one of the table's columns.
	Checked bool `json:"checked,omitempty"`
	// FromFolders names the columns of which a JSON file has no value, and its path has one.
	FromFolders []string `json:"from_folders,omitempty"`
}

// reader is one format's way to do what File's methods of the same names do.
type reader interface {
	check(ctx context.Context, columns []config.Column) (Report, error)
	rows(ctx context.Context, l Layout, columns []config.Column, fn func(*row.Batch) error) error
	draft(ctx context.Context, report Report, columns []config.Column) (*draft, error)
	inspect(ctx context.Context) (Report, error)
	messages(ctx context.Context, l Layout, yield func(message []byte) error) error
}

// The formats.
const (
	Parquet = "parquet"
	CSV     = "csv"
	JSON    = "json"
)

var formats = map[string]string{
	".parquet": Parquet, ".pq": Parquet,
	".csv": CSV, ".tsv": CSV, ".txt": CSV,
	".json": JSON, ".jsonl": JSON, ".ndjson": JSON,
}

// ErrUnknownFormat is for the caller to add its remedy to.
var ErrUnknownFormat = errors.New("its name does not tell its format")

// ErrNoColumns is for a file, or a JSON row, that has none of the columns.
var ErrNoColumns = errors.New("it has none of the table's columns")

// FormatOf returns the format that a file's name tells, if any.
func FormatOf(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	return formats[path.Ext(name)]
}

func (f *File) reader(ctx context.Context) (reader, error) {
	switch cmp.Or(f.Format, FormatOf(f.Path)) {
	case Parquet:
		return openParquet(ctx, f)
	case CSV:
		return csvFile{f}, f.need(ctx, Span{0, f.Size})
	case JSON:
		return jsonFile{f}, f.need(ctx, Span{0, f.Size})
	}
	return nil, ErrUnknownFormat
}

func (f *File) need(ctx context.Context, spans ...Span) error {
	if f.Need == nil {
		return nil
	}
	return f.Need(ctx, spans)
}

// Check reads the file through, and fails unless the columns can hold every row. None of them is computed.
func (f *File) Check(ctx context.Context, columns []config.Column) (Report, error) {
	r, err := f.reader(ctx)
	if err != nil {
		return Report{}, f.plain(err)
	}
	report, err := r.check(ctx, columns)
	if err == nil && report.Rows > 0 && report.Names != nil && len(report.Lacks) == len(columns) {
		err = fmt.Errorf("%w, but %.200s", ErrNoColumns, strings.Join(report.Names, ", "))
	}
	return report, f.plain(err)
}

// Rows gives the file's rows in order, for some or all of the columns that Check was given. fn may keep them.
func (f *File) Rows(ctx context.Context, l Layout, columns []config.Column, fn func(*row.Batch) error) error {
	r, err := f.reader(ctx)
	if err == nil {
		err = r.rows(ctx, l, columns, fn)
	}
	return f.plain(err)
}

// Inspect reads the file through, and fails unless every row makes a message of at most so many bytes.
func (f *File) Inspect(ctx context.Context, maxBytes int) (Report, error) {
	r, err := f.reader(ctx)
	if err != nil {
		return Report{}, f.plain(err)
	}
	report, err := r.inspect(ctx)
	if err != nil {
		return Report{}, f.plain(err)
	}
	report.Rows = 0
	err = r.messages(ctx, report.Layout, func(message []byte) error {
		report.Rows++
		if len(message) <= maxBytes {
			return nil
		}
		return badRow{fmt.Errorf("it has %d bytes as JSON, and the limit is %d; shorten it", len(message), maxBytes)}
	})
	return report, f.plain(err)
}

// Messages gives each row as a JSON object, in order. A message lasts until the next.
func (f *File) Messages(ctx context.Context, l Layout, yield func(message []byte) error) error {
	r, err := f.reader(ctx)
	if err == nil {
		err = r.messages(ctx, l, yield)
	}
	return f.plain(err)
}
