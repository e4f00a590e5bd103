package span

import (
	"math"
	"regexp"

	"github.com/stratad/stratad/internal/sql/ast"
)

// rising has the functions of one number that never fall. One that fails on a value gives NaN, and so Unknown.
var rising = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil, "ceiling": math.Ceil, "trunc": math.Trunc,
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp,
	"ln": math.Log, "log": math.Log10, "log10": math.Log10, "log2": math.Log2,
	"sign": func(v float64) float64 {
		if v == 0 {
			return 0
		}
		return math.Copysign(1, v)
	},
}

var (
	wholeType    = regexp.MustCompile(`^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER)$`)
	fractionType = regexp.MustCompile(`^(FLOAT|DECIMAL(\(.*\))?)$`)
)

func numberRule(e *ast.Expr) rule {
	unary, binary := len(e.Args) == 1, len(e.Args) == 2
	switch {
	case e.Kind == ast.Cast:
		return castRule(e.Name)
	case e.Is(ast.Call, "coalesce", "ifnull"):
		return coalesce
	case e.Is(ast.Call, "greatest"):
		return func(args []Span) Span { return extreme(args, math.Max) }
	case e.Is(ast.Call, "least"):
		return func(args []Span) Span { return extreme(args, math.Min) }
	case binary && e.Is(ast.Call, "nullif"):
		return func(args []Span) Span { return Span{args[0].Low, args[0].High, true} }
	case e.Is(ast.Prefix, "+"):
		return func(args []Span) Span { return args[0] }
	case e.Is(ast.Prefix, "-"):
		return strict(func(args []Span) Span { return Between(-args[0].Low, -args[0].High, false) })
	case unary && e.Is(ast.Call, "abs"):
		return strict(func(args []Span) Span { return magnitude(args[0]) })
	case unary && e.Is(ast.Call, "round"):
		return strict(rounded)
	case binary && e.Is(ast.Call, "round"):
		return strict(roundedToPlaces)
	case unary && e.Kind == ast.Call && rising[e.Name] != nil:
		f := rising[e.Name]
		return strict(func(args []Span) Span { return widened(Between(f(args[0].Low), f(args[0].High), false)) })
	case binary && operators[e.Name] != nil:
		operate := operators[e.Name]
		return strict(func(args []Span) Span { return operate(args[0], args[1]) })
	}
	return fixed(Unknown)
}

// strict makes a rule of one for finite numbers. NULL gives NULL.
func strict(r rule) rule {
	return func(args []Span) Span {
		for _, arg := range args {
			if !arg.HasValues() {
				return Span{Empty.Low, Empty.High, true}
			}
			if !arg.Finite() {
				return Unknown
			}
		}
		s := r(args)
		s.Null = s.Null || anyNull(args)
		return s
	}
}

func castRule(typ string) rule {
	switch {
	case typ == "DOUBLE":
		return func(args []Span) Span { return args[0] }
	case typ == "BOOLEAN":
		return func(args []Span) Span { return Span{High: 1, Null: args[0].Null} }
	case wholeType.MatchString(typ):
		return strict(rounded)
	case fractionType.MatchString(typ):
		// No scale rounds past the whole numbers around a value, and a FLOAT keeps seven digits.
		return strict(func(args []Span) Span {
			low, high := args[0].Low, args[0].High
			return Between(math.Floor(low-1e-7*math.Abs(low)), math.Ceil(high+1e-7*math.Abs(high)), false)
		})
	}
	return fixed(Unknown)
}

// rounded allows for a half going either way.
func rounded(args []Span) Span {
	return Between(math.Ceil(args[0].Low-0.5), math.Floor(args[0].High+0.5), false)
}

func roundedToPlaces(args []Span) Span {
	half := math.Pow(10, -args[1].Low) / 2
	return Between(args[0].Low-half, args[0].High+half, false)
}

func magnitude(s Span) Span {
	if s.Low < 0 && s.High > 0 {
		return Span{High: max(-s.Low, s.High)}
	}
	return Between(math.Abs(s.Low), math.Abs(s.High), false)
}

func coalesce(args []Span) Span {
	s := Empty
	for _, arg := range args {
		s = s.Union(arg)
		s.Null = arg.Null
		if !arg.Null {
			break
		}
	}
	return s
}

// extreme is for greatest and least, which pass over NULL.
func extreme(args []Span, pick func(a, b float64) float64) Span {
	s := args[0]
	for _, arg := range args[1:] {
		picked := Empty
		if s.HasValues() && arg.HasValues() {
			picked = Span{Low: pick(s.Low, arg.Low), High: pick(s.High, arg.High)}
		}
		if arg.Null {
			picked = picked.Union(s)
		}
		if s.Null {
			picked = picked.Union(arg)
		}
		picked.Null = s.Null && arg.Null
		s = picked
	}
	return s
}

var operators = map[string]func(a, b Span) Span{
	"+":  func(a, b Span) Span { return corners(a, b, func(x, y float64) float64 { return x + y }) },
	"-":  func(a, b Span) Span { return corners(a, b, func(x, y float64) float64 { return x - y }) },
	"*":  func(a, b Span) Span { return corners(a, b, func(x, y float64) float64 { return x * y }) },
	"/":  quotient,
	"//": wholeQuotient,
	"%":  remainder,
	"^":  power, "**": power, "pow": power, "power": power,
}

// corners bounds an operation that rises or falls steadily in each operand.
func corners(a, b Span, f func(x, y float64) float64) Span {
	s := Between(f(a.Low, b.Low), f(a.Low, b.High), false).Union(Between(f(a.High, b.Low), f(a.High, b.High), false))
	if whole(a.Low) && whole(a.High) && whole(b.Low) && whole(b.High) {
		return widened(s)
	}
	return Span{s.Low - rounding*math.Abs(s.Low), s.High + rounding*math.Abs(s.High), s.Null}
}

// rounding is more than the engine's arithmetic, in decimals or in floats, can differ from ours.
const rounding = 1e-6

func whole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<53 }

// widened allows for rounding at the ends that are no whole numbers.
func widened(s Span) Span {
	if !whole(s.Low) {
		s.Low -= rounding * math.Abs(s.Low)
	}
	if !whole(s.High) {
		s.High += rounding * math.Abs(s.High)
	}
	return Between(s.Low, s.High, s.Null)
}

func holdsZero(s Span) bool { return s.Low <= 0 && s.High >= 0 }

func quotient(a, b Span) Span {
	if holdsZero(b) {
		return Unknown
	}
	return corners(a, b, func(x, y float64) float64 { return x / y })
}

// wholeQuotient drops the fraction or not, by the operands' types.
func wholeQuotient(a, b Span) Span {
	q := quotient(a, b)
	return q.Union(Between(math.Trunc(q.Low), math.Trunc(q.High), false))
}

// remainder has the dividend's sign, and is smaller than the divisor.
func remainder(a, b Span) Span {
	if holdsZero(b) {
		return Unknown
	}
	most := math.Nextafter(magnitude(b).High, 0)
	return Span{Low: max(min(a.Low, 0), -most), High: min(max(a.High, 0), most)}
}

func power(a, b Span) Span {
	switch {
	case a.Low > 0:
		return corners(a, b, math.Pow)
	case b.Low != b.High || b.Low <= 0:
		return Unknown
	}
	s := corners(a, b, math.Pow)
	if holdsZero(a) {
		s = s.Union(Span{})
	}
	return s
}
