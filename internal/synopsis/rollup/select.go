package rollup

import (
	"cmp"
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
	// whole lists the groups of which every row passes the filter, outside the edges.
	whole []int32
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
	// cheapEdgeRows are read whatever their share of the query's rows.
	cheapEdgeRows = 1_000_000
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

// Heavy reports whether the edges have so many rows that reading them counts as a scan.
func (q *Query) Heavy() bool { return q.edgeRows > cheapEdgeRows }

// Cost returns the groups and the base table's rows that the query reads.
func (q *Query) Cost() int64 { return int64(len(q.whole)) + q.edgeRows }

func (q *Query) selectGroups() error {
	from := q.Outlived
	if q.scope.Alone {
		from = 0
	}
	q.whole = q.passingFilter(from)
	if err := q.findEdges(); err != nil {
		return err
	}
	if err := q.avoidMarked(); err != nil || q.edges == nil {
		return err
	}
	var wholeRows int64
	q.whole = slices.DeleteFunc(q.whole, func(g int32) bool {
		if int(g) >= q.Outlived && (q.allRows || slices.Contains(q.edges, q.codes[q.cut][g])) {
			q.edgeRows += q.rows.at(g)
			return true
		}
		wholeRows += q.rows.at(g)
		return false
	})
	if q.edgeRows > max(cheapEdgeRows, wholeRows) && !q.scope.Alone {
		return fmt.Errorf("most of the rows are in buckets of %s that the filter cuts through", q.set.Names()[q.cut])
	}
	return nil
}

// passingFilter returns the groups, from one on, of which any row may pass the filter.
func (q *Query) passingFilter(from int) []int32 {
	if len(q.filter) == 0 {
		return q.present(from, q.Groups)
	}
	type test struct {
		verdicts []verdict
		entries  []int32
		// share is that of its dimension's values which pass.
		share float64
	}
	var tests []test
	for _, t := range q.filter {
		own := test{verdicts: row.Values[verdict](&t.values), entries: q.entries(t)}
		for _, v := range own.verdicts {
			own.share += float64(min(v, some)) / float64(len(own.verdicts))
		}
		tests = append(tests, own)
	}
	slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(a.share, b.share) })
	// Verdicts come in no order, so these loops have no branch on them.
	var room [2048]int32
	passing := make([]int32, 0, int(min(1.2*tests[0].share, 1)*float64(q.Groups)))
	for ; from < q.Groups; from += len(room) {
		n, first := 0, tests[0]
		for i, entry := range first.entries[from:min(from+len(room), q.Groups)] {
			room[n], n = int32(from+i), n+int(min(first.verdicts[entry], some))
		}
		for _, t := range tests[1:] {
			left := room[:n]
			n = 0
			for _, g := range left {
				room[n], n = g, n+int(min(t.verdicts[t.entries[g]], some))
			}
		}
		passing = append(passing, room[:n]...)
	}
	if q.Empty > 0 {
		return slices.DeleteFunc(passing, func(g int32) bool { return q.rows.at(g) == 0 })
	}
	return passing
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
			if q.cut < 0 {
				return errors.New("the filter cuts through a group")
			}
		}
		entries, buckets := q.entries(t), q.codes[q.cut]
		for _, g := range q.whole {
			switch {
			case verdicts[entries[g]] != some || slices.Contains(q.edges, buckets[g]):
			case q.scope.Alone:
				return errors.New("the filter cuts through a bucket; put its ends on the edges of " + q.set.Names()[q.cut])
			case len(q.edges) == mostEdges:
				return fmt.Errorf("the filter cuts through over %d buckets of %s", mostEdges, q.set.Names()[q.cut])
			default:
				q.edges = append(q.edges, buckets[g])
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

// number returns the query's group for each whole group, and for each of the query's groups one of its whole groups.
func (q *Query) number() (into, firsts []int32) {
	into = q.borrow(len(q.whole))
	clear(into)
	count := 1
	for _, t := range q.groups {
		classOf, classes := q.classes(t)
		entries := q.entries(t)
		firsts = firsts[:0]
		if count*classes <= 4*len(q.whole)+1<<12 {
			numbers := make([]int32, count*classes) // from 1
			for i, g := range q.whole {
				number := &numbers[int(into[i])*classes+int(classOf[entries[g]])]
				if *number == 0 {
					firsts = append(firsts, g)
					*number = int32(len(firsts))
				}
				into[i] = *number - 1
			}
		} else {
			newIndex(2).assign([][]int32{slices.Clone(into), gather(nil, classOf, gather(nil, entries, q.whole))}, 0, into)
			for i, g := range q.whole {
				if int(into[i]) == len(firsts) {
					firsts = append(firsts, g)
				}
			}
		}
		count = len(firsts)
	}
	return into, firsts
}
