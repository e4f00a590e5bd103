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
	"errors"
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
	// Grouping, if it is set, reads the base table, and groups its rows for a build.
	Grouping *engine.DB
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

var errOverLimit = errors.New("the rollup is over its limit")

// Build starts from the outlived groups, and folds in the base table's rows.
func (d *Definition) Build(ctx context.Context, base basetable.Reader, at basetable.Position) (synopsis.Live, error) {
	return d.build(ctx, base, at.Batch, d.Config.MemoryLimit)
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

func (l *live) scan(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	if err := l.takeAll(ctx, base, upTo); !errors.Is(err, errOverLimit) {
		return err
	}
	return nil
}

func (l *live) takeAll(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	if distant, ok := base.(basetable.Distant); ok && upTo > 0 && !l.Over {
		// If it cannot evaluate the expressions it refuses the first statement, and only its rows will do.
		err := l.takeGroups(ctx, distant, upTo)
		if refused, ok := errors.AsType[*engine.Error](err); !ok || refused.Class() != "Not implemented" {
			return err
		}
	}
	// The engine is many times faster than a fold, unless a sketch needs each distinct value back.
	if _, distant := base.(basetable.Distant); !distant && l.def.Grouping != nil && len(l.sketches) == 0 && l.index.count == 0 && upTo > 0 {
		err := l.takeGroups(ctx, streamed{base, l.def.Grouping}, upTo)
		if !errors.As(err, new(*engine.Error)) {
			return err
		}
		*l = *l.def.newLive(l.limit) // a fold counts the rows on which an expression fails
	}
	return base.Scan(ctx, 0, upTo, func(b *row.Batch) error {
		if err := l.Fold(ctx, b); err != nil || !l.Over {
			return err
		}
		return errOverLimit
	})
}
