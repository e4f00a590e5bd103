// Package clickhouse keeps base tables in ClickHouse. docs/scaling.md draws its format.
//
// ClickHouse has no transactions that would serve, so each table has a ledger: see there.
// Its relations name a table that the embedded engine lacks. The store is that engine's
// Remote, so whatever statement reads one is translated whole and run in ClickHouse.
//
// The package serves stratad's own packages: its signatures use internal types.
package clickhouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// Store is the tables of one database.
type Store struct {
	*client
	local      *duckdb.Store
	translator *chsql.Translator
	// mark starts the name of each of our relations. It is random, so that no user's text has it.
	mark    string
	rejects engine.Source

	mu      sync.Mutex
	ledgers map[string]*ledger
	// relations has every table that was opened, by its name in SQL.
	relations map[string]*Table
}

// Open makes no connection yet. From now on the local store's engine can read the tables' relations.
func Open(ctx context.Context, c config.ClickHouse, local *duckdb.Store) (*Store, error) {
	client, err := dial(c)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, local: local, mark: "#" + rand.Text(), ledgers: map[string]*ledger{}, relations: map[string]*Table{}}
	if s.translator, err = chsql.Open(ctx, local.Engine()); err != nil {
		return nil, errors.Join(err, client.conn.Close())
	}
	local.Engine().SetRemote(s)
	return s, nil
}

// Close ends the connections.
func (s *Store) Close() {
	s.rejects.Release()
	s.translator.Close()
	_ = s.conn.Close() // nothing waits to be written
}

// Takes implements engine.Remote.
func (s *Store) Takes(sql string) bool { return strings.Contains(sql, s.mark) }

// Read implements engine.Remote.
func (s *Store) Read(ctx context.Context, sql string, next func(*row.Batch) (*row.Batch, error)) (*row.Batch, error) {
	tables := map[string]chsql.Table{}
	s.mu.Lock()
	for _, mention := range strings.Split(sql, s.mark)[1:] {
		var number, upTo basetable.Batch
		_, err := fmt.Sscanf(mention[:min(len(mention), 64)], "%d@%d", &number, &upTo)
		if t := s.relations[fmt.Sprint(s.mark, number)]; err == nil && t != nil {
			r := t.now()
			where := r.counting() + " AND " + t.upToDate(r)
			if t.def.Keyed() {
				where += " AND " + t.unreplaced(r, upTo)
			}
			tables[t.relationAt(upTo)] = chsql.Table{Schema: t.stored, From: t.path(rowsTable), Where: where}
		}
	}
	s.mu.Unlock()
	translated, schema, err := s.translator.Select(ctx, sql, tables)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, translated, schema, next)
}

func (s *Store) ledger(def config.Table) *ledger {
	name := strings.ToLower(def.Name)
	if def.ClickHouse.Source != "" {
		name += "_stratad_copy"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledgers[name] == nil {
		s.ledgers[name] = &ledger{Store: s, name: name, replicas: def.ClickHouse.Redundancy + 1, turn: make(chan struct{}, 1)}
	}
	return s.ledgers[name]
}

// opened returns the ledgers that this daemon writes.
func (s *Store) opened() []*ledger {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(s.ledgers)), func(l *ledger) bool { return l.now() == nil })
}

// Check implements basetable.Store.
func (s *Store) Check(ctx context.Context, def config.Table) ([]*basetable.Archive, error) {
	l := s.ledger(def)
	head, stored, err := l.inspect(ctx, def)
	if err != nil {
		return nil, err
	}
	embedded, err := s.local.Stored(ctx, def.Name)
	switch {
	case err != nil:
		return nil, err
	case head != nil && head.Migrating, embedded.Batch > 0 && (head == nil || head.ID != embedded.ID):
		return nil, fmt.Errorf("table %s: its rows in the data folder are not all in ClickHouse; stop the daemon and run `stratad migrate`", def.Name)
	case head == nil:
		return nil, nil
	case embedded.Batch > 0 && head.Migrated != versionOf(embedded):
		return nil, fmt.Errorf("table %s: %w", def.Name, l.forked())
	}
	if err := cmp.Or(head.checkKey(def), head.checkFormulas(def, stored)); err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	return l.archives(ctx, head)
}

// Table implements basetable.Store.
func (s *Store) Table(ctx context.Context, def config.Table) (basetable.Table, error) {
	if _, err := s.Check(ctx, def); err != nil {
		return nil, err
	}
	return s.open(ctx, def, record{Position: basetable.Position{ID: rand.Text()}})
}

// open makes what is missing of a table. A new one starts with the first record.
func (s *Store) open(ctx context.Context, def config.Table, first record) (*Table, error) {
	l := s.ledger(def)
	head, declared, err := l.inspect(ctx, def)
	if err == nil {
		err = l.renameColumns(ctx, def)
	}
	if err == nil {
		declared, err = l.create(ctx, def, head, declared)
	}
	if err == nil {
		first.Seed, first.SampleKey, first.Layout = def.Seed, def.SampleKey, layoutOf(def, s.Cluster)
		first.Formulas, first.Key = def.Formulas(), basetable.KeyOf(def)
		err = l.begin(ctx, head == nil, first)
	}
	if err == nil {
		err = l.storeRenames(ctx, def.Renames())
	}
	if err == nil {
		err = l.storeFormulas(ctx, def.Formulas())
	}
	if err == nil {
		err = l.storeKey(ctx, basetable.KeyOf(def))
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	t := &Table{ledger: l, def: def, declared: declared, stored: declared.With(hidden(def)...)}
	t.Distant = t.reader("", func() basetable.Position { return l.now().Position })
	s.mu.Lock()
	defer s.mu.Unlock()
	t.relation = fmt.Sprint(s.mark, len(s.relations))
	s.relations[t.relation] = t
	return t, nil
}

// Compact implements basetable.Store.
func (s *Store) Compact(ctx context.Context) (err error) {
	for _, l := range s.opened() {
		err = errors.Join(err, l.purge(ctx))
	}
	return err
}
