package datafile

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

type parquetFile struct {
	*File
	// from is SQL for the file's rows.
	from    string
	outputs []engine.Output
	names   []string
}

func openParquet(ctx context.Context, f *File) (*parquetFile, error) {
	if err := f.needFooter(ctx); err != nil {
		return nil, err
	}
	from := fmt.Sprintf(`read_parquet(%s, hive_partitioning = false) AS "#file"`, ast.Text(descriptor(f.Data.Fd())))
	outputs, err := f.Engine.Describe(ctx, "FROM "+from)
	p := &parquetFile{File: f, from: from, outputs: outputs}
	for _, o := range outputs {
		p.names = append(p.names, o.Name)
	}
	return p, err
}

func (p *parquetFile) inspect(context.Context) (Report, error) { return Report{Names: p.names}, nil }

// check reads only the columns whose type in the file does not vouch for their values.
func (p *parquetFile) check(ctx context.Context, columns []config.Column) (Report, error) {
	report := Report{Names: p.names}
	var doubtful []config.Column
	var fields []field
	for _, def := range columns {
		f, err := p.field(ctx, def.Path)
		if err != nil {
			return Report{}, err
		}
		if f.absent() {
			report.Lacks = p.addLack(report.Lacks, def)
			if _, err := p.absentColumn(def, 0); err != nil {
				return Report{}, err
			}
		} else if !f.alwaysFits(def.Type) {
			doubtful, fields = append(doubtful, def), append(fields, f)
		}
	}
	count, err := p.Engine.Query(ctx, "SELECT count(*) FROM "+p.from)
	if err != nil {
		return Report{}, err
	}
	report.Rows = count.Columns[0].Int64(0)
	if doubtful == nil {
		return report, nil
	}
	items := make([]string, len(fields))
	for k, f := range fields {
		items[k] = f.text()
	}
	return report, p.convert(ctx, doubtful, fields, items, func(*row.Batch) error { return nil })
}

func (p *parquetFile) rows(ctx context.Context, _ Layout, columns []config.Column, fn func(*row.Batch) error) error {
	fields, items := make([]field, len(columns)), make([]string, len(columns))
	for k, def := range columns {
		f, err := p.field(ctx, def.Path)
		if err != nil {
			return err
		}
		fields[k], items[k] = f, f.as(def.Type)
	}
	return p.convert(ctx, columns, fields, items, fn)
}

// convert selects an item for each column, which has either the column's type or text to be converted.
func (p *parquetFile) convert(ctx context.Context, columns []config.Column, fields []field, items []string,
	fn func(*row.Batch) error,
) error {
	if err := p.needFields(ctx, fields); err != nil {
		return err
	}
	schema := schemaOf(columns)
	var passed int64
	return p.Engine.Stream(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+p.from, func(b *row.Batch) (err error) {
		n := b.Len()
		for k := 0; k < len(columns) && err == nil; k++ {
			if fields[k].absent() {
				b.Columns[k], err = p.absentColumn(columns[k], n)
			} else if b.Columns[k].Type != columns[k].Type {
				b.Columns[k], err = fromText(&b.Columns[k], &columns[k], passed)
			}
		}
		if err != nil {
			return err
		}
		passed += int64(n)
		return fn(&row.Batch{Schema: schema, Columns: b.Columns})
	})
}

// fromText converts a column of text that comes after so many rows.
func fromText(text *row.Column, def *config.Column, after int64) (row.Column, error) {
	c := row.Column{Type: def.Type}
	c.Grow(text.Len())
	for i := range text.Len() {
		if text.IsNull(i) {
			c.AppendNull()
		} else if err := decode.AppendText(&c, def, text.Bytes(i)); err != nil {
			return c, fmt.Errorf("row %d: %w", after+int64(i)+1, err)
		}
	}
	return c, nil
}

func (p *parquetFile) messages(ctx context.Context, _ Layout, yield func([]byte) error) error {
	if err := p.need(ctx, Span{0, p.Size}); err != nil {
		return err
	}
	items := make([]string, len(p.outputs))
	for i, o := range p.outputs {
		name := ast.Ident(o.Name)
		items[i] = name + ` := "#file".` + name
		// As a JSON number, a decimal might pass through a double.
		if o.Type.Kind == row.Decimal {
			items[i] += "::VARCHAR"
		}
	}
	query := fmt.Sprintf("SELECT CAST(to_json(struct_pack(%s)) AS VARCHAR) FROM %s", strings.Join(items, ", "), p.from)
	var number int64
	return p.Engine.Stream(ctx, query, func(b *row.Batch) error {
		for i := range b.Len() {
			number++
			message, err := finite(b.Columns[0].Bytes(i))
			if err == nil {
				err = yield(message)
			}
			if err != nil {
				return at("row", number, err)
			}
		}
		return nil
	})
}

// notFinite matches strings too, so as not to look into them.
var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?NaN|-?Infinity`)

// finite mends what the engine writes and JSON does not have. NaN is how data frames say NULL.
func finite(message []byte) (mended []byte, err error) {
	if !bytes.Contains(message, []byte("NaN")) && !bytes.Contains(message, []byte("Infinity")) {
		return message, nil
	}
	var name []byte
	mended = notFinite.ReplaceAllFunc(message, func(token []byte) []byte {
		switch {
		case token[0] == '"':
			name = token
		case bytes.HasSuffix(token, []byte("NaN")):
			return []byte("null")
		case err == nil:
			err = badRow{fmt.Errorf("%s is infinite, which a message cannot hold; make it a number or NULL", name)}
		}
		return token
	})
	return mended, err
}
