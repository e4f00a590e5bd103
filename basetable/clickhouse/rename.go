package clickhouse

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/config"
)

// A rename is several statements and then a record, with no transaction around them. So each step can be made twice,
// and inspect shows a table as it will be after all of them, however many a crash has let through.

// archiveRenames are those made since some archives were stored. They apply to those alone.
type archiveRenames struct {
	Archives [2]int64
	Renames  config.Renames
}

// renamed returns the record in the new names.
func (r record) renamed(renames config.Renames) record {
	if renames == nil {
		return r
	}
	r.SampleKey, r.Key, r.Formulas = renames.SQL(r.SampleKey), r.Key.Renamed(renames), basetable.RenameFormulas(renames, r.Formulas)
	r.Retention, r.Sources = r.Retention.Renamed(renames), r.Sources.Renamed(renames)
	made := slices.Clone(r.renamedInArchives())
	if len(made) < len(renames) || !slices.Equal(made[len(made)-len(renames):], renames) {
		made = append(made, renames...)
	}
	r.Renamed = archiveRenames{r.Archives, made}
	return r
}

func (r record) renamedInArchives() config.Renames {
	if r.Renamed.Archives != r.Archives {
		return nil
	}
	return r.Renamed.Renames
}

// checkRenames refuses the pending renames that cannot be made, or not now.
func (l *ledger) checkRenames(def config.Table, head *record, pending config.Renames) error {
	for _, r := range pending {
		same := func(name string) bool { return strings.EqualFold(name, r.To) }
		switch {
		case same(def.TimeColumn) || slices.ContainsFunc(def.ClickHouse.PartitionBy, same):
			return fmt.Errorf("ClickHouse sorts or shards its rows by column %s, and cannot rename such a column; "+
				"put its name back", r.From)
		case l.now() != nil:
			return basetable.RenameNeedsRestart(r)
		case head != nil && len(head.Deleted) > 0:
			return fmt.Errorf("deleted rows are still to be removed, perhaps by column %s; "+
				"put its name back, run `stratad run compact`, and then rename it", r.From)
		}
	}
	return nil
}

// renameColumns alters last the table that inspect reads.
func (l *ledger) renameColumns(ctx context.Context, def config.Table) error {
	if def.Renames() == nil {
		return nil
	}
	names, _, _, err := l.storedColumns(ctx)
	if err != nil {
		return err
	}
	tables := slices.Compact([]string{l.physical(rowsTable), l.path(rowsTable) + l.onCluster()})
	for _, r := range def.Renames().Pending(names) {
		from := names[slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, r.From) })]
		for _, table := range tables {
			sql := fmt.Sprintf("ALTER TABLE %s RENAME COLUMN IF EXISTS %s TO %s", table, chsql.Ident(from), chsql.Ident(r.To))
			if err := l.exec(ctx, l.replicas, sql); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *ledger) storeRenames(ctx context.Context, renames config.Renames) error {
	if now := *l.now(); reflect.DeepEqual(now, now.renamed(renames)) {
		return nil
	}
	_, err := l.change(ctx, func(r *record) error {
		*r = r.renamed(renames)
		return nil
	})
	return err
}
