package daemon

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

// maxCreated bounds the samples that SQL can make: each costs ingest some time.
const maxCreated = 100

// loadCreated reads the statements that made samples. They are checked anew against each configuration,
// and one that does not fit it is set aside: the YAML wins a name, and a start never fails on what SQL did.
func (d *Daemon) loadCreated(ctx context.Context) error {
	texts, err := d.store.SampleStatements(ctx)
	if err != nil {
		return err
	}
	created := make([]*ddl.Create, len(texts))
	for i, text := range texts {
		if created[i], err = parseCreated(text); err != nil {
			return err
		}
	}
	d.created.Store(&created)
	return nil
}

func parseCreated(text string) (created *ddl.Create, err error) {
	statement, err := parse.Scan(text)
	if err == nil {
		created, err = ddl.ParseCreate(statement)
	}
	if err != nil {
		return nil, fmt.Errorf("read the stored statement %q: %w; run the stratad that stored it", text, err)
	}
	return created, nil
}

func (d *Daemon) compile(ctx context.Context, c *ddl.Create) (config.Sample, []string, error) {
	return d.current.Load().DefineSample(ctx, d.compute, c.Name, c.Table, c.Options)
}

// samplesOf returns a table's samples: those of the configuration, and then those that SQL made.
func (d *Daemon) samplesOf(table string) []config.Sample {
	samples := slices.DeleteFunc(slices.Clone(d.current.Load().Samples), func(s config.Sample) bool { return s.Table != table })
	for _, c := range *d.created.Load() {
		if !strings.EqualFold(c.Table, table) {
			continue
		}
		if s, _, err := d.compile(context.Background(), c); err == nil {
			samples = append(samples, s)
		}
	}
	return samples
}

// logCreated says which statements are set aside, and what check would say of the others.
func (d *Daemon) logCreated(ctx context.Context) {
	for _, c := range *d.created.Load() {
		_, warnings, err := d.compile(ctx, c)
		if err != nil {
			d.log.Warn("a sample that SQL made does not fit the configuration, and is set aside; DROP SAMPLE TABLE forgets it", zap.String("name", c.Name), zap.Error(err))
		}
		for _, warning := range warnings {
			d.log.Warn(warning, zap.String("name", c.Name))
		}
	}
}

func (d *Daemon) wasCreated(name string) bool {
	return slices.ContainsFunc(*d.created.Load(), func(c *ddl.Create) bool { return strings.EqualFold(c.Name, name) })
}

// createdWarnings tells of a statement that a sample of the configuration has taken the name from.
func (d *Daemon) createdWarnings(name string) []string {
	if place := d.current.Load().Place(name); place != "" && d.wasCreated(name) {
		return []string{"the configuration's definition overrides one that SQL made; DROP SAMPLE TABLE " + name + " forgets that one"}
	}
	return nil
}

// CreateSample stores a sample's definition, and waits until it is built. The build goes on if ctx ends first.
func (d *Daemon) CreateSample(ctx context.Context, c *ddl.Create) error {
	err := d.exclusively(ctx, func() error {
		entry := d.catalog.Listing().Find([]string{c.Name})
		switch {
		case c.IfNotExists && entry != nil && entry.Synopsis:
			return nil
		case d.wasCreated(c.Name):
			return answer.Duplicate.Fail("SQL has already made a sample %s; DROP SAMPLE TABLE it first, or choose another name", c.Name)
		case entry != nil:
			return answer.Duplicate.Fail("the configuration already defines %s; choose another name", entry.Name)
		case len(*d.created.Load()) >= maxCreated:
			return answer.TooLarge.Fail("SQL has made %d samples, which is the limit; drop one, or define this one in the configuration", maxCreated)
		}
		if _, _, err := d.compile(ctx, c); err != nil {
			return answer.InvalidQuery.Fail("%v", err)
		}
		return d.changeCreated(ctx, append(slices.Clone(*d.created.Load()), c), func(ctx context.Context) error { return d.store.AddSample(ctx, c.Name, c.SQL) })
	})
	entry := d.catalog.Listing().Find([]string{c.Name})
	if err != nil || entry == nil {
		return err
	}
	snapshot, _ := entry.Table.Keeper.Await(ctx, func(s *synopsis.Snapshot) bool {
		m, listed := s.Member(c.Name)
		return !listed || m.View != nil || m.Failed()
	})
	if m, _ := snapshot.Member(c.Name); m.View == nil && m.Failed() {
		return answer.CannotAnswer.Fail("%s is defined, but %s", c.Name, m.Reason)
	}
	return nil
}

// DropSample forgets a sample that SQL made.
func (d *Daemon) DropSample(ctx context.Context, drop *ddl.Drop) error {
	return d.exclusively(ctx, func() error {
		switch place := d.current.Load().Place(drop.Name); {
		case d.wasCreated(drop.Name):
			left := slices.DeleteFunc(slices.Clone(*d.created.Load()), func(c *ddl.Create) bool { return strings.EqualFold(c.Name, drop.Name) })
			return d.changeCreated(ctx, left, func(ctx context.Context) error { return d.store.DropSample(ctx, drop.Name) })
		case place != "":
			return answer.NotAllowed.Fail("%s is defined at %s, not by SQL; remove it there, and reload with SIGHUP", drop.Name, place)
		case drop.IfExists:
			return nil
		}
		var names []string
		for _, c := range *d.created.Load() {
			names = append(names, c.Name)
		}
		return answer.UnknownTable.Fail("SQL has made no sample %q; %s", drop.Name, ast.Suggest(drop.Name, names))
	})
}

// changeCreated changes the stored statements and then the samples. A client that leaves cannot part the two.
func (d *Daemon) changeCreated(ctx context.Context, next []*ddl.Create, store func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	if err := d.shareCreated(ctx, next); err != nil {
		return err
	}
	if err := store(ctx); err != nil {
		return err
	}
	if err := d.loadCreated(ctx); err != nil {
		return err
	}
	return d.define(ctx)
}
