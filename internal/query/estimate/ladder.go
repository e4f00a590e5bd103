package estimate

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/reservoir"
)

// ladder has the level of each of a confidence's rungs.
type ladder [contract.Rungs]*reservoir.Level

// A ladder takes longer to make than a query to answer. This fails only for a size below 1.
var ladders, _ = lru.New[float64, *ladder](16)

func ladderOf(confidence float64) *ladder {
	l, ok := ladders.Get(confidence)
	if !ok {
		l = &ladder{}
		for rung := range l {
			l[rung] = reservoir.NewLevel(contract.Tail(confidence, rung))
		}
		ladders.Add(confidence, l)
	}
	return l
}
