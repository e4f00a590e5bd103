package produce

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a CSV, JSON or Parquet file that has been read through once, and found sound.
type File struct {
	Path string
	Rows int64
	// Warnings are of values that go as they are written, because their meaning is not plain.
	Warnings []string
	// TooLong names the first row that Kafka would refuse, if one is known.
	TooLong error
	// Each gives a JSON message for each row, in order. A message lasts until the next.
	Each func(ctx context.Context, yield func(message []byte) error) error
}

var errNotUTF8 = errors.New("this is not UTF-8 text; save the file as UTF-8")

// ReadFile tells the format by the name, which may end in .gz or .zst.
func ReadFile(ctx context.Context, path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path}
	switch extension := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")); {
	case !info.Mode().IsRegular():
		err = errors.New("this is not a file that can be read twice; save the rows to one")
	case extension == ".parquet":
		err = f.readParquet(ctx)
	case extension == ".json", extension == ".jsonl", extension == ".ndjson":
		f.Each = f.eachJSON
		err = f.measure(ctx)
	case extension == ".csv", extension == ".tsv", extension == ".txt":
		err = f.readCSV(ctx)
	default:
		err = errors.New("cannot tell its format; name it .csv, .jsonl or .parquet")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// maxMessageBytes leaves room for a batch's header in the 1 MiB that kafka-go and a broker take by default.
const maxMessageBytes = 1_048_000

// measure counts the rows and looks at their sizes. To fail halfway would have the user send the first half twice.
func (f *File) measure(ctx context.Context) error {
	f.Rows = 0
	return f.Each(ctx, func(message []byte) error {
		if f.Rows++; len(message) > maxMessageBytes && f.TooLong == nil {
			f.TooLong = fmt.Errorf("%s: row %d has %d bytes as JSON, and the limit is %d; shorten or remove it", f.Path, f.Rows, len(message), maxMessageBytes)
		}
		return nil
	})
}

// withText lends use the file's text, decompressed.
func (f *File) withText(use func(*bufio.Reader) error) error {
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	var source io.Reader = file
	switch strings.ToLower(filepath.Ext(f.Path)) {
	case ".gz":
		if source, err = gzip.NewReader(file); err != nil {
			return err
		}
	case ".zst":
		decoder, err := zstd.NewReader(file)
		if err != nil {
			return err
		}
		defer decoder.Close()
		source = decoder
	}
	return use(bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), headBytes))
}

// eachJSON takes objects one after another, or in arrays, and passes them on as they are written.
func (f *File) eachJSON(ctx context.Context, yield func([]byte) error) error {
	return f.withText(func(text *bufio.Reader) error {
		head, _ := text.Peek(100) // the decoder reports any failure
		decoder := json.NewDecoder(text)
		array := strings.HasPrefix(strings.TrimSpace(string(head)), "[")
		if array {
			_, _ = decoder.Token() // the bracket that was seen
		}
		var message json.RawMessage
		for n := 1; ctx.Err() == nil; n++ {
			if array && !decoder.More() {
				if _, err := decoder.Token(); err != nil {
					return fmt.Errorf("the array is not closed after row %d: %w", n-1, err)
				}
				array = false
			}
			switch err := decoder.Decode(&message); {
			case errors.Is(err, io.EOF) && !array:
				return nil
			case err != nil:
				return fmt.Errorf("row %d is not valid JSON: %w", n, err)
			case !utf8.Valid(message):
				return fmt.Errorf("row %d: %w", n, errNotUTF8)
			}
			if err := yield(message); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (f *File) readParquet(ctx context.Context) error {
	db, err := engine.Open(engine.Options{ReadFiles: true})
	if err != nil {
		return err
	}
	defer db.Close()
	from := "read_parquet(" + ast.Text(f.Path) + ")"
	outputs, err := db.Describe(ctx, "FROM "+from)
	if err != nil {
		return err
	}
	items := make([]string, len(outputs))
	for i, o := range outputs {
		// As a JSON number, a decimal would pass through a double.
		if items[i] = ast.Ident(o.Name); o.Type.Kind == row.Decimal {
			items[i] = fmt.Sprintf("CAST(%s AS VARCHAR) AS %[1]s", items[i])
		}
	}
	f.Each = func(ctx context.Context, yield func([]byte) error) error {
		db, err := engine.Open(engine.Options{ReadFiles: true})
		if err != nil {
			return err
		}
		defer db.Close()
		return eachResult(ctx, db, Messages("(SELECT "+strings.Join(items, ", ")+" FROM "+from+")"), yield)
	}
	count, err := db.Query(ctx, "SELECT count(*) FROM "+from)
	if err == nil {
		f.Rows = count.Columns[0].Int64(0)
	}
	return err
}

func eachResult(ctx context.Context, db *engine.DB, messages string, yield func([]byte) error) error {
	return db.Stream(ctx, messages, func(b *row.Batch) (err error) {
		for i := 0; i < b.Len() && err == nil; i++ {
			err = yield(b.Columns[0].Bytes(i))
		}
		return err
	})
}
