package datafile

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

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
	err := f.objects(ctx, func(object []byte) error {
		_, err := decoder.Decode(ctx, object, out.Columns)
		// A row that has one of the table's columns may have none of those that are wanted now.
		switch empty := errors.Is(err, decode.ErrNoColumns); {
		case empty && !l.Checked:
			return badRow{noColumns{err}}
		case err != nil && !empty:
			return badRow{err}
		}
		return out.endRow()
	})
	if err != nil {
		return err
	}
	return out.flush()
}

// noColumns is ErrNoColumns in the decoder's words.
type noColumns struct{ error }

func (noColumns) Is(target error) bool { return target == ErrNoColumns }

func (f jsonFile) messages(ctx context.Context, _ Layout, yield func([]byte) error) error {
	return f.objects(ctx, yield)
}
