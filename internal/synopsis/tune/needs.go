package tune

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/qcs"
)

// Lengths of time in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// term is an expression that a rollup can have as a key or a total.
type term struct {
	columns []string
	// step is set for a function of one timestamp: buckets of that many seconds settle it.
	step int64
	// asKeys has the columns as needs.keys would.
	asKeys []string
	// bands is set for a key that cuts its column into them.
	bands *Bands
}

func newTerm(columns []string, step int64) term {
	t := term{columns: columns, step: step}
	for _, column := range columns {
		t.asKeys = append(t.asKeys, ast.Name(column))
	}
	return t
}

// needs is what a rollup must keep to answer a block. Each map is by the text that a definition would have.
type needs struct {
	keys, totals, distinct, quantiles map[string]term
	// buckets has the longest step that will do, for each timestamp that must be cut into buckets.
	buckets map[string]int64
	// text and mask are what String and columnMask have given. The needs do not change after that.
	text string
	mask uint64
}

func newNeeds() *needs {
	return &needs{keys: map[string]term{}, totals: map[string]term{}, distinct: map[string]term{}, quantiles: map[string]term{}, buckets: map[string]int64{}}
}

func (n *needs) bucket(column string, step int64) {
	n.buckets[column] = qcs.CommonStep(cmp.Or(n.buckets[column], day), step)
}

// settles reports whether the keys and buckets give a term one value in each group.
func (n *needs) settles(name string, t term) bool {
	if _, kept := n.keys[name]; kept {
		return true
	}
	if t.step > 0 {
		step, cut := n.buckets[t.columns[0]]
		return cut && t.step%step == 0
	}
	return n.hasColumns(t)
}

func (n *needs) hasColumns(t term) bool {
	return !slices.ContainsFunc(t.asKeys, func(key string) bool {
		_, kept := n.keys[key]
		return !kept
	})
}

// simplify drops what the rest gives already.
func (n *needs) simplify() {
	for name, t := range n.keys {
		if _, cut := n.buckets[t.columns[0]]; cut && t.step > 0 {
			n.bucket(t.columns[0], t.step)
			delete(n.keys, name)
		} else if name != t.asKeys[0] && n.hasColumns(t) {
			delete(n.keys, name)
		}
	}
	maps.DeleteFunc(n.totals, func(_ string, t term) bool { return n.hasColumns(t) })
	maps.DeleteFunc(n.distinct, func(_ string, t term) bool { return n.hasColumns(t) })
	maps.DeleteFunc(n.quantiles, func(_ string, t term) bool { return n.hasColumns(t) })
}

var maskSeed = maphash.MakeSeed()

// columnMask has a bit for each column of the keys and buckets, and its lowest.
// It rules out most pairs of needs at once.
func (n *needs) columnMask() uint64 {
	if n.mask == 0 {
		n.mask = 1
		columns := slices.Collect(maps.Keys(n.buckets))
		for _, t := range n.keys {
			columns = append(columns, t.columns...)
		}
		for _, column := range columns {
			n.mask |= 1 << (maphash.String(maskSeed, column) % 64)
		}
	}
	return n.mask
}

// groupsAsFinely reports whether a rollup of these needs has groups that settle another's keys and buckets.
func (n *needs) groupsAsFinely(other *needs) bool {
	if other.columnMask()&^n.columnMask() != 0 {
		return false
	}
	for name, t := range other.keys {
		if !n.settles(name, t) {
			return false
		}
	}
	for column, step := range other.buckets {
		if own, cut := n.buckets[column]; !cut || step%own != 0 {
			return false
		}
	}
	return true
}

// covers reports whether a rollup of these needs meets another's.
func (n *needs) covers(other *needs) bool {
	has := func(own, needed map[string]term) bool {
		for name, t := range needed {
			if _, kept := own[name]; !kept && !n.hasColumns(t) {
				return false
			}
		}
		return true
	}
	return other != nil && n.groupsAsFinely(other) &&
		has(n.totals, other.totals) && has(n.distinct, other.distinct) && has(n.quantiles, other.quantiles)
}

func union(a, b map[string]term) map[string]term {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// withValuesOf returns the needs with another's totals and sketches too.
func (n *needs) withValuesOf(other *needs) *needs {
	wider := &needs{
		keys: maps.Clone(n.keys), buckets: maps.Clone(n.buckets),
		totals: union(n.totals, other.totals), distinct: union(n.distinct, other.distinct), quantiles: union(n.quantiles, other.quantiles),
	}
	wider.simplify()
	return wider
}

// withGroupsOf returns needs of its keys and buckets and another's, with no totals or sketches.
func (n *needs) withGroupsOf(other *needs) *needs {
	finer := newNeeds()
	finer.keys, finer.buckets = union(n.keys, other.keys), maps.Clone(n.buckets)
	for column, step := range other.buckets {
		finer.bucket(column, step)
	}
	finer.simplify()
	return finer
}

// unbanded returns its groups, with each column that it has bands of as a key in their place.
func (n *needs) unbanded() *needs {
	columns := newNeeds()
	for _, t := range n.keys {
		if t.bands != nil {
			columns.keys[t.asKeys[0]] = newTerm(t.columns, 0)
		}
	}
	return n.withGroupsOf(columns)
}

// cutsTime reports whether a text of groupBy is that of buckets.
func cutsTime(key string) bool {
	return strings.HasPrefix(key, "date_trunc(") || strings.HasPrefix(key, "time_bucket(")
}

// groupBy returns the keys and the buckets as a definition lists them.
func (n *needs) groupBy() []string {
	texts := []string{}
	for _, column := range slices.Sorted(maps.Keys(n.buckets)) {
		step, name := n.buckets[column], ast.Name(column)
		if unit, whole := map[int64]string{day: "day", hour: "hour", minute: "minute"}[step]; whole {
			texts = append(texts, fmt.Sprintf("date_trunc('%s', %s)", unit, name))
		} else {
			texts = append(texts, fmt.Sprintf("time_bucket(INTERVAL '%d minutes', %s)", step/minute, name))
		}
	}
	return append(texts, names(n.keys)...)
}

func (n *needs) sketches() int { return len(n.distinct) + len(n.quantiles) }

func names(terms map[string]term) []string { return slices.Sorted(maps.Keys(terms)) }

// String is the same for equal needs. It is empty for nil.
func (n *needs) String() string {
	if n == nil {
		return ""
	}
	if n.text == "" {
		for _, part := range [][]string{n.groupBy(), names(n.totals), names(n.distinct), names(n.quantiles)} {
			n.text += strings.Join(part, "\x00") + "\x01"
		}
	}
	return n.text
}
