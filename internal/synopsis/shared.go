package synopsis

import (
	"context"

	"github.com/stratad/stratad/internal/row"
)

// Shared is what a table's synopses have worked out from the batch that they fold, one after another.
// They have many keys and totals in common, so the first does that work for all. Nobody may change a result.
type Shared map[sharedKey]Values

// Values is an expression's value for each row. Where Codes is set, the rows are in classes, and it has theirs.
type Values struct {
	row.Column
	Codes []int32
	// Failed marks the rows on which it fails. It may be nil.
	Failed []bool
}

// sharedKey knows some rows by their priorities' memory, which all views of one batch have in common.
type sharedKey struct {
	priorities *byte
	rows       int
	name       string
}

type sharing struct{}

// WithSharing returns a context under which Once keeps results. One goroutine uses it, while no batch changes.
func WithSharing(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharing{}, Shared{})
}

// Once returns what compute gives for a name and some rows, which have priorities.
func Once(ctx context.Context, b *row.Batch, name string, compute func() (Values, error)) (Values, error) {
	shared, _ := ctx.Value(sharing{}).(Shared)
	if shared == nil || b.Len() == 0 {
		return compute()
	}
	key := sharedKey{&b.Column(row.PriorityColumn).Data[0], b.Len(), name}
	if known, ok := shared[key]; ok {
		return known, nil
	}
	values, err := compute()
	if err == nil {
		shared[key] = values
	}
	return values, err
}
