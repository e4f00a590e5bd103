// Package rollup is the synopsis that holds pre-aggregated groups, and answers the aggregations that they cover.
//
// Each group expression is a dimension with a dictionary of its values, and a group is one code of each.
// The engine evaluates a query's expressions on the dictionaries, which are short; the groups are then
// filtered and merged here, by code.
//
// Groups that have outlived their rows come first, and are kept apart from those of rows
// in the base table, even where the key is the same. The table's name sees only the latter.
package rollup

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

// Definition is a rollup as configured.
type Definition struct {
	Config config.Rollup
	Table  config.Table
	// Engine evaluates its expressions.
	Engine *engine.DB
	// Base reads the base table.
	Base *engine.DB
	// FewGroups is true where its groups, and their values in the sketched columns, are so few that the engine
	// groups the rows sooner than a fold would.
	FewGroups bool
	// Room, if it is set, returns the memory that a build may take, where that is less than the limit.
	Room func() int64
}

// Name returns the rollup's name.
func (d *Definition) Name() string { return d.Config.Name }

// SelfBuilt implements synopsis.Definition.
func (d *Definition) SelfBuilt() bool { return d.Config.SelfBuilt }

// meaning covers what a group holds. Groups with another meaning cannot be merged with ours.
func (d *Definition) meaning() string {
	c, precision := d.Config, 0
	if c.Distinct != nil {
		precision = c.Precision
	}
	totals := c.Totals.Names()
	for i, name := range totals {
		if set, computed := c.Computed[name]; computed {
			totals[i] = set.String()
		}
	}
	return fmt.Sprintf("where=%s group_by=%s totals=%q distinct=%q precision=%d quantiles=%q",
		c.Where, c.GroupBy, totals, c.Distinct.Names(), precision, c.Quantiles.Names())
}

// Fingerprint implements synopsis.Definition.
func (d *Definition) Fingerprint() string {
	return fmt.Sprintf("rollup %s memory=%d retention=%s stored=%v columns=%v",
		d.meaning(), d.Config.MemoryLimit, d.Config.Retention, d.StoredSchema(), d.Table.Schema())
}

// StoredSchema implements synopsis.Definition.
func (d *Definition) StoredSchema() row.Schema { return d.Config.StoredSchema() }

// sketched returns the columns that have sketches: the distinct ones, and then those with quantiles.
func (d *Definition) sketched() row.Schema {
	return slices.Concat(d.Config.Distinct, d.Config.Quantiles)
}

// withBuilder lends a builder for sketch k of each group.
func (d *Definition) withBuilder(k int, use func(sketch.Builder)) {
	if k < len(d.Config.Distinct) {
		use(sketch.NewHLL(d.Config.Precision))
		return
	}
	q := sketch.NewQuantiles()
	defer q.Release()
	use(q)
}

// Build starts from the outlived groups, and folds in the base table's rows.
func (d *Definition) Build(ctx context.Context, base basetable.Reader, at basetable.Position) (synopsis.Live, error) {
	l, err := d.build(ctx, base, at.Batch, d.buildLimit())
	if err != nil {
		return nil, err
	}
	l.limit = d.Config.MemoryLimit
	return l, nil
}

func (d *Definition) buildLimit() int64 {
	if d.Room == nil {
		return d.Config.MemoryLimit
	}
	return min(d.Config.MemoryLimit, d.Room())
}

func (d *Definition) build(ctx context.Context, base basetable.Reader, upTo basetable.Batch, limit int64) (*live, error) {
	archive, err := basetable.ArchiveOf(ctx, base, d.Name())
	if err != nil {
		return nil, err
	}
	l := d.newLive(limit)
	if err := l.unpack(archive, true); err != nil {
		return nil, err
	}
	return l, l.scan(ctx, base, upTo)
}
