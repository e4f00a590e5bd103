package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/synopsis/sample"
)

// Bar is one stratum. Rank counts from 1, the largest.
type Bar struct {
	Rank  int    `json:"rank"`
	Label string `json:"label"`
	Rows  int64  `json:"rows"`
	Kept  int64  `json:"kept"`
}

const (
	maxBars  = 240
	maxLabel = 80
)

func sortBySize(strata []sample.Stratum) {
	slices.SortStableFunc(strata, func(a, b sample.Stratum) int { return cmp.Compare(b.Rows, a.Rows) })
}

// Chart sorts strata by size. Of more than fit, it takes some at even steps, from the largest to the smallest.
func Chart(strata []sample.Stratum) []Bar {
	sortBySize(strata)
	bars := make([]Bar, min(len(strata), maxBars))
	for i := range bars {
		at := i * (len(strata) - 1) / max(1, len(bars)-1)
		label := []rune(strata[at].Label)
		label = label[:min(len(label), maxLabel)]
		bars[i] = Bar{Rank: at + 1, Label: string(label), Rows: strata[at].Rows, Kept: strata[at].Kept}
	}
	return bars
}

// StrataPage is some of the Total strata that a search found.
type StrataPage struct {
	Total  int   `json:"total"`
	Strata []Bar `json:"strata"`
}

// List gives one page, counted from 0, of the strata whose labels hold a text in any case. The largest come first.
func List(strata []sample.Stratum, find string, page int) StrataPage {
	sortBySize(strata)
	find = strings.ToLower(find)
	found := StrataPage{Strata: []Bar{}}
	for i, s := range strata {
		if !strings.Contains(strings.ToLower(s.Label), find) {
			continue
		}
		if found.Total/pageRows == page {
			found.Strata = append(found.Strata, Bar{Rank: i + 1, Label: s.Label, Rows: s.Rows, Kept: s.Kept})
		}
		found.Total++
	}
	return found
}
