package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stratad/stratad/internal/row"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferBytes = 64 << 10
	// maxLineBytes is the most that a row of a CSV file may have.
	maxLineBytes = 2_000_000
)

// errEnough ends a reading that has found what it was for.
var errEnough = errors.New("enough has been read")

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// withText lends use the file's text from its start, decompressed.
func (f *File) withText(use func(*bufio.Reader) error) error {
	var source io.Reader = io.NewSectionReader(f.Data, 0, f.Size)
	switch strings.ToLower(path.Ext(f.Path)) {
	case ".gz":
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return err
		}
		source = unzipped
	case ".zst":
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		source = decoder
	}
	source = bufio.NewReaderSize(source, bufferBytes)
	return use(bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), bufferBytes))
}

// lines gives yield some lines of a text, without their ends, and with their numbers.
type lines func(yield func(number int, line []byte) error) error

// eachLine is the lines of the whole file.
func (f *File) eachLine(yield func(number int, line []byte) error) error {
	return f.withText(func(text *bufio.Reader) error {
		scanner := bufio.NewScanner(text)
		scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
		scanner.Split(splitLines)
		number := 1
		for ; scanner.Scan(); number++ {
			line := scanner.Bytes()
			// Zeros in the first line are the other halves of UTF-16's letters.
			if !utf8.Valid(line) || (number == 1 && bytes.IndexByte(line, 0) >= 0) {
				return fmt.Errorf("line %d: %w", number, errNotUTF8)
			}
			if err := yield(number, line); err != nil {
				return err
			}
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("line %d has more than the limit of %d bytes; shorten it", number, maxLineBytes)
		}
		return scanner.Err()
	})
}

// splitLines is bufio.ScanLines for lines that end in LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0 || (data[end] == '\r' && end+1 == len(data) && !atEOF):
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// piped streams the result of a query that reads the text under the name that it is given.
func (f *File) piped(ctx context.Context, text []byte, query func(string) string, fn func(*row.Batch) error) error {
	out, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer out.Close()
	written := make(chan error, 1)
	go func() {
		defer in.Close()
		_, err := in.Write(text)
		written <- err
	}()
	err = f.Engine.Stream(ctx, query(descriptor(out.Fd())), fn)
	_ = in.Close() // ends a write that the engine no longer waits for
	return cmp.Or(err, <-written)
}
