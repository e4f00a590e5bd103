// Package catalog lists what a query can name: tables, their samples and rollups, and views.
//
// Each name is also an empty table in an engine that holds no rows. A query is bound there
// as it was written, which gives its columns and its mistakes whichever route then answers it.
package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis"
)

// Table is a base table and its synopses.
type Table struct {
	Config config.Table
	Base   basetable.Reader
	Keeper *synopsis.Keeper
	// External is nil for a table that takes its rows from Kafka.
	External External
}

// External keeps a table current whose rows lie elsewhere.
type External interface {
	// Refresh takes up the table's changes, and publishes them to queries.
	Refresh(ctx context.Context) error
	// Reason says why the table is not as its source is, or is empty.
	Reason() string
}

// The schemas that hold the names.
const (
	MainSchema   = "main"
	StoredSchema = "stored"
	ViewSchema   = "stratad"
)

// Entry is one name.
type Entry struct {
	Schema, Name string
	Columns      row.Schema
	// Table is nil for a view.
	Table *Table
	// Synopsis is true where Name is that of one of the table's samples or rollups.
	Synopsis bool
	View     *View
	// Declared is a view of the configuration's. Such an entry has no Columns: see Outputs.
	Declared *config.View
}

// Outputs returns the entry's columns. Those of a declared view may be of any of the engine's types.
func (e *Entry) Outputs() []engine.Output {
	if e.Declared != nil {
		return e.Declared.Columns
	}
	outputs := make([]engine.Output, len(e.Columns))
	for i, f := range e.Columns {
		outputs[i] = engine.Output{Name: f.Name, SQLType: f.Type.String(), Type: f.Type}
	}
	return outputs
}

// Reads names the tables that one must be allowed to read, to see the entry.
func (e *Entry) Reads() []string {
	switch {
	case e.Declared != nil:
		return e.Declared.Tables
	case e.Table != nil:
		return []string{e.Table.Config.Name}
	}
	return nil
}

// Path returns the name as a query writes it.
func (e *Entry) Path() string { return strings.TrimPrefix(e.Schema+"."+e.Name, MainSchema+".") }

// SQL returns the entry's empty table.
func (e *Entry) SQL() string { return ast.Ident(e.Schema) + "." + ast.Ident(e.Name) }

// Listing is the catalog at one time. It never changes.
type Listing struct {
	Tables  []*Table
	Entries []*Entry
	// See Within.
	whole *Listing
	parts sync.Map
}

// Find resolves a table's path in a query, or returns nil.
func (l *Listing) Find(path []string) *Entry {
	schema, name := MainSchema, path[len(path)-1]
	if len(path) > 1 && !strings.EqualFold(path[0], "public") {
		schema = strings.Join(path[:len(path)-1], ".")
	}
	for _, e := range l.Entries {
		if strings.EqualFold(e.Name, name) && strings.EqualFold(e.Schema, schema) {
			return e
		}
	}
	return nil
}

// Catalog is safe for concurrent use.
type Catalog struct {
	db      *engine.DB
	views   []*View
	mu      sync.Mutex
	listing atomic.Pointer[Listing]
}

// New returns a catalog of no tables, which keeps its empty ones in db.
func New(db *engine.DB, views ...*View) *Catalog {
	c := &Catalog{db: db, views: views}
	c.listing.Store(&Listing{})
	return c
}

// Listing returns the present names.
func (c *Catalog) Listing() *Listing { return c.listing.Load() }

// Settled is Listing, once any Set that is under way has ended.
func (c *Catalog) Settled() *Listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Listing()
}

// Set lists the tables that define returns, the synopses that their keepers then have, and the views over them.
func (c *Catalog) Set(ctx context.Context, views []config.View, define func() []*Table) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables := define()
	next := &Listing{Tables: slices.Clone(tables)}
	for _, t := range tables {
		next.Entries = append(next.Entries, &Entry{Schema: MainSchema, Name: t.Config.Name, Columns: t.Config.Schema(), Table: t})
		for _, m := range t.Keeper.Snapshot().Members {
			if m.Definition.SelfBuilt() {
				continue
			}
			next.Entries = append(next.Entries,
				&Entry{Schema: MainSchema, Name: m.Definition.Name(), Columns: t.Config.Schema(), Table: t, Synopsis: true},
				&Entry{Schema: StoredSchema, Name: m.Definition.Name(), Columns: m.Definition.StoredSchema(), Table: t, Synopsis: true})
		}
	}
	for _, v := range views {
		next.Entries = append(next.Entries, &Entry{Schema: MainSchema, Name: v.Name, Declared: &v})
	}
	for _, v := range c.views {
		next.Entries = append(next.Entries, &Entry{Schema: ViewSchema, Name: v.Name, Columns: v.Columns, View: v})
	}
	script := changes(c.Listing(), next)
	if err := c.db.Transact(ctx, func(conn *engine.Conn) error { return conn.Exec(ctx, script) }); err != nil {
		return fmt.Errorf("update the catalog: %w", err)
	}
	c.listing.Store(next)
	return nil
}

func changes(old, next *Listing) string {
	script := fmt.Sprintf("CREATE SCHEMA IF NOT EXISTS %s; CREATE SCHEMA IF NOT EXISTS %s;", ast.Ident(StoredSchema), ast.Ident(ViewSchema))
	for _, e := range old.Entries {
		script += "DROP TABLE " + e.SQL() + ";"
	}
	for _, e := range next.Entries {
		var columns []string
		for _, c := range e.Outputs() {
			columns = append(columns, ast.Ident(c.Name)+" "+c.SQLType)
		}
		script += fmt.Sprintf("CREATE TABLE %s (%s);", e.SQL(), strings.Join(columns, ", "))
	}
	return script
}
