package files

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/qcs"
	"github.com/stratad/stratad/reservoir"
)

// detail is how much a reading wants to know of where each row is from. The more, the fewer files the engine can
// read by itself.
type detail int

const (
	// valuesOnly leaves _priority and _offset NULL, and gives every row the last batch.
	valuesOnly detail = iota
	withPlaces
	withBatches
	details
)

// reading is the table at one detail.
type reading struct {
	basetable.Reader
	table  *Table
	detail detail
	// streamed has the rows of the files that the engine does not read by itself.
	streamed *engine.Source
}

func (t *Table) newReading(d detail) *reading {
	r := &reading{table: t, detail: d}
	r.streamed = &engine.Source{Schema: t.schema(), Rows: r.streamedRows, Scan: r.stream}
	r.streamed.Register()
	r.Reader = t.options.Base.Over(t.def, r.rows, func() basetable.Position { return t.manifest.Load().Position })
	return r
}

func (r *reading) streams(m *manifest, e entry) bool {
	return e.Direct == "" || r.detail == withBatches || (r.detail == withPlaces && !m.Directs[e.Direct].Numbered)
}

func (r *reading) streamedRows() (rows int64) {
	m := r.table.manifest.Load()
	for _, e := range m.Files {
		if r.streams(m, e) {
			rows += e.Rows
		}
	}
	return rows
}

func (r *reading) stream(ctx context.Context, upTo int64, wanted []int, emit engine.Emit) error {
	m := r.table.manifest.Load()
	entries, err := m.between(0, basetable.Batch(upTo))
	if err != nil {
		return err
	}
	return r.table.scan(ctx, slices.DeleteFunc(entries, func(e entry) bool { return !r.streams(m, e) }), wanted, emit)
}

// rows returns SQL for a FROM clause with the stored columns: a branch for each Direct, and one for the other files.
func (r *reading) rows(upTo basetable.Batch) string {
	m, streamed := r.table.manifest.Load(), r.streamed.SQL(int64(upTo))
	paths, anyStreamed := map[string][]string{}, false
	for _, e := range m.Files {
		switch {
		case e.Batch > upTo:
		case r.streams(m, e):
			anyStreamed = true
		default:
			paths[e.Direct] = append(paths[e.Direct], e.Path)
		}
	}
	// The stream also reports a batch that is gone.
	if len(paths) == 0 || upTo < m.Since {
		return streamed
	}
	var branches []string
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		branches = append(branches, r.branch(m.Directs[key], paths[key], upTo))
	}
	if anyStreamed {
		branches = append(branches, "FROM "+streamed)
	}
	return "(" + strings.Join(branches, " UNION ALL ") + ")"
}

func (r *reading) branch(d datafile.Direct, paths []string, upTo basetable.Batch) string {
	t := r.table
	read, hidden := d.Items, map[string]string{row.BatchColumn: fmt.Sprint(upTo)}
	if r.detail == withPlaces {
		read += fmt.Sprintf(`, "#file".%s, "#file".%s AS "#number"`, datafile.PathColumn, datafile.NumberColumn)
		name := fmt.Sprintf("substr(%s, %d)", datafile.PathColumn, utf8.RuneCountInString(t.root)+1)
		hidden[row.OffsetColumn] = `"#number"`
		hidden[row.PriorityColumn] = fmt.Sprintf(`least(stratad_place_hash(%d::UBIGINT, %s, "#number"), %d::UBIGINT)`,
			t.def.Seed, name, reservoir.Unlimited-1)
	}
	var items []string
	for i, f := range r.streamed.Schema {
		value, known := hidden[f.Name]
		switch {
		case i < len(t.def.Columns) && computed(t.def.Columns[i]):
			value = t.def.Columns[i].Formula()
		case i < len(t.def.Columns):
			items = append(items, ast.Ident(f.Name))
			continue
		case known:
			value = fmt.Sprintf("CAST(%s AS %s)", value, f.Type)
		default:
			value = fmt.Sprintf("CAST(NULL AS %s)", f.Type)
		}
		items = append(items, value+" AS "+ast.Ident(f.Name))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s) AS %s",
		strings.Join(items, ", "), read, d.From(paths), t.guard.Alias(int64(upTo)))
}

// Relation implements basetable.Reader.
func (t *Table) Relation(upTo basetable.Batch, hidden []string) string {
	wanted := valuesOnly
	for _, name := range hidden {
		switch {
		case name == row.BatchColumn:
			wanted = withBatches
		case name == row.PriorityColumn, name == row.OffsetColumn, name == row.SampleKeyColumn && t.def.SampleKey == "":
			wanted = max(wanted, withPlaces)
		}
	}
	return t.readings[wanted].Relation(upTo, hidden)
}

// Skews implements basetable.Reader.
func (t *Table) Skews(ctx context.Context, upTo basetable.Batch, columns []string) ([]float64, error) {
	return t.readings[valuesOnly].Skews(ctx, upTo, columns)
}

// Strata implements basetable.Reader.
func (t *Table) Strata(ctx context.Context, upTo basetable.Batch, set qcs.Set, limit int) (*row.Batch, error) {
	return t.readings[valuesOnly].Strata(ctx, upTo, set, limit)
}

// Count implements basetable.Reader.
func (t *Table) Count(ctx context.Context, upTo basetable.Batch, cells basetable.Cells, limit int) (*row.Batch, error) {
	return t.readings[valuesOnly].Count(ctx, upTo, cells, limit)
}
