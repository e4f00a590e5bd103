package row

// Mark says what a row of a change stream stands for. A row with no mark is a new version of its key.
type Mark struct {
	Row  int32
	Kind MarkKind
	// Column is for Unchanged: a place among the table's declared columns.
	Column int32
}

// MarkKind is what a mark says.
type MarkKind uint8

const (
	// Deleted removes the row's key. Its other columns are ignored.
	Deleted MarkKind = iota + 1
	// Truncated removes all earlier rows. All its columns are ignored.
	Truncated
	// Unchanged keeps the stored value of one column, which is NULL in the row. A row may have several.
	Unchanged
	// Moved follows a Deleted row whose key has changed, and has the new key.
	// Unchanged then keeps the old key's values.
	Moved
)
