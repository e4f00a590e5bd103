package daemon

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/internal/synopsis/tune"
	"go.uber.org/zap"
)

// selfBuilt is a synopsis that the daemon has chosen. A list of them is stored as JSON.
type selfBuilt struct {
	tune.Spec
	// Saved is the time of the scans that it has spared, less its own. Used is when it last answered, or was chosen.
	Saved time.Duration `json:"saved"`
	Used  time.Time     `json:"used"`

	name string
	// chosen is zero for one from before the start. ready is when it was first seen to be so.
	chosen, ready time.Time
}

const selfBuiltKey = "self_built"

func (d *Daemon) openTuner() (err error) {
	d.tuner.events, d.tuner.opened = make(chan observed, eventBacklog), time.Now()
	d.tuner.tables, d.tuner.unfit = map[string]*tunedTable{}, map[string]time.Time{}
	d.tuner.built, err = state.Get[[]selfBuilt](d.state, selfBuiltKey)
	for i := range d.tuner.built {
		d.tuner.built[i].name = d.tuner.built[i].Name()
	}
	return err
}

func (d *Daemon) closeTuner() {
	if len(d.tuner.list()) > 0 {
		d.storeSelfBuilt()
	}
}

func (d *Daemon) storeSelfBuilt() {
	if err := state.Put(d.state, selfBuiltKey, d.tuner.list()); err != nil {
		d.log.Warn("cannot store the list of self-built synopses; after a restart they will be chosen again", zap.Error(err))
	}
}

// selfBuiltDefinitions leaves out those that do not fit the table as it now is. The tuner then forgets them.
// It takes what it can from the known ones, since each takes the engine several statements.
func (d *Daemon) selfBuiltDefinitions(table config.Table, known []synopsis.Definition) (defs []synopsis.Definition) {
	for _, b := range d.tuner.list() {
		if b.Table != table.Name || d.current.Load().Auto.MemoryLimit == 0 {
			continue
		}
		if i := slices.IndexFunc(known, func(def synopsis.Definition) bool { return def.Name() == b.name }); i >= 0 {
			defs = append(defs, known[i])
		} else if def, err := d.definitionOf(b.Spec, table); err == nil {
			defs = append(defs, def)
		}
	}
	return defs
}

func (d *Daemon) definitionOf(s tune.Spec, table config.Table) (synopsis.Definition, error) {
	ctx, c := context.Background(), d.current.Load()
	if d.wasCreated(s.Name()) {
		return nil, fmt.Errorf("SQL has made a sample %s", s.Name())
	}
	if s.Rollup {
		r, err := c.DefineRollup(ctx, d.compute, s.Name(), s.Table, s.Options())
		r.SelfBuilt = true
		return &rollup.Definition{
			Config: r, Table: table, Engine: d.compute, Base: d.store.Engine(),
			FewGroups: s.FewGroups, Room: d.roomToBuild,
		}, err
	}
	drawn, _, err := c.DefineSample(ctx, d.compute, s.Name(), s.Table, s.Options())
	drawn.SelfBuilt = true
	return &sample.Definition{Config: drawn, Schema: table.Schema(), Engine: d.compute}, err
}

// roomToBuild returns what the self-built synopses that are ready leave of their memory, shared among the tables that build.
func (d *Daemon) roomToBuild() int64 {
	room, building := d.current.Load().Auto.MemoryLimit, int64(0)
	for _, t := range d.allTables() {
		unready := int64(0)
		for _, m := range t.Keeper.Snapshot().Members {
			if size, _ := measured(tune.Spec{}, m); m.Definition.SelfBuilt() {
				room -= size.Bytes
			}
			if m.Definition.SelfBuilt() && m.View == nil {
				unready = 1
			}
		}
		building += unready
	}
	return room / max(building, 1)
}

// blockOf returns a block that needs all that a synopsis keeps.
func blockOf(def synopsis.Definition) *plan.Block {
	b := &plan.Block{}
	switch def := def.(type) {
	case *sample.Definition:
		for i := range def.Config.QCS.Len() {
			b.Groups = append(b.Groups, def.Config.QCS.Expr(i).Expr)
		}
	case *rollup.Definition:
		c := def.Config
		for i := range c.GroupBy.Len() {
			b.Groups = append(b.Groups, c.GroupBy.Expr(i).Expr)
		}
		for _, f := range c.Totals {
			value := ast.Col(f.Name)
			if set, computed := c.Computed[f.Name]; computed {
				value = set.Expr(0).Expr
			}
			b.Aggregates = append(b.Aggregates, ast.Fn("count", value))
		}
		for _, f := range c.Distinct {
			b.Aggregates = append(b.Aggregates, ast.Fn("approx_count_distinct", ast.Col(f.Name)))
		}
		for _, f := range c.Quantiles {
			b.Aggregates = append(b.Aggregates, ast.Fn("median", ast.Col(f.Name)))
		}
	}
	return b
}

// measured returns a self-built synopsis's size. It reports false if the synopsis is of no use.
func measured(spec tune.Spec, m synopsis.Member) (tune.Built, bool) {
	b := tune.Built{Spec: spec}
	switch v := m.View.(type) {
	case *sample.View:
		b.Bytes, b.Groups = v.Bytes(), int64(v.StrataCount())
		return b, v.OverflowRows() == 0
	case *rollup.View:
		b.Bytes, b.Groups, b.Mergeable = max(v.Bytes, 1), int64(v.Groups-v.Empty), v.Mergeable()
		return b, v.Unusable() == ""
	}
	return b, !m.Failed()
}

// keepSelfBuilt makes the given specs the self-built synopses.
func (d *Daemon) keepSelfBuilt(ctx context.Context, specs []tune.Spec) error {
	before := d.tuner.list()
	var next []selfBuilt
	changed := len(specs) != len(before)
	for _, s := range specs {
		if i := slices.IndexFunc(before, func(b selfBuilt) bool { return b.name == s.Name() }); i >= 0 {
			next = append(next, before[i])
			continue
		}
		d.log.Info("building a synopsis for the queries that scan", zap.String("name", s.Name()))
		next, changed = append(next, selfBuilt{Spec: s, Used: time.Now(), name: s.Name(), chosen: time.Now()}), true
	}
	if !changed {
		return nil
	}
	// Those that were waiting keep their turn.
	slices.SortStableFunc(next, func(a, b selfBuilt) int { return a.chosen.Compare(b.chosen) })
	return d.exclusively(ctx, func() error {
		d.tuner.update(func(built *[]selfBuilt) { *built = next })
		d.storeSelfBuilt()
		// The catalog does not list them, so queries that are bound stay so.
		for _, t := range d.allTables() {
			var declared, known []synopsis.Definition
			for _, m := range t.Keeper.Snapshot().Members {
				if m.Definition.SelfBuilt() {
					known = append(known, m.Definition)
				} else {
					declared = append(declared, m.Definition)
				}
			}
			t.Keeper.Define(append(declared, d.selfBuiltDefinitions(t.Config, known)...))
		}
		return nil
	})
}
