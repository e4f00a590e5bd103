package daemon

import (
	"context"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
)

// keepIngesting runs every table's ingest until ctx ends, that of tables which a reload adds too.
func (d *Daemon) keepIngesting(ctx context.Context) error {
	d.setIngesting(true)
	<-ctx.Done()
	d.setIngesting(false)
	return nil
}

func (d *Daemon) setIngesting(on bool) {
	d.lifecycle.Lock()
	defer d.lifecycle.Unlock()
	d.ingesting = on
	for _, t := range d.allTables() {
		t.setIngesting(on)
	}
}

// setIngesting starts or stops the table's ingest. The caller holds the lifecycle lock.
func (t *table) setIngesting(on bool) {
	switch {
	case on && t.stopIngest == nil && t.ingester != nil:
		t.stopIngest = background(context.Background(), t.ingester.Run)
	case !on && t.stopIngest != nil:
		t.stopIngest()
		t.stopIngest = nil
	}
}

// ingestedTable finds a table that takes its rows from Kafka.
func (d *Daemon) ingestedTable(name string) (*table, error) {
	var names []string
	for _, t := range d.allTables() {
		switch names = append(names, t.Config.Name); {
		case !strings.EqualFold(t.Config.Name, name):
		case t.ingester == nil:
			return nil, answer.BadRequest.Fail("%s is an external table, which stratad only reads; change its rows where they lie", t.Config.Name)
		default:
			return t, nil
		}
	}
	return nil, answer.NotFound.Fail("no table %q; %s", name, ast.Suggest(name, names))
}

// exclusively runs one long change at a time: a delete, a replay or a reload.
func (d *Daemon) exclusively(ctx context.Context, change func() error) error {
	select {
	case d.changing <- struct{}{}:
		defer func() { <-d.changing }()
		return change()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// changeTable runs a long change of a table's rows, which no reload replaces meanwhile.
func (d *Daemon) changeTable(ctx context.Context, name string, change func(*table) error) error {
	return d.exclusively(ctx, func() error {
		t, err := d.ingestedTable(name)
		if err != nil {
			return err
		}
		return change(t)
	})
}
