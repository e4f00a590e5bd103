package datafile

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Direct is SQL by which any engine reads a file by itself, and gets the very rows that Rows gives. The engine can
// then use all its threads, and skip the files and row groups that a filter rules out.
//
// The engine's conversions are not ours: it rounds where we refuse, and knows other spellings. So the quick SQL for a
// column is only a candidate, until it has been run on the whole file and has given the same values.
// Files with equal Directs can be read together.
type Direct struct {
	// Function and Options make the table function's call.
	Function string `json:"function"`
	Options  string `json:"options,omitempty"`
	// Items is a select list of the columns, by their names.
	Items string `json:"items"`
	// Types are the file's own for what Items reads. The engine would cast any file's to those of the first.
	Types string `json:"types,omitempty"`
	// Numbered is true if the rows have NumberColumn.
	Numbered bool `json:"numbered,omitempty"`
}

// The columns that Direct.From has beside the file's own. Rows are numbered from 0 in each file.
const (
	PathColumn   = `"#path"`
	NumberColumn = "file_row_number"
)

// From returns SQL for a FROM clause in which Items can be selected.
func (d Direct) From(paths []string) string {
	// One long literal parses far quicker than a list.
	list := "string_split(" + ast.Text(strings.Join(paths, "\n")) + ", chr(10))"
	return fmt.Sprintf(`%s(%s, hive_partitioning = false, filename = '#path'%s) AS "#file"`, d.Function, list, d.Options)
}

// draft is a Direct whose items are still to be chosen.
type draft struct {
	Direct
	// choices has one for each column.
	choices []choice
	// digests returns those of what Rows gives for some of the columns, by their names.
	digests func(ctx context.Context, columns []config.Column) (digests, error)
}

// choice is the SQL that may give one column.
type choice struct {
	absent bool
	// candidates are tried in order. sure is for when none holds, and may be empty.
	candidates []string
	sure       string
}

// trialZone is odd, so that a candidate which goes by the session's time zone fails.
const trialZone = "Asia/Kathmandu"

// Direct returns nil if the engine cannot read the file as Rows does. Check has given the report, for these columns.
func (f *File) Direct(ctx context.Context, report Report, columns []config.Column) (*Direct, error) {
	// The engine takes such a path for a pattern.
	if strings.ContainsAny(f.Path, "*?[\\\n") || place(report.Names, "#path") >= 0 {
		return nil, nil
	}
	r, err := f.reader(ctx)
	if err != nil {
		return nil, f.plain(err)
	}
	d, err := r.draft(ctx, report, columns)
	if d == nil || err != nil {
		return nil, f.plain(err)
	}
	items, err := f.choose(engine.WithZone(ctx, trialZone), d, columns)
	if err != nil {
		return nil, f.plain(err)
	}
	for k, item := range items {
		if item == "" {
			return nil, nil
		}
		items[k] += " AS " + ast.Ident(columns[k].Name)
	}
	d.Items = strings.Join(items, ", ")
	return &d.Direct, nil
}

// choose returns SQL for each column, which is empty where none will do.
func (f *File) choose(ctx context.Context, d *draft, columns []config.Column) (items []string, err error) {
	items = make([]string, len(columns))
	var doubtful []config.Column
	for k, c := range d.choices {
		if c.absent {
			items[k], err = f.chooseAbsent(ctx, columns[k])
		} else if c.candidates != nil {
			doubtful = append(doubtful, columns[k])
		}
		if err != nil {
			return nil, err
		}
	}
	if doubtful != nil {
		want, err := d.digests(engine.WithZone(ctx, ""), doubtful)
		if err != nil {
			return nil, err
		}
		if err := f.tryCandidates(ctx, d, columns, want, items); err != nil {
			return nil, err
		}
	}
	for k, c := range d.choices {
		if items[k] == "" {
			items[k] = c.sure
		}
	}
	return items, nil
}

// tryCandidates reads the file once for each round, with the next candidate of every column that has no item yet.
func (f *File) tryCandidates(ctx context.Context, d *draft, columns []config.Column, want digests, items []string) error {
	from := d.From([]string{descriptor(f.Data.Fd())})
	for round := 0; ; round++ {
		var tried []int
		var list []string
		for k, c := range d.choices {
			if items[k] == "" && round < len(c.candidates) {
				tried, list = append(tried, k), append(list, c.candidates[round]+" AS "+ast.Ident(columns[k].Name))
			}
		}
		if tried == nil {
			return nil
		}
		got, err := f.digestsOf(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+from)
		if err != nil {
			return err
		}
		for _, k := range tried {
			if name := columns[k].Name; got[name].equal(want[name]) {
				items[k] = d.choices[k].candidates[round]
			}
		}
	}
}

// digestsOf has none for a query that the engine refuses.
func (f *File) digestsOf(ctx context.Context, query string) (digests, error) {
	got := digests{}
	err := f.Engine.Stream(ctx, query, got.add)
	if errors.As(err, new(*engine.Error)) {
		return nil, nil
	}
	return got, err
}

// chooseAbsent takes a folder's value from the path, so that a filter on it skips files unopened.
func (f *File) chooseAbsent(ctx context.Context, def config.Column) (string, error) {
	null := fmt.Sprintf("CAST(NULL AS %s)", def.Type)
	if _, ok := f.folderValue(def); !ok {
		return null, nil
	}
	value, err := f.absentColumn(def, 1)
	if err != nil || value.IsNull(0) {
		return null, err
	}
	want := digests{}
	want.addColumn("value", &value)
	for _, text := range f.folderTexts(def) {
		for _, candidate := range fromTextCandidates(text, def, asText) {
			query := fmt.Sprintf("SELECT %s AS value FROM (SELECT %s AS %s)", candidate, ast.Text(f.Path), PathColumn)
			got, err := f.digestsOf(ctx, query)
			if err != nil || got["value"].equal(want["value"]) {
				return candidate, err
			}
		}
	}
	return "", nil
}

// numberedFolders vary little in length, so most paths that start with them have their values in the same places.
var numberedFolders = regexp.MustCompile(`^([^/=]+=[-0-9]+/)+`)

// folderTexts returns SQL that may give a folder's value as text. A filter runs it once for each file.
func (f *File) folderTexts(def config.Column) (texts []string) {
	numbered := "/" + numberedFolders.FindString(strings.TrimPrefix(f.Path, f.Root))
	if before, after, found := strings.Cut(numbered, "/"+fieldName(def)+"="); found {
		start := utf8.RuneCountInString(f.Root+before+fieldName(def)) + 2
		texts = append(texts, fmt.Sprintf("substr(%s, %d, %d)", PathColumn, start, strings.IndexByte(after, '/')))
	}
	pattern := ast.Text("(?i).*/" + regexp.QuoteMeta(fieldName(def)) + "=([^/]*)/")
	written := fmt.Sprintf("regexp_extract(%s, %s, 1)", PathColumn, pattern)
	return append(texts, written, "url_decode("+written+")")
}

// fromTextCandidates returns SQL that may well convert text as we do, the quickest first.
func fromTextCandidates(text string, def config.Column, spelling Spelling) []string {
	cast := func(sql string) string { return fmt.Sprintf("TRY_CAST(%s AS %s)", sql, def.Type) }
	layout := def.Strptime
	if _, known := goLayouts[spelling]; known {
		layout = string(spelling)
	}
	switch {
	case def.Type.Kind == row.String:
		return []string{text, "nullif(trim(" + text + "), '')"}
	case def.Unit != "":
		return fromCountCandidates("TRY_CAST("+text+" AS BIGINT)", def)
	case layout != "":
		return []string{cast(fmt.Sprintf("try_strptime(%s, %s)", text, ast.Text(layout)))}
	case def.Type.Temporal():
		return []string{cast(text), cast("make_timestamp(epoch_us(TRY_CAST(" + text + " AS TIMESTAMPTZ)))")}
	case spelling == Comma:
		return []string{cast(fmt.Sprintf("replace(replace(%s, '.', ''), ',', '.')", text))}
	case def.Type.Float():
		return []string{cast(text), "nullif(" + cast("replace("+text+", ',', '')") + ", 'NaN')"}
	}
	return []string{cast(text), cast("replace(" + text + ", ',', '')")}
}

// The engine knows that these keep their order, so it skips row groups by the count's least and greatest.
var countedTimes = map[string]string{
	"d": "DATE '1970-01-01' + CAST(%s AS INTEGER)", "s": "epoch_ms(%s * 1000)", "ms": "epoch_ms(%s)",
	"us": "make_timestamp(%s)", "ns": "make_timestamp(%s // 1000)",
}

func fromCountCandidates(count string, def config.Column) []string {
	return []string{fmt.Sprintf("CAST("+countedTimes[def.Unit]+" AS %s)", count, def.Type)}
}
