package rollup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// selection is the part of a rollup that a query reads.
type selection struct {
	selected bool
	failure  error
	// first is the first group that it may read, and tests is the filter, strictest first.
	first int
	tests []test
	// skipsEdges is set once the edges are known. Before that, their groups pass like any other.
	skipsEdges bool
	// edges lists the buckets, of dimension cut, that a condition cuts through. Their rows come from the base table.
	edges []int32
	cut   int
	// allRows makes one edge of all the groups that have rows in the base table.
	allRows bool
	// edgeRows is the most rows that those can give.
	edgeRows int64
}

const (
	// mostEdges leaves room for a few ranges. More means that the condition is finer than the grain.
	mostEdges = 8
	// CheapEdgeRows are read whatever their share of the query's rows. Each costs as much as edgeCost rows of a scan.
	CheapEdgeRows, edgeCost = 1_000_000, 10
)

// Select finds the groups that the query reads, or why it cannot be answered after all. Only its first call does work.
func (q *Query) Select(ctx context.Context) error {
	if !q.selected {
		q.selected, q.failure = true, q.evaluate(ctx)
		if q.failure == nil {
			q.failure = q.selectGroups()
		}
	}
	return q.failure
}

// Edges returns how many buckets come from the base table.
func (q *Query) Edges() int { return len(q.edges) }

// EdgeRows returns the most rows that the edges can give.
func (q *Query) EdgeRows() int64 { return q.edgeRows }

// Cost returns the groups and the base table's rows that the query reads.
func (q *Query) Cost() int64 { return int64(q.Groups-q.first) + q.edgeRows }

func (q *Query) selectGroups() error {
	if !q.scope.Alone {
		q.first = q.Outlived
	}
	q.tests = q.testsOf(q.filter)
	if err := q.findEdges(); err != nil {
		return err
	}
	if err := q.avoidMarked(); err != nil || q.edges == nil {
		return err
	}
	var wholeRows int64
	for g := range q.passing {
		if q.atEdge(g) {
			q.edgeRows += q.rows.at(g)
		} else {
			wholeRows += q.rows.at(g)
		}
	}
	q.skipsEdges = true
	if q.edgeRows > max(CheapEdgeRows, wholeRows/edgeCost) && !q.scope.Alone {
		return fmt.Errorf("too many rows are in buckets of %s that the filter cuts through", q.set.Names()[q.cut])
	}
	return nil
}

func (q *Query) atEdge(g int32) bool {
	return int(g) >= q.Outlived && (q.allRows || slices.Contains(q.edges, q.codes[q.cut][g]))
}

func (q *Query) findEdges() error {
	conditions := slices.Clone(q.filter)
	for _, s := range q.sources {
		conditions = append(conditions, s.conditions...)
	}
	for _, t := range conditions {
		verdicts := row.Values[verdict](&t.values)
		if !slices.Contains(verdicts, some) {
			continue
		}
		// Any dimension's buckets would do, since all their rows are read again.
		if q.edges == nil {
			if q.cut = t.dimension; q.cut == byGroup || !q.dictionaries[q.cut].bucketed() {
				q.cut = slices.IndexFunc(q.dictionaries, func(d dictionary) bool { return d.bucketed() })
			}
		}
		entries := q.entries(t)
		for g := range q.passing {
			switch {
			case verdicts[entries[g]] != some:
			case q.cut < 0:
				return errors.New("the filter cuts through a group")
			case slices.Contains(q.edges, q.codes[q.cut][g]):
			case q.scope.Alone:
				return errors.New("the filter cuts through a bucket; put its ends on the edges of " + q.set.Names()[q.cut])
			case len(q.edges) == mostEdges:
				return fmt.Errorf("the filter cuts through over %d buckets of %s", mostEdges, q.set.Names()[q.cut])
			default:
				q.edges = append(q.edges, q.codes[q.cut][g])
			}
		}
	}
	return nil
}

// inEdge returns the condition for a bucket's rows, in a form by which the base table can skip its other blocks.
func (q *Query) inEdge(bucket int32) *ast.Expr {
	if q.allRows {
		return ast.True
	}
	return q.dictionaries[q.cut].within(bucket)
}

func (d *dictionary) within(bucket int32) *ast.Expr {
	column, s := ast.Col(d.time.Name), d.spans.at(bucket)
	if !s.seen {
		return &ast.Expr{Kind: ast.Postfix, Name: "IS NULL", Args: []*ast.Expr{column}}
	}
	at := func(micros int64) *ast.Expr {
		return ast.CastTo(ast.Fn("make_timestamp", &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(micros)}), d.time.Type.String())
	}
	return ast.And(ast.Op(">=", column, at(s.first)), ast.Op("<=", column, at(s.last)))
}
