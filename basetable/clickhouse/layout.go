package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// A base table is four of ClickHouse's, whose names end in these.
const (
	rowsTable     = ""
	ledgerTable   = "_stratad_ledger"
	rejectsTable  = "_stratad_rejects"
	archivesTable = "_stratad_archives"
	// A table with a key has two more.
	leaversTable    = "_stratad_leavers"
	tombstonesTable = "_stratad_tombstones"
	// shardSuffix ends the name of what a Distributed table reads on each shard.
	shardSuffix = "_stratad_shard"
)

const epochColumn = "_stratad_epoch"

// hidden returns the columns that follow the declared ones.
func hidden(def config.Table) row.Schema {
	columns := row.Schema{}.Ingested().With(number(row.BatchColumn))
	if def.SampleKey != "" {
		columns = columns.With(row.Field{Name: row.SampleKeyColumn, Type: row.Uint64.Type()})
	}
	return columns.With(number(epochColumn))
}

func (l *ledger) path(suffix string) string {
	return chsql.Ident(l.Database) + "." + chsql.Ident(l.name+suffix)
}

// physical returns what CREATE or ALTER names for the table that holds the rows.
func (l *ledger) physical(suffix string) string {
	if l.Cluster == "" {
		return l.path(suffix)
	}
	return l.path(suffix+shardSuffix) + l.onCluster()
}

func (l *ledger) onCluster() string {
	if l.Cluster == "" {
		return ""
	}
	return " ON CLUSTER " + chsql.Ident(l.Cluster)
}

// layoutOf covers what cannot change once the tables are made.
func layoutOf(def config.Table, cluster string) string {
	return fmt.Sprintf("cluster %q, partition_by %q and redundancy %d", cluster, def.ClickHouse.PartitionBy, def.ClickHouse.Redundancy)
}

// inspect changes nothing. It returns the latest record and the declared columns as they are stored, or nil for what is missing.
func (l *ledger) inspect(ctx context.Context, def config.Table) (head *record, declared row.Schema, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("table %s: %w", def.Name, err)
		}
	}()
	if err := l.checkVersion(ctx); err != nil {
		return nil, nil, err
	}
	ctx, cancel := l.briefly(ctx)
	defer cancel()
	names, types, hasLedger, err := l.storedColumns(ctx)
	if err != nil {
		return nil, nil, err
	}
	if hasLedger {
		if head, err = l.head(ctx); err != nil {
			return nil, nil, err
		}
	}
	pending := def.Renames().Pending(names)
	if err := l.checkRenames(def, head, pending); err != nil {
		return nil, nil, err
	}
	for i, name := range names {
		names[i] = pending.Name(name)
	}
	if head != nil {
		head = new(head.renamed(def.Renames()))
	}
	switch layout := layoutOf(def, l.Cluster); {
	case head == nil && names == nil:
		return nil, nil, nil
	case head == nil:
	case names == nil:
		return nil, nil, fmt.Errorf("%s is gone from ClickHouse; restore it, or drop %s to start again", l.path(rowsTable), l.path(ledgerTable))
	case head.Seed != def.Seed || head.SampleKey != def.SampleKey:
		return nil, nil, fmt.Errorf("its rows are stored by seed %d and sample_key %q; set those again, or give the table a new name", head.Seed, head.SampleKey)
	case head.Layout != layout:
		return nil, nil, fmt.Errorf("it was made with %s, not %s; set those again, or give the table a new name", head.Layout, layout)
	}
	if declared, err = l.match(def, names, types); err != nil || head != nil {
		return head, declared, err
	}
	rows, err := l.count(ctx, l.path(rowsTable))
	if rows > 0 {
		err = fmt.Errorf("%s has rows but no ledger; restore %s with it, or give the table a new name", l.path(rowsTable), l.path(ledgerTable))
	}
	return nil, declared, err
}

// storedColumns returns those of the table of rows.
func (l *ledger) storedColumns(ctx context.Context) (names, types []string, hasLedger bool, err error) {
	columns, err := l.query(ctx, row.Schema{text("`table`"), text("name"), text("type")},
		fmt.Sprintf("system.columns WHERE database = %s AND `table` IN (%s, %s)", chsql.Text(l.Database), chsql.Text(l.name), chsql.Text(l.name+ledgerTable)))
	if err != nil {
		return nil, nil, false, err
	}
	for i := range columns.Len() {
		if columns.Columns[0].Text(i) == l.name {
			names, types = append(names, columns.Columns[1].Text(i)), append(types, columns.Columns[2].Text(i))
		} else {
			hasLedger = true
		}
	}
	return names, types, hasLedger, nil
}

func (l *ledger) match(def config.Table, names, types []string) (declared row.Schema, err error) {
	ours, schema := hidden(def), def.Schema()
	first := len(names) - len(ours)
	if first < 1 || !slices.Equal(names[first:], ours.Names()) {
		return nil, fmt.Errorf("%s exists, and its columns do not end in %s; give the table a new name, or use clickhouse_table to sample one that others write",
			l.path(rowsTable), chsql.Columns(ours, 0))
	}
	for k, name := range names[:first] {
		switch i := schema.Index(name); {
		case i < 0:
			return nil, fmt.Errorf("column %s is stored but not in the configuration; "+
				"put it back, name it in another column's renamed_from, or give the table a new name", name)
		case types[k] != chsql.Nullable(schema[i].Type) && types[k] != "LowCardinality("+chsql.Nullable(schema[i].Type)+")":
			return nil, fmt.Errorf("column %s is stored as %s, not %s; put its type back, and add a column of the new type", name, types[k], chsql.Nullable(schema[i].Type))
		default:
			declared = append(declared, row.Field{Name: name, Type: schema[i].Type})
		}
	}
	return declared, nil
}

// create makes the tables of one that is new, adds any new columns, and returns the declared ones in their stored order.
func (l *ledger) create(ctx context.Context, def config.Table, head *record, declared row.Schema) (row.Schema, error) {
	if declared == nil {
		declared = def.Schema()
	}
	var statements []string
	if head == nil {
		if err := l.checkCluster(ctx); err != nil {
			return nil, err
		}
		statements = slices.Concat([]string{"CREATE DATABASE IF NOT EXISTS " + chsql.Ident(l.Database) + l.onCluster()},
			l.define(rowsTable, chsql.Columns(declared.With(hidden(def)...), len(declared)), "MergeTree", "", rowKeys(def), shardingKey(def)),
			l.define(rejectsTable, chsql.Columns(rejectColumns, 0), "MergeTree", "", "ORDER BY number", firstShard),
			l.define(archivesTable, chsql.Columns(archiveColumns, 0), "MergeTree", "", "ORDER BY generation", firstShard),
			// Merges keep each epoch's last record.
			l.define(ledgerTable, chsql.Columns(ledgerColumns, 0), "ReplacingMergeTree", "number", "ORDER BY epoch", firstShard))
	}
	if def.Keyed() && (head == nil || len(head.Key) == 0) {
		leavers := l.define(leaversTable, chsql.Columns(leaverColumns, 0), "MergeTree", "", "ORDER BY _batch", firstShard)
		tombstones := l.define(tombstonesTable, chsql.Columns(basetable.TombstoneSchema, 0),
			"MergeTree", "", "ORDER BY _kafka_time", firstShard)
		statements = slices.Concat(statements, leavers, tombstones)
	}
	if head != nil && head.Format == 1 {
		statements = append(statements, l.addColumn(rejectsTable, "key String", "message")...)
		statements = append(statements, l.addColumn(rejectsTable, "headers String", "key")...)
	}
	for _, f := range def.Schema() {
		if declared.Index(f.Name) >= 0 {
			continue
		}
		last := declared[len(declared)-1].Name
		statements = append(statements, l.addColumn(rowsTable, chsql.Columns(row.Schema{f}, 1), last)...)
		declared = declared.With(f)
	}
	for _, sql := range statements {
		if err := l.exec(ctx, l.replicas, sql); err != nil {
			return nil, err
		}
	}
	return declared, nil
}

func (l *ledger) addColumn(suffix, column, after string) []string {
	add := " ADD COLUMN IF NOT EXISTS " + column + " AFTER " + chsql.Ident(after)
	statements := []string{"ALTER TABLE " + l.physical(suffix) + add}
	if l.Cluster != "" {
		statements = append(statements, "ALTER TABLE "+l.path(suffix)+l.onCluster()+add)
	}
	return statements
}

// checkCluster refuses a cluster in which a query could reach a replica that no write has waited for.
func (l *ledger) checkCluster(ctx context.Context) error {
	if l.Cluster == "" {
		return nil
	}
	shards, err := l.query(ctx, row.Schema{number("shard_num"), number("count()")}, "system.clusters WHERE cluster = "+chsql.Text(l.Cluster)+" GROUP BY shard_num")
	if err != nil {
		return err
	}
	if shards.Len() == 0 {
		return fmt.Errorf("ClickHouse has no cluster %q; system.clusters lists those that it has", l.Cluster)
	}
	for i := range shards.Len() {
		if replicas := shards.Columns[1].Int64(i); replicas != int64(l.replicas) {
			return fmt.Errorf("shard %s of cluster %s has %d replicas; set redundancy to %d", shards.Columns[0].Text(i), l.Cluster, replicas, replicas-1)
		}
	}
	return nil
}

const firstShard = "toUInt8(0)"

func (l *ledger) define(suffix, columns, engine, version, keys, sharding string) []string {
	var arguments []string
	if l.replicas > 1 {
		engine, arguments = "Replicated"+engine, []string{chsql.Text("/clickhouse/tables/{shard}/" + l.Database + "/" + l.name + suffix), "'{replica}'"}
	}
	if version != "" {
		arguments = append(arguments, version)
	}
	// Without the fsyncs a power cut could keep a record and lose its rows.
	statements := []string{fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s(%s) %s SETTINGS allow_nullable_key = 1, fsync_after_insert = 1, fsync_part_directory = 1",
		l.physical(suffix), columns, engine, strings.Join(arguments, ", "), keys)}
	if l.Cluster != "" {
		statements = append(statements, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s (%s) ENGINE = Distributed(%s, %s, %s, %s)", l.path(suffix), l.onCluster(),
			columns, chsql.Text(l.Cluster), chsql.Text(l.Database), chsql.Text(l.name+suffix+shardSuffix), sharding))
	}
	return statements
}

// rowKeys lets a range of time or of the sample key read little. With _batch in the
// partition key each part knows its batches, so catching up reads only the new parts.
func rowKeys(def config.Table) string {
	key, batches := row.PriorityColumn, "intDiv("+row.BatchColumn+", 1000000)"
	if def.SampleKey != "" {
		key = row.SampleKeyColumn
	}
	if def.TimeColumn == "" {
		return fmt.Sprintf("PARTITION BY %s ORDER BY %s SAMPLE BY %[2]s", batches, key)
	}
	return fmt.Sprintf("PARTITION BY (toYYYYMM(%[1]s), %[2]s) ORDER BY (toDate32(%[1]s), %[3]s) SAMPLE BY %[3]s", chsql.Ident(def.TimeColumn), batches, key)
}

func shardingKey(def config.Table) string {
	if def.ClickHouse.PartitionBy == nil {
		return row.PriorityColumn
	}
	parts := make([]string, len(def.ClickHouse.PartitionBy))
	for i, name := range def.ClickHouse.PartitionBy {
		parts[i] = "ifNull(toString(" + chsql.Ident(name) + "), '')"
	}
	return "sipHash64(" + strings.Join(parts, ", ") + ")"
}
