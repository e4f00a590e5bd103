package tune

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/qcs"
)

// reader works out a block's needs.
type reader struct {
	*needs
	schema row.Schema
	// table is the empty QCS, as the query's time zone reads it.
	table qcs.Set
	// fixed keeps each comparison with a number as a key of its own, where otherwise its subject is one.
	fixed bool
	// ranges, if it is set, takes the comparisons of columns with round limits.
	ranges map[string]Bands
	unfit  bool
}

// shapeOf returns nil if no rollup can answer the block.
func (w *Workload) shapeOf(b *plan.Block, zoned, fixed bool) *shape {
	r := &reader{schema: w.schema, table: qcs.Over(w.schema), fixed: fixed}
	if zoned {
		r.table = r.table.Zoned()
	}
	read := func(parts []*ast.Expr, note func(*ast.Expr)) *needs {
		r.needs = newNeeds()
		for _, e := range parts {
			note(e)
		}
		return r.needs
	}
	s := &shape{groups: read(b.Groups, r.key), values: read(b.Aggregates, r.aggregate), ranges: map[string]*Bands{}}
	r.ranges = map[string]Bands{}
	s.filter = read(b.Filter.Conjuncts(), r.condition)
	if r.unfit {
		return nil
	}
	for _, column := range slices.Sorted(maps.Keys(r.ranges)) {
		s.ranges[column] = w.bandsLike(r.ranges[column])
	}
	return s
}

// needsOf is the same for a block whose ranges are to get no bands.
func (w *Workload) needsOf(b *plan.Block, zoned, fixed bool) *needs {
	return w.shapeOf(b, zoned, fixed).needs(nil)
}

func (r *reader) typeOf(column string) row.Type { return r.schema[r.schema.Index(column)].Type }

// cyclic lists the parts of a time that have few values, however long the table.
var cyclic = []string{"minute", "hour", "dayofweek", "isodow", "dayname"}

// key notes an expression that must be the same for all of a group's rows.
func (r *reader) key(e *ast.Expr) {
	columns := e.Columns()
	timestamps := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return r.typeOf(name).Kind != row.Timestamp })
	switch {
	case columns == nil:
	case len(timestamps) == 0 && (e.Kind == ast.Column || !private(e)):
		r.keys[text(e)] = newTerm(columns, 0)
	case e.Is(ast.Call, cyclic...) && e.Args[0].Kind == ast.Column:
		step, _ := r.table.Step(e, columns[0])
		r.keys[text(e)] = newTerm(columns, step)
	default:
		for _, name := range columns {
			if !slices.Contains(timestamps, name) {
				r.key(ast.Col(name))
				continue
			}
			step, ok := r.table.Step(e, name)
			r.unfit = r.unfit || !ok || step%minute != 0
			r.bucket(name, step)
		}
	}
}

// midnight matches the literals that buckets of a day do not cut through.
var midnight = regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T]00:00(:00(\.0*)?)?(Z|\+00(:00)?)?)?$`)

// condition notes a filter, whose literals may be others the next time.
func (r *reader) condition(e *ast.Expr) {
	subjects := slices.DeleteFunc(slices.Clone(e.Args), func(arg *ast.Expr) bool { return arg.Columns() == nil })
	ranged := e.Is(ast.Infix, "<", "<=", ">", ">=")
	switch {
	case e.Is(ast.Infix, "AND", "OR"), e.Is(ast.Prefix, "NOT"):
		for _, arg := range e.Args {
			r.condition(arg)
		}
	case len(subjects) != 1 || (e.Kind != ast.Infix && e.Kind != ast.In):
		r.key(e)
	case ranged && subjects[0].Kind == ast.Column && r.typeOf(subjects[0].Name).Kind == row.Timestamp:
		limit := e.Args[1]
		if limit.Kind == ast.Cast {
			limit = limit.Args[0]
		}
		// The buckets at the ends of a range come from the base table.
		step := int64(hour)
		if limit.Kind == ast.String && midnight.MatchString(limit.Name) {
			step = day
		}
		r.bucket(subjects[0].Name, step)
	case ranged && r.fixed && e.Args[1].Kind == ast.Number:
		r.key(e)
	case ranged && subjects[0].Kind == ast.Column && r.ranges != nil:
		r.limit(subjects[0], e.Args[1-slices.Index(e.Args, subjects[0])])
	default:
		r.key(subjects[0])
	}
}

// limit notes the comparison of a column with a constant.
func (r *reader) limit(column, limit *ast.Expr) {
	typ := r.typeOf(column.Name)
	bands, round := bandsFor(column.Name, typ.Integer(), limit)
	if other, twice := r.ranges[column.Name]; twice {
		bands = bands.with(other)
	}
	if !round || !typ.Keeps(row.StatSum) || bands.digits() > mostDigits {
		r.key(column)
		return
	}
	r.ranges[column.Name] = bands
}

func (r *reader) aggregate(call *ast.Expr) {
	for _, part := range call.Filter.Conjuncts() {
		r.chosenBy(part)
	}
	if call.Name == "count_star" {
		return
	}
	if len(call.Args) == 0 {
		r.unfit = true
		return
	}
	arg := call.Args[0]
	// A rollup reads CASE WHEN c THEN x END as x with a filter.
	for arg.Kind == ast.Case && len(arg.Args) == 3 && private(arg) && arg.Args[1].Columns() != nil &&
		(arg.Args[2].Equal(ast.Null) || (call.Name == "sum" && arg.Args[2].Is(ast.Number, "0"))) {
		r.chosenBy(arg.Args[0])
		arg = arg.Args[1]
	}
	own, isColumn := newTerm(arg.Columns(), 0), arg.Kind == ast.Column
	counting := call.Name == "approx_count_distinct" || (call.Name == "count" && call.Distinct)
	switch {
	case counting && isColumn:
		r.distinct[arg.Name] = own
	case isQuantile(call) && isColumn && r.typeOf(arg.Name).Numeric():
		r.quantiles[arg.Name] = own
	case !counting && (call.Distinct || len(call.Args) > 1 || !call.Is(ast.Call, "count", "sum", "avg", "min", "max")):
		r.unfit = true
	case counting, own.columns == nil, private(arg), isColumn && call.Name != "count" && !r.typeOf(arg.Name).Keeps(row.StatMin):
		r.key(arg)
	case isColumn:
		r.totals[arg.Name] = own
	default:
		r.totals[text(arg)] = own
	}
}

func isQuantile(call *ast.Expr) bool {
	return call.Is(ast.Call, "median", "quantile_cont", "quantile_disc", "approx_quantile")
}

// chosenBy notes the condition of one aggregate. Its literals are part of what is asked, and do not change.
func (r *reader) chosenBy(condition *ast.Expr) {
	if private(condition) {
		r.condition(condition)
	} else {
		r.key(condition)
	}
}

// formats lists the functions whose string arguments say how to compute, and nothing of anyone's data.
var formats = []string{"date_trunc", "date_part", "date_diff", "time_bucket", "timezone", "strftime"}

// longestCode is the digits of a status, a year or a round limit. A longer number may be an ID.
const longestCode = 4

// private reports whether an expression has a literal that may be someone's data. A definition is stored, and shown to
// all users, so it never takes one from a query. Nor is a literal that a query tests for likely to stay the same.
// A joined column is as unfit for a definition, since its table may change.
func private(e *ast.Expr) bool {
	if e.Kind == ast.String || e.Kind == ast.Unknown || e.Kind == ast.Joined {
		return true
	}
	if e.Kind == ast.Number {
		return len(strings.Trim(e.Name, "-0.")) > longestCode
	}
	for i, arg := range e.Args {
		format := arg.Kind == ast.String && (e.Is(ast.Call, formats...) || e.Is(ast.Cast, "INTERVAL"))
		unit := arg.Kind == ast.Number && i == 1 && e.Is(ast.Infix, "*", "/", "//", "%")
		tested := arg.Kind == ast.Number && (e.Kind == ast.In || e.Is(ast.Infix, "=", "<>")) && len(arg.Name) > longestCode
		if tested || (!format && !unit && private(arg)) {
			return true
		}
	}
	return false
}

// text writes an expression as a definition takes it.
func text(e *ast.Expr) string {
	plain := e.Plain()
	if e.Kind >= ast.Infix && e.Kind <= ast.In {
		return plain[1 : len(plain)-1] // its outer brackets
	}
	return plain
}
