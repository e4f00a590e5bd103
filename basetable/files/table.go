// Package files is a base table over Parquet, CSV and JSON files, local or on S3, that are read where they lie.
//
// A manifest lists the files as they were at the last refresh. New files make a batch, which
// synopses fold in like any other. A file that changes or goes raises the generation.
// Every read checks a file against the manifest, so no answer mixes two versions of the table.
//
// A file's rows reach a query in one of two ways. Where package datafile has found SQL that gives them
// exactly, the engine that runs users' SQL is opened to that one file and reads it by itself, with a guard
// that looks at the file afterwards. Any other file, and any object on S3, is read by a second engine, which
// runs only the SQL of package datafile and of computed columns, and its rows are streamed across.
//
// The package serves stratad's own packages: its signatures use internal types.
package files

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/state"
)

// Options are what external tables share.
type Options struct {
	// Base counts, draws and runs queries. Reader is open to files.
	Base   *duckdb.Store
	Reader *engine.DB
	// State keeps the manifest, so that a restart need not read the files again.
	State *state.Store
	// TempDir holds what is being read of an object, while its disk has MinFree bytes to spare.
	TempDir string
	MinFree int64
}

// file is one version of one file.
type file struct {
	// Path is absolute, or s3://bucket/key.
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Version is the time of its last change, or its ETag.
	Version string `json:"version"`
}

type entry struct {
	file
	datafile.Report
	Batch basetable.Batch `json:"batch"`
	// Direct is a key of the manifest's Directs, or empty for a file that is streamed.
	Direct string `json:"direct,omitempty"`
}

// manifest is stored as JSON. It never changes.
type manifest struct {
	// Definition covers all that decides what rows a file gives.
	Definition string             `json:"definition"`
	Position   basetable.Position `json:"position"`
	// Since is the generation's first batch. The table as of an earlier one is gone.
	Since basetable.Batch `json:"since"`
	Files []entry         `json:"files"`
	// Directs are few, since most files are alike.
	Directs map[string]datafile.Direct `json:"directs,omitempty"`
}

// Table is safe for concurrent use.
type Table struct {
	basetable.Reader
	def      config.Table
	options  Options
	readings [details]*reading
	guard    *engine.Guard
	// root is what all the patterns start with. A row's priority goes by the rest of its file's path.
	root string

	manifest atomic.Pointer[manifest]

	refreshing sync.Mutex
	// checked spares a refresh the files that a failed one has read.
	checked map[file]findings
}

// findings are what a refresh learns of a new file.
type findings struct {
	datafile.Report
	direct *datafile.Direct
}

// readerVersion rises when the same files come to give other rows, or entries need more. All are then read again.
const readerVersion = 2

// Open returns the table as it was at its last refresh. It does not read the files.
func Open(def config.Table, options Options) (*Table, error) {
	t := &Table{def: def, options: options, root: commonRoot(def.Files.Patterns)}
	t.checked = map[file]findings{}
	definition := fmt.Sprintf("reader=%d root=%q endpoint=%q format=%s csv=%+v mark=%s seed=%d columns=%+v",
		readerVersion, t.root, def.Files.S3.Endpoint, def.Format, def.Files.CSV, def.Files.DecimalMark,
		def.Seed, def.Columns)
	// One that is damaged is made again, like one that is lost.
	m, err := state.Get[manifest](options.State, t.key())
	if err != nil || m.Definition != definition {
		m = manifest{Definition: definition, Position: basetable.Position{ID: rand.Text()}}
	}
	if err := t.allow(&m); err != nil {
		return nil, err
	}
	t.manifest.Store(&m)
	t.guard = engine.NewGuard(t.unchanged)
	for d := range details {
		t.readings[d] = t.newReading(d)
	}
	t.Reader = t.readings[withPlaces]
	return t, nil
}

func (t *Table) key() string { return "files/" + t.def.Name }

// Close ends the table. Queries that are reading it finish.
func (t *Table) Close() {
	t.guard.Release()
	for _, r := range t.readings {
		r.streamed.Release()
	}
}

// Refresh lists the files, and checks those that are new or changed. If it fails, the table stays as it was.
func (t *Table) Refresh(ctx context.Context) error {
	t.refreshing.Lock()
	defer t.refreshing.Unlock()
	places := t.places()
	defer places.close()
	listed, err := places.list(ctx, t.def.Files.Patterns)
	if err != nil {
		return err
	}
	old := t.manifest.Load()
	known := make(map[file]entry, len(old.Files))
	for _, e := range old.Files {
		known[e.file] = e
	}
	next := manifest{Definition: old.Definition, Position: old.Position, Since: old.Since}
	next.Position.Batch, next.Position.Rows, next.Position.Time = old.Position.Batch+1, 0, time.Now().UTC().Truncate(time.Microsecond)
	next.Directs = map[string]datafile.Direct{}
	for _, f := range listed {
		if key := known[f].Direct; key != "" {
			next.Directs[key] = old.Directs[key]
		}
	}
	for _, f := range listed {
		e, ok := known[f]
		if delete(known, f); !ok {
			found, err := t.check(ctx, places, f)
			if err != nil {
				return err
			}
			e = entry{file: f, Report: found.Stored(), Batch: next.Position.Batch, Direct: next.intern(found.direct)}
		}
		next.Files, next.Position.Rows = append(next.Files, e), next.Position.Rows+e.Rows
	}
	if err := t.refuseMisspelling(next.Files); err != nil {
		return err
	}
	// Known files too: a link may lead elsewhere by now.
	if err := t.allow(&next); err != nil {
		return err
	}
	clear(t.checked)
	switch {
	case len(known) > 0 || old.Position.Batch == 0:
		next.Position.Generation, next.Since = old.Position.Generation+1, next.Position.Batch
	case len(next.Files) == len(old.Files):
		return nil
	}
	// Stored first: a checkpoint must never be of a batch that a restart would number anew.
	if err := state.Put(t.options.State, t.key(), next); err != nil {
		return fmt.Errorf("store the list of files: %w", err)
	}
	t.manifest.Store(&next)
	return nil
}

func (t *Table) check(ctx context.Context, p *places, f file) (found findings, err error) {
	if found, ok := t.checked[f]; ok {
		return found, nil
	}
	err = t.withFile(ctx, p, f, func(data *datafile.File) error {
		report, err := data.Check(ctx, t.def.ReadColumns())
		if err != nil {
			return err
		}
		if err := t.checkComputed(ctx, data, report.Layout); err != nil {
			return err
		}
		found.direct, err = t.directOf(ctx, data, report)
		found.Report = report.Stored()
		found.Names = report.Names
		return err
	})
	if err == nil {
		t.checked[f] = found
	}
	return found, err
}

// between returns the files of the batches after one and up to another.
func (m *manifest) between(after, upTo basetable.Batch) ([]entry, error) {
	if upTo < m.Since {
		return nil, basetable.ErrChanged
	}
	return slices.DeleteFunc(slices.Clone(m.Files), func(e entry) bool { return e.Batch <= after || e.Batch > upTo }), nil
}
