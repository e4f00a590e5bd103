package daemon

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
)

func sourcesOf(def config.Table) basetable.Sources {
	s := basetable.Sources{
		Topic: def.Topic, RowsPath: rowsPathOf(def.Messages), Columns: map[string]basetable.Source{},
	}
	for _, c := range def.Columns {
		if c.Expr != "" {
			continue
		}
		path := strings.Join(c.Path, ".")
		place := slices.IndexFunc(def.Messages.CSV.Fields, func(field string) bool { return strings.EqualFold(field, path) })
		if c.From != config.FromRow {
			path += " from the " + string(c.From)
		}
		s.Columns[strings.ToLower(c.Name)] = basetable.Source{
			Path: strings.ToLower(path), Place: place + 1, Unit: c.Unit, Layout: c.Strptime,
		}
	}
	return s
}

// envelopeRows stands for where Debezium's envelope has the row, with a schema or without.
const envelopeRows = "[payload.]after"

func rowsPathOf(m config.Messages) string {
	if m.Debezium {
		return envelopeRows
	}
	return strings.Join(m.RowsPath, ".")
}

func sameRows(a, b string) bool {
	isAfter := func(path string) bool { return strings.TrimPrefix(strings.ToLower(path), "payload.") == "after" }
	return strings.EqualFold(a, b) || (a == envelopeRows && isAfter(b)) || (b == envelopeRows && isAfter(a))
}

// reviewSources pauses a table that is to take its values from elsewhere than its stored rows did.
//
// That is right if the producer has renamed a field, and mixes two meanings if not. Only the operator can tell,
// and consents by resuming. Until then the old sources stay stored, so a restart pauses the table again.
func (d *Daemon) reviewSources(ctx context.Context, t *table) error {
	old, err := t.ingester.Base.Sources(ctx)
	if err != nil {
		return err
	}
	change, err := d.changedSource(ctx, t, old)
	if err != nil {
		return err
	}
	if change == "" {
		return t.acceptSources(ctx)
	}
	doubt := fmt.Sprintf("%s, so new rows might not mean what the stored ones do; put it back, or consent with `stratad resume %s`",
		change, t.Config.Name)
	t.log.Warn(doubt)
	t.doubt.Store(&doubt)
	t.ingester.Pause()
	return nil
}

// changedSource describes the first change that bears on stored values, or returns "".
func (d *Daemon) changedSource(ctx context.Context, t *table, old basetable.Sources) (string, error) {
	now, at := sourcesOf(t.Config), t.Keeper.Snapshot().Position
	switch {
	case old.Topic == "" || at.Rows == 0:
		return "", nil
	case old.Topic != now.Topic:
		return fmt.Sprintf("its topic was %s", old.Topic), nil
	case !sameRows(old.RowsPath, now.RowsPath):
		return fmt.Sprintf("its rows_path was %q", old.RowsPath), nil
	}
	for _, c := range t.Config.Columns {
		was, known := old.Columns[strings.ToLower(c.Name)]
		change := was.ChangeTo(now.Columns[strings.ToLower(c.Name)])
		if !known || c.Expr != "" || change == "" {
			continue
		}
		used, err := d.store.Engine().Query(ctx, fmt.Sprintf("SELECT count(%s) AS n FROM %s",
			ast.Ident(c.Name), t.Base.Relation(at.Batch, nil)))
		if err != nil || used.Column("n").Int64(0) > 0 {
			return fmt.Sprintf("column %s %s", c.Name, change), err
		}
	}
	return "", nil
}

// acceptSources stores the configured sources as those of the table's rows.
func (t *table) acceptSources(ctx context.Context) error {
	old, err := t.ingester.Base.Sources(ctx)
	now := sourcesOf(t.Config)
	if err == nil && (old.Topic != now.Topic || old.RowsPath != now.RowsPath || !maps.Equal(old.Columns, now.Columns)) {
		err = t.ingester.Base.SetSources(ctx, now)
	}
	if err == nil {
		t.doubt.Store(nil)
	}
	return err
}
