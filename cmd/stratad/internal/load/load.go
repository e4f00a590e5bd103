// Package load sends the rows of files to a table that reads a topic.
//
// A file is known by a hash of its content, and the table stores how many of its rows it has taken in the
// transaction that stores them. So the command keeps no state: run again, it asks, and sends the rest.
// Every file is checked, here and by the daemon, before any row is stored, since a file that had to be
// mended halfway would be another file.
package load

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/row"
)

// Loader loads files into one table.
type Loader struct {
	Client  *api.Client
	Table   string
	Options datafile.Options
	// Label sets these loads apart from any with another, so that the same file is taken again.
	Label string
}

// File has been read through, and found sound.
type File struct {
	datafile.Report
	// Path is absolute, since its folders may give values.
	Path string
	// Loaded counts its first rows that the table has taken.
	Loaded int64

	id      api.LoadFile
	info    os.FileInfo
	columns []config.Column
}

// Check reads a file through, and changes nothing.
func (l *Loader) Check(ctx context.Context, path string) (*File, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: absolute}
	err = produce.WithFile(f.Path, l.Options, func(data *datafile.File) error {
		if err := f.identify(data, l.Label); err != nil {
			return err
		}
		load, err := l.Client.BeginLoad(ctx, l.Table, f.id)
		if err != nil {
			return err
		}
		f.Loaded = load.Rows
		if err := f.findColumns(ctx, data, load.Columns); err != nil {
			return err
		}
		return l.send(ctx, f, data, true, func() {})
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", path, err, produce.Remedy(err))
	}
	return f, nil
}

// identify must never change, or a load that is run again would double its rows.
func (f *File) identify(data *datafile.File, label string) (err error) {
	if f.info, err = data.Data.Stat(); err != nil {
		return err
	}
	// The same bytes under year=2025 and under year=2026 are different rows.
	folders := strings.Split(filepath.Dir(f.Path), "/")
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !strings.Contains(folder, "=") })
	content := sha256.New()
	fmt.Fprintf(content, "%q %q\n", label, folders)
	if _, err := io.Copy(content, io.NewSectionReader(data.Data, 0, data.Size)); err != nil {
		return err
	}
	place := sha256.Sum256(fmt.Appendf(nil, "%q %q", label, f.Path))
	f.id = api.LoadFile{Content: fmt.Sprintf("%.16x", content.Sum(nil)), Place: fmt.Sprintf("%.8x", place)}
	return nil
}

// findColumns looks for each column under its path, as in a message, and then under its name, as in a table's export.
func (f *File) findColumns(ctx context.Context, data *datafile.File, columns []config.Column) (err error) {
	for i := range columns {
		columns[i].From = config.FromRow
		columns[i].Base64 = columns[i].Base64 && datafile.FormatOf(f.Path) == datafile.JSON
	}
	f.columns = columns
	f.Report, err = data.Check(ctx, columns)
	hasNone, again := errors.Is(err, datafile.ErrNoColumns), false
	for i, c := range columns {
		if (hasNone || slices.Contains(f.Lacks, c.Name)) && !slices.Equal(c.Path, []string{c.Name}) {
			columns[i].Path, again = []string{c.Name}, true
		}
	}
	if again {
		f.Report, err = data.Check(ctx, columns)
	}
	return err
}

// Send has the table take the rest of a file's rows, and calls advanced whenever f.Loaded has risen.
func (l *Loader) Send(ctx context.Context, f *File, advanced func()) error {
	return produce.WithFile(f.Path, l.Options, func(data *datafile.File) error {
		// An earlier file of this run may have been the same.
		load, err := l.Client.BeginLoad(ctx, l.Table, f.id)
		if err != nil {
			return err
		}
		f.Loaded = load.Rows
		advanced()
		return l.send(ctx, f, data, false, advanced)
	})
}

var errChanged = errors.New("it has changed while it was being loaded")

func (l *Loader) send(ctx context.Context, f *File, data *datafile.File, dryRun bool, advanced func()) error {
	if f.Loaded >= f.Rows {
		return nil
	}
	var passed int64
	return data.Rows(ctx, f.Layout, f.columns, func(rows *row.Batch) error {
		run := api.LoadRun{LoadFile: f.id, After: passed, DryRun: dryRun}
		passed += int64(rows.Len())
		if passed <= f.Loaded {
			return nil
		}
		now, err := data.Data.Stat()
		if err != nil {
			return err
		}
		if now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
			return errChanged
		}
		load, err := l.Client.LoadRows(ctx, l.Table, run, rows)
		if err == nil && !dryRun {
			f.Loaded = load.Rows
			advanced()
		}
		return err
	})
}
