package sqlast

import "slices"

// retyped is the Qualifier of a coalesce that is only there to give a bound, written as a string, its type.
const retyped = "between"

// between writes BETWEEN as two comparisons, or returns nil.
//
// The engine gives its three operands one type. In day BETWEEN '2026-01-05 10:00' AND now() the
// literal so keeps its time of day, which it would lose in a comparison with the date alone.
func between(input, low, high *Expr) *Expr {
	operands := []*Expr{input, low, high}
	typed := slices.DeleteFunc(slices.Clone(operands), func(e *Expr) bool { return e.Kind == String })
	repeated := operands[:1]
	if len(typed) == 2 {
		repeated = typed
		at := slices.IndexFunc(operands, func(e *Expr) bool { return e.Kind == String })
		operands[at] = Fn("coalesce", operands[at], typed[0], typed[1])
		if at > 0 {
			operands[at].Qualifier = retyped
		}
	}
	// Repeating an operand would double the tree at each nested BETWEEN.
	if Fn("", repeated...).Find(func(e *Expr) bool { return e.Is(Infix, "AND") }) != nil {
		return nil
	}
	return Op("AND", Op(">=", operands[0], operands[1]), Op("<=", operands[0], operands[2]))
}

// Retyped returns the literal and what it is compared with, if e is such a bound.
func (e *Expr) Retyped() (literal, input *Expr, ok bool) {
	if e.Kind != Call || e.Qualifier != retyped {
		return nil, nil, false
	}
	return e.Args[0], e.Args[1], true
}
