package datafile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

const maxObjectBytes = 16 << 20

// jsonFile has objects one after another, or in arrays. Each is read as a topic's message is.
type jsonFile struct{ *File }

func (f jsonFile) inspect(context.Context) (Report, error) { return Report{}, nil }

func (f jsonFile) check(ctx context.Context, columns []config.Column) (Report, error) {
	var report Report
	hasValues := make([]bool, len(columns))
	err := f.rows(ctx, Layout{}, columns, func(b *row.Batch) error {
		report.Rows += int64(b.Len())
		for k, c := range b.Columns {
			hasValues[k] = hasValues[k] || c.Nulls == nil || slices.Contains(c.Nulls, false)
		}
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	for k, def := range columns {
		if hasValues[k] {
			continue
		}
		if _, err := f.absentColumn(def, 0); err != nil {
			return Report{}, err
		}
		if _, ok := f.folderValue(def); ok {
			report.Layout.FromFolders = append(report.Layout.FromFolders, def.Name)
		}
		report.Lacks = f.addLack(report.Lacks, def)
	}
	report.Layout.Checked = true
	return report, nil
}

func (f jsonFile) rows(ctx context.Context, l Layout, columns []config.Column, fn func(*row.Batch) error) error {
	table := config.Table{Format: "json", Columns: columns}
	table.Messages.MaxSize = math.MaxInt32
	decoder := decode.New(table, nil)
	out := newBatcher(f.File, columns, fn)
	for k, def := range columns {
		out.absent[k] = slices.Contains(l.FromFolders, def.Name)
	}
	err := f.objects(ctx, l, func(object []byte) error {
		_, err := decoder.Decode(ctx, object, out.Columns)
		// A row that has one of the table's columns may have none of those that are wanted now.
		if err != nil && (!l.Checked || !errors.Is(err, decode.ErrNoColumns)) {
			return badRow{err}
		}
		return out.endRow()
	})
	if err != nil {
		return err
	}
	return out.flush()
}

func (f jsonFile) messages(ctx context.Context, l Layout, yield func([]byte) error) error {
	return f.objects(ctx, l, yield)
}

// objects gives each row as it is written.
func (f jsonFile) objects(ctx context.Context, l Layout, yield func(object []byte) error) error {
	format, err := f.engineFormat()
	if err != nil {
		return err
	}
	var passed int64
	var stopped error
	one := func(object []byte) error {
		switch {
		// The engine lets NaN and a last comma pass, which no topic would.
		case !l.Checked && !jx.Valid(object):
			stopped = badRow{errors.New("not valid JSON")}
		case object[0] != '{':
			stopped = badRow{fmt.Errorf("expected a JSON object, not %.20q", object)}
		default:
			stopped = yield(object)
		}
		if stopped == nil {
			passed++
		}
		return stopped
	}
	fill := func(w *bufio.Writer) error {
		return f.withText(func(text *bufio.Reader) error {
			_, err := text.WriteTo(struct{ io.Writer }{w})
			return err
		})
	}
	query := func(name string) string {
		return fmt.Sprintf(`SELECT CAST(json AS VARCHAR) FROM read_json_objects(%s, format = '%s',
			maximum_object_size = %d, compression = 'uncompressed', hive_partitioning = false)`,
			ast.Text(name), format, maxObjectBytes)
	}
	err = f.piped(ctx, fill, query, func(b *row.Batch) error {
		for i := range b.Len() {
			if err := eachItem(b.Columns[0].Bytes(i), one); err != nil {
				return err
			}
		}
		return nil
	})
	if bad, ok := errors.AsType[badRow](stopped); ok {
		return f.locate(ctx, passed, bad.error)
	}
	if _, ok := errors.AsType[*engine.Error](err); ok && stopped == nil {
		return f.locate(ctx, math.MaxInt64, err)
	}
	return err
}

// eachItem gives the items of an array, or any other value as it is.
func eachItem(value []byte, yield func([]byte) error) error {
	if value[0] != '[' || !jx.Valid(value) {
		return yield(bytes.TrimSpace(value))
	}
	return jx.DecodeBytes(value).Arr(func(d *jx.Decoder) error {
		item, err := d.Raw()
		if err != nil {
			return err
		}
		return yield(bytes.TrimSpace(item))
	})
}

// engineFormat is "array" for a file that is one, since that may be too large to be read as one value.
func (f jsonFile) engineFormat() (format string, err error) {
	format = "unstructured"
	err = f.withText(func(text *bufio.Reader) error {
		start, _ := text.Peek(bufferBytes) // reading the rows reports any failure
		line, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
		if bytes.HasPrefix(line, []byte("[")) && !jx.Valid(line) {
			format = "array"
		}
		return nil
	})
	return format, err
}
