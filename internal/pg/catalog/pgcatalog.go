// Package catalog answers the queries with which PostgreSQL's clients look around: those of
// pg_catalog and information_schema, and functions such as version and current_setting.
//
// They pass the same allow-list as any query, and run in an engine of their own that holds only
// the names and types of the tables. It has no database attached and no files to reach.
package catalog

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/pg/dialect"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
)

var (
	//go:embed shapes.sql
	shapesSQL string
	//go:embed rows.sql
	rowsSQL string
	//go:embed types.sql
	typesSQL string
	//go:embed functions.sql
	functionsSQL string
)

// The limits on the engine, and on one query.
const (
	memoryLimit    = 128 << 20
	maxResultBytes = 16 << 20
	timeLimit      = 30 * time.Second
)

// Catalog starts its engine when it is first asked. Its zero value is ready, and it is safe for concurrent use.
type Catalog struct {
	mu    sync.Mutex
	db    *engine.DB
	types *dialect.Types
	// relations is by the paths that a query may name.
	relations map[string][]dialect.Column
	// loaded is what the engine now describes.
	loaded *catalog.Listing
}

// Close frees the engine.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db != nil {
		c.db.Close()
	}
}

// viewsSQL gives a script that makes each relation from its shape and its rows.
const viewsSQL = `SELECT string_agg(format('CREATE VIEW {}.{} AS FROM shape.{}{};',
	if(table_name LIKE 'pg\_%' ESCAPE '\', 'main', 'standard'), table_name, table_name,
	coalesce(' UNION ALL BY NAME FROM filled.' || view_name, '')), '') AS script
FROM duckdb_tables() t LEFT JOIN duckdb_views() v ON view_name = table_name AND v.schema_name = 'filled'
WHERE t.schema_name = 'shape'`

// columnsSQL lists the relations' columns. Those that hold a function's number are shown as its name.
const columnsSQL = `SELECT replace(schema_name || '.' || table_name, 'main.', '') AS path, column_name,
	if(regexp_full_match(column_name, 'typ(input|output|receive|send|modin|modout|analyze)'), 'regproc', data_type)
	AS type
FROM duckdb_columns() WHERE NOT internal AND schema_name IN ('main', 'standard') ORDER BY path, column_index`

func (c *Catalog) open(ctx context.Context) error {
	setup := storesSQL + typesSQL + functionsSQL + shapesSQL + rowsSQL + "SELECT 1"
	db, err := engine.Open(engine.Options{MemoryLimit: memoryLimit, Threads: 1, Setup: []string{setup}})
	if err != nil {
		return err
	}
	if c.relations, err = makeRelations(context.WithoutCancel(ctx), db); err != nil {
		db.Close()
		return err
	}
	c.db, c.types = db, dialect.NewTypes(db)
	return nil
}

func makeRelations(ctx context.Context, db *engine.DB) (map[string][]dialect.Column, error) {
	views, err := db.Query(ctx, viewsSQL)
	if err != nil {
		return nil, err
	}
	if err := db.Exec(ctx, views.Column("script").Text(0)); err != nil {
		return nil, err
	}
	columns, err := db.Query(ctx, columnsSQL)
	if err != nil {
		return nil, err
	}
	relations := map[string][]dialect.Column{}
	for i := range columns.Len() {
		path := columns.Column("path").Text(i)
		column := dialect.Column{Name: columns.Column("column_name").Text(i), Type: columns.Column("type").Text(i)}
		relations[path] = append(relations[path], column)
	}
	return relations, nil
}

func (c *Catalog) load(ctx context.Context, listing *catalog.Listing) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db == nil {
		if err := c.open(ctx); err != nil {
			return err
		}
	}
	if c.loaded == listing {
		return nil
	}
	err := c.db.Transact(ctx, func(conn *engine.Conn) error { return conn.Exec(ctx, listingSQL(listing)) })
	if err == nil {
		c.loaded = listing
	}
	return err
}

// Query is a query of the catalog that has passed the allow-list.
type Query struct {
	db  *engine.DB
	sql string
	// readsActivity is true if it names pg_stat_activity.
	readsActivity bool
}

// Read returns nil and no error for a statement that is not the catalog's to answer.
func (c *Catalog) Read(ctx context.Context, statement *parse.Statement, listing *catalog.Listing, settings func() map[string]string) (*Query, error) {
	if !mentionsCatalog(statement.Tokens) {
		return nil, nil
	}
	if err := c.load(ctx, listing.Whole()); err != nil {
		return nil, fmt.Errorf("load the catalog: %w", err)
	}
	env := &environment{ctx: ctx, catalog: c, settings: settings()}
	q, err := c.parse(ctx, statement, env)
	if err != nil {
		if env.read {
			return nil, err
		}
		return nil, nil // the router says what is wrong with it
	}
	var theirs []string
	for _, t := range q.Tables {
		switch name := strings.ToLower(strings.Join(t.Path, ".")); {
		case listing.Find(t.Path) != nil:
			theirs = append(theirs, name)
		case c.relations[name] != nil:
		case strings.HasPrefix(name, "pg_") || strings.HasPrefix(name, "information_schema."):
			return nil, answer.UnknownTable.Fail("stratad's catalog has no %s", strings.TrimPrefix(name, "pg_catalog."))
		default:
			return nil, nil // the router says what is wrong with it
		}
	}
	switch {
	case q.Shows || q.Explain || (theirs != nil && !env.read):
		return nil, nil
	case theirs != nil:
		return nil, answer.CannotAnswer.Fail("one query cannot read both PostgreSQL's catalog and %s; send two", theirs[0])
	}
	return &Query{c.db, q.Text, slices.ContainsFunc(q.Tables, isActivity)}, nil
}

func isActivity(t parse.Table) bool { return strings.EqualFold(t.Name(), "pg_stat_activity") }

// parse reads a statement in PostgreSQL's dialect, whichever the session has.
func (c *Catalog) parse(ctx context.Context, statement *parse.Statement, env *environment) (*parse.Query, error) {
	translated, err := dialect.Translate(statement, env)
	if err != nil {
		return nil, err
	}
	q, err := translated.Parse(ctx, c.db)
	if mistake, ok := errors.AsType[*parse.Error](err); ok {
		return nil, dialect.Locate(mistake, translated, statement)
	}
	return q, err
}

// Describe returns the query's columns.
func (q *Query) Describe(ctx context.Context) ([]engine.Output, error) {
	outputs, err := q.db.Describe(ctx, q.sql)
	for i, o := range outputs {
		if own := ownTypes[o.Name]; own != "" {
			outputs[i] = engine.Output{Name: o.Name, SQLType: own}
		}
	}
	return outputs, err
}

// ownTypes is by the names that asyncpg gives two columns when it asks about an array's type. The engine lacks their
// types, and with any other asyncpg would ask about that type in turn, for ever.
var ownTypes = map[string]string{"attrtypoids": pgvalue.OIDsType, "elemdelim": pgvalue.CharType}

// Parameters returns the types of the query's parameters.
func (q *Query) Parameters(ctx context.Context) (map[string]engine.Output, error) {
	return q.db.Parameters(ctx, q.sql)
}

// Run answers the query.
func (q *Query) Run(ctx context.Context, asker Asker) (*answer.Answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, answer.Canceled.Fail("a query of the catalog may take %s", timeLimit))
	defer cancel()
	outputs, err := q.Describe(ctx)
	if err != nil {
		return nil, err
	}
	var schema row.Schema
	for _, o := range outputs {
		if o.Type.Kind == row.Invalid {
			o.Type = row.String.Type()
		}
		schema = append(schema, row.Field{Name: o.Name, Type: o.Type})
	}
	a := answer.Of(row.NewBatch(schema), answer.Route{Kind: answer.Base, Name: "pg_catalog", Reason: "it reads the catalog"})
	a.Columns = outputs
	return a, q.stream(ctx, asker, engine.Readable(q.sql, outputs), func(rows *row.Batch) error {
		if a.Rows.Size()+rows.Size() > maxResultBytes {
			return fmt.Errorf("%w: over %d bytes", engine.ErrTooLarge, maxResultBytes)
		}
		a.Rows.AppendAll(rows)
		return nil
	})
}
