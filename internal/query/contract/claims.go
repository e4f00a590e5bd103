package contract

// Claims is what an outer query makes of a partial's groups. All its lists are by group, gaps included.
type Claims struct {
	// Stages choose the groups, each among those that the one before has left.
	Stages []Stage
	// Values has each inexact expression that the answer shows or is sorted by.
	Values [][]Estimate
}

// Stage keeps the groups that meet its conditions, and of those the ones that its cut takes.
type Stage struct {
	Conditions []Condition
	// Cut is nil where there is no LIMIT or OFFSET.
	Cut *Cut
}

// Condition is one conjunct of HAVING or of an outer WHERE.
type Condition struct {
	// Holds is its outcome, were the estimates true.
	Holds []bool
	// Margins has the differences whose signs decide that outcome.
	Margins [][]Estimate
	// ReadsKeys is true if it names a group column.
	ReadsKeys bool
}

// Cut takes some of the groups in order.
type Cut struct {
	// Order lists all groups as they sort, were the estimates true.
	Order []int32
	// Ranks is each group's place by the leading sort keys that are exact. Groups that tie on those share a rank.
	Ranks []int32
	// ReadsKeys is true if those keys name a group column.
	ReadsKeys bool
	// Contest has the first sort key that is an estimate, or is nil.
	Contest    []Estimate
	Descending bool
	// Limit is math.MaxInt32 where there is only an offset.
	Offset, Limit int

	places []int32 // in Order, by group
}
