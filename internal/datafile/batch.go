package datafile

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

// The most that a batch of rows from text holds.
const batchRows, batchBytes = 1 << 16, 32 << 20

// batcher gathers rows that come one by one.
type batcher struct {
	*row.Batch
	file *File
	defs []config.Column
	// absent is true for the columns that the file does not have.
	absent []bool
	rows   int
	fn     func(*row.Batch) error
}

func schemaOf(columns []config.Column) row.Schema { return config.Table{Columns: columns}.Schema() }

func newBatcher(f *File, columns []config.Column, fn func(*row.Batch) error) *batcher {
	batch := row.NewBatch(schemaOf(columns))
	return &batcher{Batch: batch, file: f, defs: columns, absent: make([]bool, len(columns)), fn: fn}
}

func (b *batcher) endRow() error {
	b.rows++
	// Adding up the size is a pass over the columns.
	if b.rows < batchRows && (b.rows%16 != 0 || b.Size() < batchBytes) {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() (err error) {
	if b.rows == 0 {
		return nil
	}
	for k, def := range b.defs {
		if !b.absent[k] {
			continue
		}
		if b.Columns[k], err = b.file.absentColumn(def, b.rows); err != nil {
			return err
		}
	}
	full := b.Batch
	b.Batch, b.rows = row.NewBatch(full.Schema), 0
	return b.fn(full)
}

// folderValue returns a column's value in a folder that is named as Hive names them, such as year=2026.
func (f *File) folderValue(def config.Column) (value string, ok bool) {
	folders := strings.Split(f.Path, "/")
	for _, folder := range slices.Backward(folders[:len(folders)-1]) {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || !strings.EqualFold(name, fieldName(def)) {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		return value, true
	}
	return "", false
}

// addLack adds a column that the file does not have, unless a folder gives it.
func (f *File) addLack(lacks []string, def config.Column) []string {
	if _, ok := f.folderValue(def); ok {
		return lacks
	}
	return append(lacks, def.Name)
}

// absentColumn has n times the folder's value, or NULL.
func (f *File) absentColumn(def config.Column, n int) (row.Column, error) {
	one := row.Column{Type: def.Type}
	value, ok := f.folderValue(def)
	if !ok || value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" {
		one.AppendNull()
	} else if err := decode.AppendText(&one, &def, []byte(value)); err != nil {
		return one, fmt.Errorf("its folder's name: %w", err)
	}
	return one.Take(make([]int32, n)), nil
}
