package contract

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Model knows how wrong the aggregates of one source's groups may be.
type Model interface {
	// Exact reports whether every aggregate in an expression of the groups is exact in every group.
	Exact(e *ast.Expr) bool
	// Estimates bounds an expression in each group. It reports false if that is not arithmetic that can be bounded.
	Estimates(e *ast.Expr) ([]Estimate, bool)
}

// Presence is what a source knows of a group's being there.
type Presence uint8

const (
	// Seen is a group of which the source has a row.
	Seen Presence = iota
	// Unseen is a gap: a group that may have rows that the source lacks.
	Unseen
	// Unlisted is a gap that stands for any number of groups, whose keys are not all known.
	Unlisted
)

// Standing is a group's place in the table, as far as a source knows it.
type Standing struct {
	Presence
	// Rows estimates its matching rows. For a gap it is as many as could well have gone unseen.
	Rows float64
	// Groups is how many groups an Unlisted gap may hide that are large enough to matter.
	Groups float64
}

// Partial is a block's groups, or some of them, as one or more sources give them. It does not change.
type Partial struct {
	// Groups has the block's group columns and then its aggregates. In a gap, a count or a sum is 0.
	Groups *row.Batch
	// Keys counts the group columns.
	Keys int
	// Standings is by group. It is nil where all are seen and exact.
	Standings []Standing
	// Known says, by group column, whether the Unlisted gaps have their keys in it.
	Known []bool
	// Covers has the keys that it answers for. The zero Box is all of them.
	Covers Box

	models []Model
	// origins is by group, and nil where there is no model.
	origins []origin
}

// origin is a group's model and its number there. model is -1 for an exact group.
type origin struct{ model, group int32 }

// ExactPartial returns the partial of groups that are all seen and exact.
func ExactPartial(groups *row.Batch, keys int) *Partial { return &Partial{Groups: groups, Keys: keys} }

// EstimatedPartial returns the partial of groups that have a model.
func EstimatedPartial(groups *row.Batch, keys int, standings []Standing, model Model) *Partial {
	origins := make([]origin, groups.Len())
	for i := range origins {
		origins[i].group = int32(i)
	}
	return &Partial{Groups: groups, Keys: keys, Standings: standings, models: []Model{model}, origins: origins}
}

// Len returns the number of groups, gaps included.
func (p *Partial) Len() int { return p.Groups.Len() }

// Estimated reports whether any group has a model. A model may yet find its groups exact.
func (p *Partial) Estimated() bool { return p.origins != nil }

// Standing returns one group's.
func (p *Partial) Standing(group int) Standing {
	if p.Standings == nil {
		return Standing{}
	}
	return p.Standings[group]
}

// Seen lists the groups that are no gaps.
func (p *Partial) Seen() []int32 {
	return slices.DeleteFunc(row.Sequence(p.Len()), func(g int32) bool { return p.Standing(int(g)).Presence != Seen })
}

// Exact reports whether an expression of the groups is surely exact in all of them.
func (p *Partial) Exact(e *ast.Expr) bool {
	return !slices.ContainsFunc(p.models, func(m Model) bool { return !m.Exact(e) })
}

// Estimates bounds an expression in each group. A group with no model is Exact, and has NaN for its value.
func (p *Partial) Estimates(e *ast.Expr) ([]Estimate, bool) {
	byModel := make([][]Estimate, len(p.models))
	for i, m := range p.models {
		var ok bool
		if byModel[i], ok = m.Estimates(e); !ok {
			return nil, false
		}
	}
	estimates := make([]Estimate, p.Len())
	for g := range estimates {
		estimates[g].Value = math.NaN()
		if p.origins != nil && p.origins[g].model >= 0 {
			estimates[g] = byModel[p.origins[g].model][p.origins[g].group]
		}
	}
	return estimates, true
}

// Merge returns the partial with another's groups in the place of all its own that the other covers.
func (p *Partial) Merge(better *Partial) *Partial {
	covered := better.Covers.holds(p)
	kept := slices.DeleteFunc(row.Sequence(p.Len()), func(g int32) bool { return covered[g] })
	merged := &Partial{Groups: p.Groups.Take(kept), Keys: p.Keys, Known: slices.Clone(p.Known), Covers: p.Covers}
	merged.Groups.AppendAll(better.Groups)
	merged.adopt(p, kept)
	merged.adopt(better, row.Sequence(better.Len()))
	if merged.Known == nil {
		merged.Known = better.Known
	}
	for i, known := range better.Known {
		merged.Known[i] = merged.Known[i] && known
	}
	if merged.models == nil {
		merged.Standings, merged.origins = nil, nil
	}
	return merged
}

// adopt appends the standings and origins of some of another's groups, and the models that those need.
func (p *Partial) adopt(from *Partial, groups []int32) {
	renumbered := slices.Repeat([]int32{-1}, len(from.models))
	for _, g := range groups {
		o := origin{model: -1}
		if from.origins != nil {
			o = from.origins[g]
		}
		if o.model >= 0 {
			if renumbered[o.model] < 0 {
				renumbered[o.model] = int32(len(p.models))
				p.models = append(p.models, from.models[o.model])
			}
			o.model = renumbered[o.model]
		}
		p.origins = append(p.origins, o)
		p.Standings = append(p.Standings, from.Standing(int(g)))
	}
}
