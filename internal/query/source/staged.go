package source

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// aggregated offers the totals and the rollups, in two stages where the block needs those.
func (q *Query) aggregated(samples []ranked, rollups []*rollup.View) []Candidate {
	factored, first := q.Factor(), q
	if factored != nil {
		first = new(*q)
		first.Block = &factored.First
	}
	candidates := append(first.totals(samples), first.rollups(rollups)...)
	for i := 0; factored != nil && i < len(candidates); i++ {
		candidates[i].Source = &staged{candidates[i].Source, q, factored}
	}
	return candidates
}

// staged makes a block from a source of its first stage.
type staged struct {
	Source
	query *Query
	*plan.Factored
}

func (s *staged) Read(ctx context.Context, want *contract.Want) (*contract.Partial, error) {
	p, err := s.Source.Read(ctx, want)
	if err != nil {
		return nil, err
	}
	q, v := s.query, eval.New(ctx, s.query.Compute)
	if doubted, err := anyRow(v, p.Groups, s.Doubts); err != nil {
		return nil, err
	} else if doubted {
		return nil, errors.New("a sum has several of the table's columns in it, and one has NULLs")
	}
	second, err := s.typed(v)
	if err != nil {
		return nil, err
	}
	keys := make([]*ast.Expr, len(q.Groups))
	for i := range keys {
		keys[i] = ast.Col(plan.GroupColumn(i))
	}
	groups, err := group(ctx, v, q.Compute, p.Groups, &plan.Block{Groups: keys, Aggregates: second})
	if err != nil {
		return nil, err
	}
	for _, c := range groups.Columns[len(keys):] {
		// Infinities do not add up in stages as they do row by row.
		if c.Type.Float() && slices.ContainsFunc(c.Floats(), notFinite) {
			return nil, errors.New("a sum is not finite")
		}
	}
	return contract.ExactPartial(groups, len(keys)), nil
}

func notFinite(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) }

// typed returns the second stage, with each sum of joined values in the type that the block gives it.
func (s *staged) typed(v *eval.Evaluator) ([]*ast.Expr, error) {
	second, none := slices.Clone(s.Second), eval.Of(row.NewBatch(s.query.Fact.Config.Schema()))
	for i, call := range s.query.Aggregates {
		if !call.Is(ast.Call, "sum", "avg") || !call.Args[0].HasJoined() {
			continue
		}
		values, err := v.Select(none, nil, call.Args)
		if err != nil {
			return nil, err
		}
		switch typ := values.Columns[0].Type; {
		case typ.Kind == row.Float32:
			return nil, errors.New("each row's FLOAT is rounded by itself")
		case call.Name == "sum":
			second[i] = ast.CastTo(second[i], typ.SumType().String())
		}
	}
	return second, nil
}

// anyRow reports whether any of some rows meets any of some conditions.
func anyRow(v *eval.Evaluator, rows *row.Batch, conditions []*ast.Expr) (bool, error) {
	if conditions == nil {
		return false, nil
	}
	met, err := v.Select(eval.Of(rows), ast.Op("OR", conditions...), []*ast.Expr{ast.True})
	return err == nil && met.Len() > 0, err
}

// group runs a block over rows that are in memory.
func group(ctx context.Context, v *eval.Evaluator, db *engine.DB, rows *row.Batch, b *plan.Block) (*row.Batch, error) {
	v.Scratch = row.NewScratch()
	defer v.Scratch.Release()
	if groups := v.Group(eval.Of(rows), b.Filter, b.Groups, b.Aggregates); groups != nil {
		return groups.Take(row.Sequence(groups.Len())), nil // a copy outlives the scratch
	}
	rows, _, err := v.Attach(rows, slices.Concat(b.Groups, b.Aggregates, b.Filter.Conjuncts())...)
	if err != nil {
		return nil, err
	}
	in := engine.InputOf(rows)
	defer in.Release()
	return db.Query(ctx, "FROM "+plan.GroupSQL(in.SQL(), b.Filter, b.Groups, b.Aggregates))
}
