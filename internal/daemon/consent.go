package daemon

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"go.uber.org/zap"
)

// retentionChange is a table's configured retention, beside the one that is in force.
//
// A slip in the file must not empty a table. So a change that would expire most of what the old rule keeps
// waits for consent, and nothing of the table expires meanwhile. A rule that is in force never waits,
// however much it expires: a short one may rightly take most rows at every run.
type retentionChange struct {
	table    *table
	rollups  []*rollup.Definition
	old, new basetable.Retention
}

func (d *Daemon) retentionChange(ctx context.Context, t *table) (retentionChange, error) {
	def, clock := t.Config, strings.ToLower(t.Config.TimeColumn)
	c := retentionChange{table: t, new: basetable.Retention{
		Clock: strings.TrimSpace(clock + " " + def.Formulas()[clock]), Rows: def.Retention, Rollups: map[string]time.Duration{},
	}}
	for _, synopsis := range d.rollupDefinitions(def) {
		if r, ok := synopsis.(*rollup.Definition); ok {
			c.rollups = append(c.rollups, r)
			c.new.Rollups[strings.ToLower(r.Name())] = cmp.Or(r.Config.Retention, def.Retention, config.Forever)
		}
	}
	var err error
	c.old, err = t.ingester.Base.Retention(ctx)
	return c, err
}

// accept puts the new rule in force.
func (c retentionChange) accept(ctx context.Context) error {
	if reflect.DeepEqual(c.old, c.new) {
		return nil
	}
	return c.table.ingester.Base.SetRetention(ctx, c.new)
}

// oldRows returns how long rows were kept, or 0 for no limit. A rule that went by another clock says nothing of this one.
func (c retentionChange) oldRows() time.Duration {
	if c.old.Clock != c.new.Clock {
		return 0
	}
	return c.old.Rows
}

func (c retentionChange) shortensRows() bool {
	return cmp.Or(c.new.Rows, config.Forever) < cmp.Or(c.oldRows(), config.Forever)
}

// buckets returns how long a rollup's were kept, and are to be.
func (c retentionChange) buckets(r *rollup.Definition) (before, after time.Duration) {
	name := strings.ToLower(r.Name())
	return cmp.Or(c.old.Rollups[name], config.Forever), c.new.Rollups[name]
}

func (c retentionChange) shortensBuckets(r *rollup.Definition) bool {
	before, after := c.buckets(r)
	return after < before
}

// objection says why the change needs consent, or is empty.
func (c retentionChange) objection(ctx context.Context, now time.Time) (string, error) {
	describe := func(before, after int64, what string) string {
		return fmt.Sprintf("the new retention would expire %s of %s %s, so nothing expires for now; "+
			"mend the configuration, or consent with `stratad expire %s --accept-loss`",
			humanize.Comma(before-after), humanize.Comma(before), what, c.table.Config.Name)
	}
	if c.shortensRows() {
		before, after, err := beforeAndAfter(c.oldRows(), c.new.Rows, func(retention time.Duration) (int64, error) {
			return c.table.rowsKept(ctx, retention, now)
		})
		if err != nil || 2*after < before {
			return describe(before, after, "rows"), err
		}
	}
	for _, r := range c.rollups {
		if !c.shortensBuckets(r) {
			continue
		}
		was, is := c.buckets(r)
		before, after, err := beforeAndAfter(was, is, func(retention time.Duration) (int64, error) {
			return r.OutlivedKept(ctx, c.table.ingester.Base, retention, now)
		})
		if err != nil || 2*after < before {
			return describe(before, after, "buckets of rollup "+r.Name()+" that have outlived their rows"), err
		}
	}
	return "", nil
}

func beforeAndAfter(was, is time.Duration, kept func(time.Duration) (int64, error)) (before, after int64, err error) {
	if before, err = kept(was); err == nil {
		after, err = kept(is)
	}
	return before, after, err
}

// rowsKept counts the rows that a retention would leave.
func (t *table) rowsKept(ctx context.Context, retention time.Duration, now time.Time) (int64, error) {
	def, at := t.Config, t.Keeper.Snapshot().Position
	def.Retention = retention
	doomed, err := t.ingester.Base.Doomed(ctx, basetable.Deletion{From: at, Where: expired(def, now).Where})
	return at.Rows - doomed.Rows, err
}

// reviewRetention follows a start or a reload, so that the operator hears of an objection before the job meets it.
func (d *Daemon) reviewRetention(ctx context.Context) {
	for _, t := range d.allTables() {
		if t.ingester == nil {
			continue
		}
		objection, err := d.review(ctx, t)
		if err != nil {
			t.log.Warn("cannot review the retention; its job will", zap.Error(err))
			continue
		}
		if objection != "" {
			t.log.Warn(objection)
		}
		t.objection.Store(&objection)
	}
}

// review accepts at once a change that can lose nothing. The job judges any other by the rows that it finds.
func (d *Daemon) review(ctx context.Context, t *table) (objection string, err error) {
	c, err := d.retentionChange(ctx, t)
	if err != nil {
		return "", err
	}
	archives, err := t.ingester.Base.Archives(ctx)
	if err != nil {
		return "", err
	}
	rowsAtRisk := c.shortensRows() && t.Keeper.Snapshot().Batch > 0
	bucketsAtRisk := len(archives) > 0 && slices.ContainsFunc(c.rollups, c.shortensBuckets)
	if rowsAtRisk || bucketsAtRisk {
		return c.objection(ctx, time.Now())
	}
	return "", c.accept(ctx)
}
