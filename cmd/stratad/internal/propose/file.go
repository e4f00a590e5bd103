package propose

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// FromFile takes the columns from every row, so that all of them fit. A type that the file declares is kept.
func FromFile(ctx context.Context, path string, o Options) (Proposal, error) {
	file, err := produce.ReadFile(ctx, path, o.File)
	if err != nil {
		return Proposal{}, err
	}
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	o.Topic = cmp.Or(o.Topic, tableName(stem))
	if o.Kafka.Brokers == nil {
		o.Kafka.Brokers = []string{"127.0.0.1:9092"}
	}
	d := &draft{Options: o, source: filepath.Base(path), warnings: file.Warnings}
	d.format = datafile.FormatOf(path)
	if d.format == datafile.Parquet {
		d.fileTypes = func(paths [][]string) (types []row.Type, err error) {
			err = produce.WithFile(path, o.File, func(f *datafile.File) error {
				types, err = f.Types(ctx, paths)
				return err
			})
			return types, err
		}
	}
	err = file.Each(ctx, func(message []byte) error {
		if d.see(message) && d.messages%(file.Rows/trialMessages+1) == 0 {
			d.keep(kafka.Message{Value: message})
		}
		d.messages++
		return nil
	})
	if err != nil {
		return Proposal{}, err
	}
	return d.finish(ctx)
}
