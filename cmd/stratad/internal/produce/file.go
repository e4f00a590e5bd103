package produce

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// File is a CSV, JSON or Parquet file that has been read through once, and found sound.
// To fail halfway through sending would have the user send the first half twice.
type File struct {
	Path string
	Rows int64
	// Warnings name the lines that are not rows, and the values that make their column text.
	Warnings []string
	// Each gives a JSON message for each row, in order. A message lasts until the next.
	Each func(ctx context.Context, yield func(message []byte) error) error
}

// maxMessageBytes leaves room for a batch's header in the 1 MiB that a broker takes by default.
const maxMessageBytes = 1_048_000

// ReadFile tells the format by the name, which may end in .gz or .zst.
func ReadFile(ctx context.Context, path string, o datafile.Options) (*File, error) {
	var report datafile.Report
	err := WithFile(path, o, func(f *datafile.File) (err error) {
		report, err = f.Inspect(ctx, maxMessageBytes)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", path, err, Remedy(err))
	}
	file := &File{Path: path, Rows: report.Rows}
	for _, warning := range report.Warnings {
		file.Warnings = append(file.Warnings, path+": "+warning)
	}
	file.Each = func(ctx context.Context, yield func([]byte) error) error {
		return WithFile(path, o, func(f *datafile.File) error { return f.Messages(ctx, report.Layout, yield) })
	}
	return file, nil
}

// WithFile lends use a local file, with an engine of its own.
func WithFile(path string, o datafile.Options, use func(*datafile.File) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	if !info.Mode().IsRegular() {
		return errors.New("this is not a file that can be read twice; save the rows to one")
	}
	data, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer data.Close()
	db, err := engine.Open(engine.Options{ReadFiles: true, Setup: []string{datafile.NoCache}})
	if err != nil {
		return err
	}
	defer db.Close()
	return use(&datafile.File{Engine: db, Data: data, Size: info.Size(), Path: path, Options: o})
}

// Remedy names the flag that answers what a file leaves open.
func Remedy(err error) string {
	ambiguity, ambiguous := errors.AsType[*datafile.Ambiguity](err)
	switch {
	case errors.Is(err, datafile.ErrUnknownFormat):
		return "; name it .csv, .jsonl or .parquet"
	case !ambiguous:
		return ""
	case ambiguity.Date:
		return "; give --date-order dmy or mdy"
	}
	return "; give --decimal-mark point or comma"
}

func eachResult(ctx context.Context, db *engine.DB, messages string, yield func([]byte) error) error {
	return db.Stream(ctx, messages, func(b *row.Batch) (err error) {
		for i := 0; i < b.Len() && err == nil; i++ {
			err = yield(b.Columns[0].Bytes(i))
		}
		return err
	})
}
