package datafile

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
)

func (p *parquetFile) draft(ctx context.Context, report Report, columns []config.Column) (*draft, error) {
	d := &draft{Direct: Direct{Function: "read_parquet", Numbered: place(p.names, NumberColumn) < 0}}
	d.digests = func(ctx context.Context, columns []config.Column) (digests, error) {
		all := digests{}
		return all, p.rows(ctx, report.Layout, columns, all.add)
	}
	for _, def := range columns {
		f, err := p.field(ctx, def.Path)
		if err != nil {
			return nil, err
		}
		if !f.absent() {
			d.Types += p.outputs[slices.Index(p.names, f.Name)].SQLType + "; "
		}
		d.choices = append(d.choices, f.choice(def))
	}
	return d, nil
}

func (f field) choice(def config.Column) choice {
	var c choice
	// As JSON, such times are written in the session's zone.
	zoned := f.Nested() && strings.Contains(f.SQLType, "TIME ZONE")
	cast := func(sql string) string { return fmt.Sprintf("TRY_CAST(%s AS %s)", sql, def.Type) }
	switch {
	case f.absent():
		c.absent = true
	case zoned:
	case f.casts(def.Type):
		c.sure = f.as(def.Type)
		for _, quick := range f.quick {
			c.candidates = append(c.candidates, fmt.Sprintf("CAST(%s AS %s)", quick, def.Type))
		}
	case f.Type.Numeric() && def.Unit != "":
		c.candidates = fromCountCandidates("CAST("+f.sql+" AS BIGINT)", def)
	case f.Type.Float() && def.Type.Numeric():
		c.candidates = []string{cast(f.sql), cast(f.text())}
	default:
		c.candidates = fromTextCandidates(f.text(), def, asText)
	}
	return c
}

var compressions = map[string]string{".gz": "gzip", ".zst": "zstd"}

// draft leaves no column sure: even the rows may differ, as where a line is blank or has the header again.
func (f csvFile) draft(_ context.Context, report Report, columns []config.Column) (*draft, error) {
	fields, nulls := make([]string, len(report.Names)), "''"
	for i := range fields {
		fields[i] = fmt.Sprintf("c%d: 'VARCHAR'", i)
	}
	if f.Null != "" {
		nulls += ", " + ast.Text(f.Null)
	}
	d := &draft{Direct: Direct{Function: "read_csv"}}
	d.Options = fmt.Sprintf(`, auto_detect = false, header = false, skip = %d, columns = {%s}, delim = %s, `+
		`quote = '"', escape = '"', nullstr = [%s], compression = '%s'`,
		report.Layout.HeaderLine, strings.Join(fields, ", "), ast.Text(string(report.Layout.Delimiter)), nulls,
		cmp.Or(compressions[strings.ToLower(path.Ext(f.Path))], "none"))
	d.digests = func(context.Context, []config.Column) (digests, error) { return report.digests, nil }
	for _, def := range columns {
		i := place(report.Names, fieldName(def))
		c := choice{absent: i < 0}
		if !c.absent {
			text := fmt.Sprintf(`"#file".c%d`, i)
			c.candidates = fromTextCandidates(text, def, declaredSpelling(report.Layout.Spellings[i], def))
		}
		d.choices = append(d.choices, c)
	}
	return d, nil
}

// draft has none: a row is read as a topic's message is, which the engine cannot follow.
func (jsonFile) draft(context.Context, Report, []config.Column) (*draft, error) { return nil, nil }
