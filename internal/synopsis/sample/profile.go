package sample

import (
	"math"
	"slices"
	"sync"

	"github.com/stratad/stratad/internal/row"
)

// Profile sums up some numbers. The zero value has none.
type Profile struct {
	Count, Mean, Min, Max float64
	// Squares is the sum of their squared distances from Mean.
	Squares float64
}

// Add takes in the values that are not NULL. null may be nil.
func (p *Profile) Add(values []float64, null []bool) {
	var origin, n, sum, squares float64
	least, most := math.Inf(1), math.Inf(-1)
	for i, v := range values {
		if null != nil && null[i] {
			continue
		}
		if n == 0 {
			origin = v // raw squares would cancel
		}
		if v < least {
			least = v
		}
		if v > most {
			most = v
		}
		n, sum, squares = n+1, sum+(v-origin), squares+(v-origin)*(v-origin)
	}
	if n == 0 {
		return
	}
	if p.Count > 0 {
		least, most = min(least, p.Min), max(most, p.Max)
	}
	shift, share := origin+sum/n-p.Mean, n/(p.Count+n)
	p.Squares += max(0, squares-sum*sum/n) + shift*shift*p.Count*share
	p.Count, p.Mean, p.Min, p.Max = p.Count+n, p.Mean+shift*share, least, most
}

// Profiles returns a numeric column's sampled values, summed up by cell. The view's first query works them out, for all.
func (v *View) Profiles(column string) []Profile {
	profiles, _ := v.profiles.LoadOrStore(column, sync.OnceValue(func() []Profile { return v.profile(column) }))
	made, _ := profiles.(func() []Profile)
	return made()
}

func (v *View) profile(name string) []Profile {
	profiles := make([]Profile, len(v.Cells))
	reading := v.Read(slices.Repeat([]float64{1}, len(v.Cells)))
	scratch := row.NewScratch()
	defer scratch.Release()
	for _, s := range reading.Segments {
		column := &s.Batch.Columns[reading.Schema.Index(name)]
		values := column.FloatsIn(scratch)
		for _, stretch := range s.Stretches {
			var null []bool
			if column.Nulls != nil {
				null = column.Nulls[stretch.From:stretch.To]
			}
			profiles[stretch.Cell].Add(values[stretch.From:stretch.To], null)
		}
	}
	return profiles
}
