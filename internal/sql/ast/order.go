package ast

// Order is a sort key.
type Order struct {
	Expr       *Expr
	Descending bool
	// Nulls is "NULLS FIRST", or else empty for last.
	Nulls string
}

// SQL returns the key as ORDER BY takes it.
func (o Order) SQL() string {
	if o.Descending {
		return o.Expr.SQL() + " DESC " + o.Nulls
	}
	return o.Expr.SQL() + " ASC " + o.Nulls
}
