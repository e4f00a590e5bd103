package router

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// mostRows is the share of the matching rows that the most_rows behaviour wants in groups that meet the contract.
const mostRows = 0.9

// misses is how a set of groups stands to a contract. It is taken before HAVING and LIMIT can hide a group.
type misses struct {
	// meeting lists the groups that meet it.
	meeting []int32
	// groups counts the others, and those that the strata list but the sample lacks.
	groups int
	// share is the meeting groups' share of the matching rows.
	share float64
	// why is nil if all is well.
	why error
}

func (e *estimated) misses() misses {
	var m misses
	var met, all float64
	for group, rows := range e.Rows {
		all += rows
		if !slices.ContainsFunc(e.judged, func(j judged) bool { return !e.meets(j.intervals[group]) }) {
			m.meeting, met = append(m.meeting, int32(group)), met+rows
		}
	}
	if math.IsInf(e.contract.Error, 1) {
		return m
	}
	for _, rows := range e.MissingRows {
		all += rows
	}
	if m.groups = len(e.Rows) - len(m.meeting) + len(e.MissingRows); all > 0 {
		m.share = met / all
	}
	var absolute string
	if e.contract.Absolute > 0 {
		absolute = fmt.Sprintf(" or absolute %g", e.contract.Absolute)
	}
	switch terms := fmt.Sprintf("the contract (error %g%s at confidence %g)", e.contract.Error, absolute, e.contract.Confidence); {
	case m.groups == 0:
	case len(e.Rows) == 0 || all == 0:
		m.why = errors.New("no sampled row matches, which misses " + terms)
	case len(e.aggregation.Groups) == 0:
		m.why = errors.New("the estimate misses " + terms)
	default:
		m.why = fmt.Errorf("%d of %d groups, with %.3g%% of the rows, miss %s", m.groups, m.groups+len(m.meeting), 100*(1-m.share), terms)
	}
	return m
}

func (r *run) fromSample(ctx context.Context, s ranked, route answer.Route) (*answer.Answer, error) {
	result, err := estimate.Run(ctx, r.router.options.Compute, s.View, s.set, r.aggregation, r.router.level(r.contract.Confidence))
	if err != nil {
		return nil, err
	}
	defer result.Release()
	return r.enforce(ctx, result, route)
}

// enforce turns estimated groups into an answer, as far as the contract allows.
func (r *run) enforce(ctx context.Context, result *estimate.Result, route answer.Route) (*answer.Answer, error) {
	e, err := readEstimates(result, r.aggregation, r.contract)
	if err != nil {
		return nil, err
	}
	m := e.misses()
	switch behavior := r.contract.Behavior; {
	case r.Clause != nil && r.contract.Exact() && (e.judged != nil || !e.Complete):
		return nil, errors.New("the contract allows no error")
	case m.why == nil, behavior == contract.DoNothing, behavior == contract.LocalOmit:
	case behavior == contract.Strict && (r.Clause != nil || !r.target.Synopsis) && !r.Explain:
		return nil, answer.ContractMissed.Fail("on %s, %v; allow more error, or use BEHAVIOR 'run_on_full_table'", route.Name, m.why)
	case behavior == contract.Strict, r.target.Synopsis, behavior == contract.MostRows && m.share >= mostRows:
	case behavior == contract.PartialRunOnBaseTable && m.meeting != nil:
		route.Kind, route.Reason = answer.Mixed, fmt.Sprintf("%s; %v, and come from the base table", route.Reason, m.why)
		return r.mixed(ctx, e, m.meeting, route)
	default:
		r.missed = true
		return nil, fmt.Errorf("on %s, %w", route.Name, m.why)
	}
	if m.why != nil {
		route.Reason += "; " + m.why.Error()
	}
	a, err := r.finishGroups(ctx, e.numbered(), e.steps, e.numberedOutputs(), route, numberOutput)
	if err == nil {
		e.addBounds(a)
		a.MissedGroups, a.AllGroups = m.groups, e.Complete && (!e.shaky || a.Len() == len(e.Rows))
		a.Exact = e.judged == nil && e.Complete
	}
	return a, err
}

// mixed takes the given groups from the estimates, and every other one from the base table as of the same batch.
func (r *run) mixed(ctx context.Context, e *estimated, keep []int32, route answer.Route) (*answer.Answer, error) {
	if r.Explain {
		return &answer.Answer{Route: route}, nil
	}
	kept := engine.InputOf(e.numbered().Take(keep))
	defer kept.Release()
	same := make([]string, len(r.aggregation.Groups))
	for i, group := range r.aggregation.Groups {
		same[i] = ast.Op("IS NOT DISTINCT FROM", group, ast.Col(plan.GroupColumn(i))).SQL()
	}
	table := r.target.Table
	others := fmt.Sprintf("(FROM (FROM %s WHERE %s) ANTI JOIN %s ON %s)",
		table.Base.Relation(r.snapshots[table].Batch, nil), r.aggregation.Filter.SQL(), kept.SQL(), strings.Join(same, " AND "))
	groups := fmt.Sprintf("(FROM %s UNION ALL BY NAME FROM %s)", kept.SQL(), plan.GroupSQL(others, nil, r.aggregation.Groups, r.aggregation.Aggregates))
	a, err := r.finish(ctx, r.router.options.Base, plan.FinishSQL(groups, e.steps, e.numberedOutputs()), route, numberOutput)
	if err == nil {
		e.addBounds(a)
		a.Exact, a.AllGroups = false, !e.shaky
	}
	return a, err
}

// numberColumn follows a group through the steps, so that its bounds can be found again.
const numberColumn = "#number"

func (e *estimated) numbered() *row.Batch {
	groups := *e.Groups
	groups.Add(numberColumn, row.Of(row.Int32.Type(), row.Sequence(len(e.Rows))))
	return &groups
}

var numberOutput = engine.Output{Type: row.Int32.Type()}

func (e *estimated) numberedOutputs() []*ast.Expr {
	return append(slices.Clip(e.outputs), ast.Col(numberColumn))
}

// addBounds trades the last column of an answer to numberedOutputs for the bounds.
func (e *estimated) addBounds(a *answer.Answer) {
	numbers := &a.Rows.Columns[len(e.outputs)]
	a.Rows, a.Bounds = a.Rows.Head(len(e.outputs)), make([][]estimate.Interval, len(e.outputs))
	for column, intervals := range e.bounds {
		if intervals != nil && numbers.Len() > 0 {
			a.Bounds[column] = make([]estimate.Interval, 0, numbers.Len())
		}
		for i := 0; intervals != nil && i < numbers.Len(); i++ {
			var in estimate.Interval
			if !numbers.IsNull(i) {
				in = intervals[numbers.Int64(i)]
			}
			if e.contract.Behavior == contract.LocalOmit && !e.meets(in) {
				in = estimate.Interval{Certainty: estimate.Unbounded}
			}
			a.Bounds[column] = append(a.Bounds[column], in)
		}
	}
}
