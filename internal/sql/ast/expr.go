// Package ast is the syntax tree of expressions, and writes it as SQL. It is plain data: nothing here needs an engine.
package ast

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a form of expression.
type Kind uint8

// The forms, with what Name holds for each.
const (
	Unknown   Kind = iota // a description of a form that we do not model
	Column                // its name; Qualifier is what came before the last dot
	Number                // its digits
	String                // its value
	Keyword               // NULL, true or false
	Call                  // the function, in lower case
	Infix                 // the operator, which joins two or more arguments
	Prefix                // the operator
	Postfix               // IS NULL or IS NOT NULL
	In                    // nothing; the first argument is looked for among the others
	Case                  // nothing; the arguments are WHEN and THEN in turn, and then ELSE
	Cast                  // the type, in upper case
	TryCast               // the type, in upper case
	Parameter             // what it stands for, which is filled in before it runs
	Joined                // a column of the table that Qualifier names, in its row whose keys are the arguments
)

// Expr is an expression. It does not change once built.
type Expr struct {
	Kind      Kind
	Name      string
	Qualifier string
	Args      []*Expr
	// Filter and Distinct belong to aggregate calls.
	Filter   *Expr
	Distinct bool
	// Place is where the parser found a literal, counted from 1.
	Place int
}

// Col returns a reference to a column.
func Col(name string) *Expr { return &Expr{Kind: Column, Name: name} }

// Op joins arguments with an infix operator.
func Op(operator string, args ...*Expr) *Expr { return &Expr{Kind: Infix, Name: operator, Args: args} }

// Fn returns a call.
func Fn(name string, args ...*Expr) *Expr { return &Expr{Kind: Call, Name: name, Args: args} }

// Not negates e.
func Not(e *Expr) *Expr { return &Expr{Kind: Prefix, Name: "NOT", Args: []*Expr{e}} }

// CastTo casts e to a type.
func CastTo(e *Expr, typ string) *Expr { return &Expr{Kind: Cast, Name: typ, Args: []*Expr{e}} }

// When returns value where condition holds and NULL elsewhere. A nil condition always holds.
func When(condition, value *Expr) *Expr {
	if condition == nil {
		return value
	}
	return &Expr{Kind: Case, Args: []*Expr{condition, value, Null}}
}

// The keyword constants.
var (
	True  = &Expr{Kind: Keyword, Name: "true"}
	False = &Expr{Kind: Keyword, Name: "false"}
	Null  = &Expr{Kind: Keyword, Name: "NULL"}
)

// And joins the conditions that are not nil. It returns nil if there are none.
func And(conditions ...*Expr) *Expr {
	var all []*Expr
	for _, c := range conditions {
		all = append(all, c.Conjuncts()...)
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return Op("AND", all...)
}

// Conjuncts splits a condition at its ANDs. A nil condition has none.
func (e *Expr) Conjuncts() []*Expr {
	if e == nil {
		return nil
	}
	if !e.Is(Infix, "AND") {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Is reports whether e has the kind and one of the names.
func (e *Expr) Is(kind Kind, names ...string) bool {
	return e.Kind == kind && slices.Contains(names, e.Name)
}

// Equal reports whether two expressions are written alike.
func (e *Expr) Equal(o *Expr) bool {
	if e == nil || o == nil {
		return e == o
	}
	return e.Kind == o.Kind && e.Kind != Unknown && e.Name == o.Name && e.Qualifier == o.Qualifier && e.Distinct == o.Distinct &&
		e.Filter.Equal(o.Filter) && slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// Find returns the first part of e, outermost first, that match accepts, or nil.
func (e *Expr) Find(match func(*Expr) bool) *Expr {
	if e == nil || match(e) {
		return e
	}
	for _, arg := range e.Args {
		if found := arg.Find(match); found != nil {
			return found
		}
	}
	return e.Filter.Find(match)
}

// Columns returns the names of the columns in e, each once.
func (e *Expr) Columns() []string {
	var names []string
	e.Find(func(part *Expr) bool {
		if part.Kind == Column && !slices.Contains(names, part.Name) {
			names = append(names, part.Name)
		}
		return false
	})
	return names
}

// JoinedName returns the name that a joined column has beside the columns of the table that it is joined to.
func (e *Expr) JoinedName() string { return e.Qualifier + "." + e.Name }

// HasJoined reports whether e reads a joined table.
func (e *Expr) HasJoined() bool {
	return e.Find(func(part *Expr) bool { return part.Kind == Joined }) != nil
}

// Replace copies e, outermost first. Where swap returns a part, that stands in and is not entered.
func (e *Expr) Replace(swap func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if swapped := swap(e); swapped != nil {
		return swapped
	}
	out := *e
	out.Args, out.Filter = make([]*Expr, len(e.Args)), e.Filter.Replace(swap)
	for i, arg := range e.Args {
		out.Args[i] = arg.Replace(swap)
	}
	return &out
}

// SQL returns e as the engine reads it. A nil condition is true.
func (e *Expr) SQL() string {
	if e == nil {
		return "true"
	}
	var b strings.Builder
	e.write(&b, Ident)
	return b.String()
}

// String returns e for people to read: names are not quoted.
func (e *Expr) String() string {
	var b strings.Builder
	e.write(&b, func(name string) string { return name })
	if e.Kind >= Infix && e.Kind <= In {
		return b.String()[1 : b.Len()-1]
	}
	return b.String()
}

func (e *Expr) write(b *strings.Builder, quote func(string) string) {
	list := func(open string, args []*Expr, separator, end string) {
		b.WriteString(open)
		for i, arg := range args {
			if i > 0 {
				b.WriteString(separator)
			}
			arg.write(b, quote)
		}
		b.WriteString(end)
	}
	switch e.Kind {
	case Column:
		b.WriteString(quote(e.Name))
	case Joined:
		b.WriteString(quote(e.JoinedName()))
	case String:
		b.WriteString(Text(e.Name))
	case Call:
		open := quote(e.Name) + "("
		if e.Name == "coalesce" || e.Name == "try" { // grammar, not functions
			open = e.Name + "("
		} else if e.Distinct {
			open += "DISTINCT "
		}
		list(open, e.Args, ", ", ")")
		if e.Filter != nil {
			list(" FILTER (WHERE ", []*Expr{e.Filter}, "", ")")
		}
	case Infix:
		list("(", e.Args, " "+e.Name+" ", ")")
	case Prefix:
		list("("+e.Name+" ", e.Args, "", ")")
	case Postfix:
		list("(", e.Args, "", " "+e.Name+")")
	case In:
		list("(", e.Args[:1], "", " IN ")
		list("(", e.Args[1:], ", ", "))")
	case Case:
		b.WriteString("CASE")
		for i := 0; i+1 < len(e.Args); i += 2 {
			list(" WHEN ", e.Args[i:i+2], " THEN ", "")
		}
		list(" ELSE ", e.Args[len(e.Args)-1:], "", " END")
	case Cast:
		list("CAST(", e.Args, "", " AS "+e.Name+")")
	case TryCast:
		list("TRY_CAST(", e.Args, "", " AS "+e.Name+")")
	case Number:
		if strings.HasPrefix(e.Name, "-") {
			fmt.Fprintf(b, "(%s)", e.Name)
		} else {
			b.WriteString(e.Name)
		}
	default:
		b.WriteString(e.Name)
	}
}

// List returns the expressions' SQL, joined with commas.
func List(exprs []*Expr) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.SQL()
	}
	return strings.Join(texts, ", ")
}
