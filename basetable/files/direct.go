package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/sql/ast"
)

// maxDirects bounds the branches of a scan. Files of yet other kinds are streamed.
const maxDirects = 64

// directOf returns nil for a file that must be streamed.
func (t *Table) directOf(ctx context.Context, f *datafile.File, report datafile.Report) (*datafile.Direct, error) {
	if remote(f.Path) || report.Rows == 0 {
		return nil, nil
	}
	zoned, err := t.exprsAreZoned(ctx)
	if zoned || err != nil {
		return nil, err
	}
	return f.Direct(ctx, report, t.def.ReadColumns())
}

// exprsAreZoned reports whether a computed column may go by the time zone, which in a user's query need not be UTC.
func (t *Table) exprsAreZoned(ctx context.Context) (bool, error) {
	var inputs, formulas []string
	for _, c := range t.def.Columns {
		if computed(c) {
			formulas = append(formulas, c.Formula())
		} else {
			inputs = append(inputs, fmt.Sprintf("CAST(NULL AS %s) AS %s", c.Type, ast.Ident(c.Name)))
		}
	}
	if formulas == nil {
		return false, nil
	}
	query := fmt.Sprintf("SELECT %s FROM (SELECT %s)", strings.Join(formulas, ", "), strings.Join(inputs, ", "))
	plan, err := t.options.Reader.Query(ctx, fmt.Sprintf(`SELECT NOT starts_with(plan, '{"error":false')
		OR regexp_matches(plan, 'TIME ZONE|_TZ') AS zoned
		FROM (SELECT json_serialize_plan(%s, optimize := false)::VARCHAR AS plan)`, ast.Text(query)))
	if err != nil {
		return false, err
	}
	return plan.Column("zoned").Text(0) == "true", nil
}

// intern returns the key under which the manifest has a Direct, or "" if it has no room for it.
func (m *manifest) intern(d *datafile.Direct) string {
	if d == nil {
		return ""
	}
	key := fmt.Sprintf("%.9x", sha256.Sum256(fmt.Appendf(nil, "%#v", *d)))
	if _, known := m.Directs[key]; !known && len(m.Directs) >= maxDirects {
		return ""
	}
	m.Directs[key] = *d
	return key
}

// allow opens the engine that runs users' SQL to the files that it reads by itself.
func (t *Table) allow(m *manifest) error {
	var paths []string
	for _, e := range m.Files {
		if e.Direct != "" {
			paths = append(paths, e.Path)
		}
	}
	return t.options.Base.Engine().AllowFiles(paths)
}

// unchanged fails unless the files that the engine reads by itself are as they were listed, up to a batch.
func (t *Table) unchanged(upTo int64) error {
	m := t.manifest.Load()
	if basetable.Batch(upTo) < m.Since {
		return basetable.ErrChanged
	}
	for _, e := range m.Files {
		if e.Direct == "" || e.Batch > basetable.Batch(upTo) {
			continue
		}
		info, err := os.Stat(e.Path)
		if errors.Is(err, fs.ErrNotExist) || (err == nil && !e.is(info)) {
			return fmt.Errorf("%s: %w", e.Path, basetable.ErrChanged)
		} else if err != nil {
			return err
		}
	}
	return nil
}
