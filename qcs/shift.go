package qcs

import (
	"strconv"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// shifted is a time column that an expression has moved by intervals, or into another zone.
type shifted struct {
	column *ast.Expr
	// step divides a day and each of the intervals, in seconds. It is 0 where nothing is moved.
	step int64
	// rezoned is true where it is also moved by a zone's offset, which is known only at a given time.
	rezoned bool
}

// grainNeeded returns the buckets in which a part of a time has one value, and whether e is such a part.
// rezoned is that time if it has been moved into another zone, and otherwise nil.
func (s Set) grainNeeded(e *ast.Expr) (needed grain, rezoned *ast.Expr, ok bool) {
	t, unit := readPart(e)
	if t == nil {
		return needed, nil, false
	}
	shift := s.readShift(t)
	needed, ok = s.on(shift.column, unit)
	if shift.step > 0 {
		// The buckets must be moved onto one another, and so must not straddle a day or an edge of the coarser ones.
		needed = grain{column: needed.column, seconds: CommonStep(shift.step, needed.seconds)}
	}
	if shift.rezoned {
		rezoned = t
	}
	return needed, rezoned, ok
}

// readShift follows an expression of a time down to what it is made from.
func (s Set) readShift(e *ast.Expr) shifted {
	switch {
	case e.Is(ast.Cast, "TIMESTAMP"):
		return s.readShift(e.Args[0])
	case e.Is(ast.Cast, "TIMESTAMP WITH TIME ZONE"):
		return s.inZone(s.readShift(e.Args[0]), "UTC")
	case e.Is(ast.Call, "timezone") && len(e.Args) == 2 && e.Args[0].Kind == ast.String:
		return s.inZone(s.readShift(e.Args[1]), e.Args[0].Name)
	case e.Is(ast.Infix, "+", "-") && e.Args[1].Is(ast.Cast, "INTERVAL"):
		return s.readShift(e.Args[0]).movedBy(e.Args[1])
	case e.Is(ast.Infix, "+") && e.Args[0].Is(ast.Cast, "INTERVAL"):
		return s.readShift(e.Args[1]).movedBy(e.Args[0])
	}
	return shifted{column: e}
}

func (t shifted) movedBy(length *ast.Expr) shifted {
	unit, count := interval(length)
	if unit == (grain{}) {
		return shifted{column: length}
	}
	// Months move a time by whole days.
	t.step = CommonStep(t.step, CommonStep(day, max(count, -count)*unit.seconds))
	return t
}

func (s Set) inZone(t shifted, zone string) shifted {
	if zone == "UTC" && !s.zoned {
		return t
	}
	t.step, t.rezoned = CommonStep(t.step, 3600), true
	// This only spares a try that would fail. The engine's own offsets decide.
	if location, err := time.LoadLocation(zone); err == nil {
		_, offset := time.Date(2026, 1, 1, 0, 0, 0, 0, location).Zone()
		t.step = CommonStep(t.step, int64(max(offset, -offset)))
	}
	return t
}

// CommonStep returns the longest step that divides two others.
func CommonStep(a, b int64) int64 {
	for b > 0 {
		a, b = b, a%b
	}
	return a
}

// atEnd returns an expression of one time column as it is at a cell's least or greatest time.
func atEnd(e *ast.Expr, end func(column *ast.Expr) *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Kind == ast.Column {
			return end(part)
		}
		return nil
	})
}

// whereAligned returns value for a cell in which a zone moves the whole bucket onto another. It fails for any
// other cell, and so fails the route: zones have had offsets of minutes, and have changed them in the middle of
// an hour.
func whereAligned(value, moved *ast.Expr, bucketSeconds int64) *ast.Expr {
	column := ast.Col(moved.Columns()[0])
	bucket := &ast.Expr{Kind: ast.Number, Name: strconv.FormatInt(bucketSeconds*1e6, 10)}
	var faults []*ast.Expr
	// An instant is cut up either as it is, or as the session's clock shows it.
	for _, t := range []*ast.Expr{moved, ast.CastTo(moved, "TIMESTAMP")} {
		offset := ast.Op("-", ast.Fn("epoch_us", t), ast.Fn("epoch_us", column))
		first, last := atEnd(offset, least), atEnd(offset, greatest)
		unaligned := ast.Op("<>", ast.Op("%", first, bucket), &ast.Expr{Kind: ast.Number, Name: "0"})
		faults = append(faults, ast.Op("<>", first, last), unaligned)
	}
	why := "the time zone's offset cuts through a bucket of " + column.Name
	fail := ast.Fn("error", &ast.Expr{Kind: ast.String, Name: why})
	return &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{ast.Op("OR", faults...), fail, value}}
}
