package files

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// reading is one file while the engine reads it.
type reading struct {
	*handle
	def  config.Table
	db   *engine.DB
	file file

	// These are set by bind. from is SQL for the file's own rows, and fields is by the table's column.
	from    string
	parquet bool
	fields  []field
}

// reading opens a file for work. Any failure names the file.
func (t *Table) reading(ctx context.Context, p *places, f file, work func(*reading) error) error {
	h, err := p.open(f)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer h.Close()
	err = work(&reading{handle: h, def: t.def, db: t.options.Reader, file: f})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A file that was written to meanwhile explains any failure, and spoils a success.
	if changed := h.unchanged(ctx); err == nil || errors.Is(changed, basetable.ErrChanged) {
		err = changed
	}
	if reported, ok := errors.AsType[*engine.Error](err); ok {
		err = errors.New(strings.ReplaceAll(brief(reported.Message), h.name(), path.Base(f.Path)))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

var blankLine = regexp.MustCompile(`on Line: (\d+)\nOriginal Line: [ \t\r]+\nExpected Number`)

// brief leaves out the engine's advice, which is of options that the YAML does not have.
func brief(message string) string {
	if strings.Contains(message, "not utf-8") {
		return errNotUTF8.Error()
	}
	if strings.Contains(message, "state machine reached an invalid state") {
		return "it does not read as CSV: it mixes kinds of line ending, or has a stray quote; save it again with one kind"
	}
	if line := blankLine.FindStringSubmatch(message); line != nil {
		return "line " + line[1] + " holds only spaces; remove it"
	}
	for _, advice := range []string{"\n\n", "\nPossible"} {
		message, _, _ = strings.Cut(message, advice)
	}
	return strings.ReplaceAll(message, "\n", "; ")
}

var (
	formats      = map[string]string{".parquet": "parquet", ".pq": "parquet", ".csv": "csv", ".tsv": "csv", ".txt": "csv"}
	compressions = map[string]string{".gz": "gzip", ".zst": "zstd"}
)

// bind finds the table's columns in the file.
func (r *reading) bind(ctx context.Context) (err error) {
	name := strings.ToLower(r.file.Path)
	compression := compressions[path.Ext(name)]
	if compression != "" {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	switch cmp.Or(r.def.Format, formats[path.Ext(name)]) {
	case "parquet":
		r.from, r.parquet = "read_parquet("+ast.Text(r.name())+", hive_partitioning = false)", true
		err = r.needFooter(ctx)
	case "csv":
		if r.need != nil {
			err = r.need(ctx, []span{{0, r.file.Size}})
		}
		if err == nil {
			r.from, err = r.csvRows(ctx, cmp.Or(compression, "none"))
		}
	default:
		return errors.New("its name does not tell its format; give the table `format: parquet` or `format: csv`, or narrow the pattern")
	}
	if err != nil {
		return err
	}
	found, err := r.db.Describe(ctx, "FROM "+r.from)
	if err != nil {
		return err
	}
	r.fields = make([]field, len(r.def.Columns))
	for i, c := range r.def.Columns {
		if c.Expr == "" {
			if r.fields[i], err = r.findField(c, found); err != nil {
				return err
			}
		}
	}
	return nil
}

// tailBytes holds most footers, and the whole of a small object.
const tailBytes = 256 << 10

func (r *reading) needFooter(ctx context.Context) error {
	size := r.file.Size
	if r.need == nil {
		return nil
	}
	if err := r.need(ctx, []span{{size - tailBytes, size}}); err != nil || size <= tailBytes {
		return err
	}
	var end [8]byte
	if _, err := r.ReadAt(end[:], size-8); err != nil || string(end[4:]) != "PAR1" {
		return err // the engine says what is wrong with such a file
	}
	if _, err := r.WriteAt(end[4:], 0); err != nil {
		return err
	}
	return r.need(ctx, []span{{size - 8 - int64(binary.LittleEndian.Uint32(end[:])), size - tailBytes}})
}

// needColumns fetches the chunks of a Parquet object that hold the given columns of the table.
func (r *reading) needColumns(ctx context.Context, columns []int) error {
	if r.need == nil || !r.parquet || r.file.Size <= tailBytes {
		return nil
	}
	// A computed column may read any other.
	all := slices.ContainsFunc(columns, func(i int) bool { return r.def.Columns[i].Expr != "" })
	tests := []string{"false"}
	for i, f := range r.fields {
		if f.name != "" && (all || slices.Contains(columns, i)) {
			tests = append(tests, fmt.Sprintf("starts_with(path_in_schema || ', ', %s)", ast.Text(f.name+", ")))
		}
	}
	chunks, err := r.db.Query(ctx, fmt.Sprintf(`SELECT least(nullif(dictionary_page_offset, 0), data_page_offset), total_compressed_size
		FROM parquet_metadata(%s) WHERE %s`, ast.Text(r.name()), strings.Join(tests, " OR ")))
	if err != nil {
		return err
	}
	spans := make([]span, chunks.Len())
	for i := range spans {
		spans[i] = span{chunks.Columns[0].Int64(i), chunks.Columns[0].Int64(i) + chunks.Columns[1].Int64(i)}
	}
	return r.need(ctx, spans)
}

// check counts the file's rows, and fails on the first value that its column cannot hold.
func (r *reading) check(ctx context.Context) (int64, error) {
	if err := r.bind(ctx); err != nil {
		return 0, err
	}
	var converted []int
	problems := []string{"NULL::VARCHAR"}
	for i, f := range r.fields {
		if f.value != f.raw {
			converted, problems = append(converted, i), append(problems, f.problem(r.def.Columns[i]))
		}
	}
	if err := r.needColumns(ctx, converted); err != nil {
		return 0, err
	}
	sql := "SELECT count(*), NULL::VARCHAR FROM " + r.from
	if converted != nil {
		sql = fmt.Sprintf(`SELECT count(*), arg_min('row ' || n || ': ' || problem, n) FROM (SELECT row_number() OVER () AS n, coalesce(%s) AS problem FROM %s AS "#file")`,
			strings.Join(problems, ", "), r.from)
	}
	b, err := r.db.Query(ctx, sql)
	if err != nil {
		return 0, err
	}
	if !b.Columns[1].IsNull(0) {
		return 0, errors.New(b.Columns[1].Text(0))
	}
	return b.Columns[0].Int64(0), nil
}

// stream gives the given columns of the table, in the order of the file's rows.
func (r *reading) stream(ctx context.Context, columns []int, fn func(*row.Batch) error) error {
	if err := r.bind(ctx); err != nil {
		return err
	}
	if err := r.needColumns(ctx, columns); err != nil {
		return err
	}
	var inputs, items []string
	for i, c := range r.def.Columns {
		if c.Expr == "" {
			inputs = append(inputs, r.fields[i].value+" AS "+ast.Ident(c.Name))
		}
	}
	for _, i := range columns {
		if c := r.def.Columns[i]; c.Expr == "" {
			items = append(items, ast.Ident(c.Name))
		} else {
			items = append(items, fmt.Sprintf("TRY(CAST(%s AS %s))", c.Expr, c.Type))
		}
	}
	return r.db.Stream(ctx, fmt.Sprintf(`SELECT %s FROM (SELECT %s FROM %s AS "#file")`, strings.Join(items, ", "), strings.Join(inputs, ", "), r.from), fn)
}
