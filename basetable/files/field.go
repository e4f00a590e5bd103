package files

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// field is where one file has a column's values.
type field struct {
	// name is the file's own for its column. It is empty for a value that comes from the path.
	name string
	// raw is SQL for the value as the file has it. value has the column's type, and is NULL where raw does not fit that.
	raw, value string
}

func (r *reading) findField(c config.Column, found []engine.Output) (field, error) {
	named := func(name string) int {
		return slices.IndexFunc(found, func(o engine.Output) bool { return strings.EqualFold(o.Name, name) })
	}
	whole := strings.Join(c.Path, ".")
	if i := named(whole); i >= 0 {
		raw := `"#file".` + ast.Ident(found[i].Name)
		value := raw
		if r.def.Files.DecimalComma && !r.parquet && c.Type.Numeric() {
			// Swapped, so that a point is refused: it would part thousands.
			value = "translate(" + raw + ", ',.', '.,')"
		}
		return field{found[i].Name, raw, convert(value, found[i].Type, c)}, nil
	}
	if i := named(c.Path[0]); i >= 0 && found[i].Nested() {
		raw := `"#file".` + ast.Ident(found[i].Name)
		for _, name := range c.Path[1:] {
			raw += "[" + ast.Text(name) + "]"
		}
		// As text, since only the outer type is known here.
		raw = "CAST(" + raw + " AS VARCHAR)"
		return field{found[i].Name, raw, convert(raw, row.String.Type(), c)}, nil
	}
	if raw, ok := partition(r.file.Path, whole); ok {
		return field{"", raw, convert(raw, row.String.Type(), c)}, nil
	}
	names := make([]string, len(found))
	for i, o := range found {
		names[i] = o.Name
	}
	return field{}, fmt.Errorf("it has no column %q; %s", whole, ast.Suggest(whole, names))
}

// partition returns SQL for the value in a folder that is named as Hive names them, such as year=2026.
func partition(path, column string) (string, bool) {
	folders := strings.Split(path, "/")
	for _, folder := range slices.Backward(folders[:len(folders)-1]) {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || !strings.EqualFold(name, column) {
			continue
		}
		if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" {
			return "NULL::VARCHAR", true
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		return ast.Text(value), true
	}
	return "", false
}

// microseconds gives the length of each unit of a time since 1970.
var microseconds = map[string]string{"d": "86400000000", "s": "1000000", "ms": "1000", "us": "1", "ns": "0.001"}

// convert is stricter than a cast, which would round 1.5 to a whole number and take 01/02/03 for the year 1.
func convert(raw string, from row.Type, c config.Column) string {
	text := from.Kind == row.String
	switch {
	case from == c.Type:
		return raw
	case c.Strptime != "" && (text || from.Integer()):
		layout := strings.ReplaceAll(c.Strptime, "%:z", "%z")
		return fmt.Sprintf("TRY(CAST(strptime(trim(%s::VARCHAR), [%s, %s]) AS %s))", raw, ast.Text(layout), ast.Text(strings.ReplaceAll(layout, ".%f", "")), c.Type)
	case c.Unit != "" && (text || from.Numeric()):
		return fmt.Sprintf("TRY(CAST(make_timestamp(CAST(floor(CAST(%s AS DECIMAL(26,6)) * %s) AS BIGINT)) AS %s))", raw, microseconds[c.Unit], c.Type)
	case c.Type.Kind == row.Bool && text:
		return fmt.Sprintf("TRY_CAST(trim(%s) AS BOOLEAN)", raw)
	case c.Type.Integer() && text:
		// 25.000 may be 25 or 25 thousand.
		return fmt.Sprintf("CASE WHEN TRY_CAST(%[1]s AS DOUBLE) %% 1 = 0 AND NOT suffix(rtrim(%[1]s), '.000') THEN TRY_CAST(%[1]s AS %[2]s) END", raw, c.Type)
	case c.Type.Integer() && from.Numeric() && !from.Integer():
		return fmt.Sprintf("CASE WHEN TRY_CAST(%[1]s AS DOUBLE) %% 1 = 0 THEN TRY_CAST(%[1]s AS %[2]s) END", raw, c.Type)
	case c.Type.Temporal() && text:
		// A cast to TIMESTAMP would drop an offset, and one that heeds it is slow.
		return fmt.Sprintf(`CASE WHEN NOT regexp_matches(%[1]s, '^\s*\d{4}') THEN NULL
			WHEN regexp_matches(%[1]s, ':.*[-+]') THEN TRY_CAST(TRY_CAST(%[1]s AS TIMESTAMPTZ) AS %[2]s) ELSE TRY_CAST(%[1]s AS %[2]s) END`, raw, c.Type)
	}
	return fmt.Sprintf("TRY_CAST(%s AS %s)", raw, c.Type)
}

// problem returns SQL that says what is wrong with a value, or is NULL.
func (f field) problem(c config.Column) string {
	remedy := "mend the file or change the column's type; csv.null_text names a spelling of NULL"
	if c.Type.Numeric() {
		remedy += ", and csv.decimal_comma reads 2,5 as 2.5"
	} else if c.Type.Temporal() {
		remedy = `write times as 2026-01-05 10:00:00, or give the column its unit or its layout, such as "%d/%m/%Y"`
	}
	return fmt.Sprintf(`CASE WHEN (%[2]s) IS NULL AND trim(%[1]s::VARCHAR) <> '' THEN %[3]s || to_json(left(%[1]s::VARCHAR, 60)) || %[4]s END`,
		f.raw, f.value, ast.Text(c.Name+": "), ast.Text(" is not a value of type "+strings.ToLower(c.Type.String())+"; "+remedy))
}
