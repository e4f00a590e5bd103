package rollup

import "slices"

const pageLength = 128

// pages is a growing array that is copied on write, so that a snapshot costs what the next batch touches.
type pages[T any] struct {
	pages []*[pageLength]T
	owned []bool // by page: no snapshot shares it
}

func (p *pages[T]) at(i int32) T { return p.pages[uint32(i)/pageLength][uint32(i)%pageLength] }

func (p *pages[T]) len() int { return len(p.pages) * pageLength }

// grow makes sure that there are at least n values.
func (p *pages[T]) grow(n int) {
	for len(p.pages)*pageLength < n {
		p.pages, p.owned = append(p.pages, new([pageLength]T)), append(p.owned, true)
	}
}

func (p *pages[T]) edit(i int32) *T {
	page := uint32(i) / pageLength
	if !p.owned[page] {
		p.pages[page], p.owned[page] = new(*p.pages[page]), true
	}
	return &p.pages[page][uint32(i)%pageLength]
}

// snapshot returns a read-only copy.
func (p *pages[T]) snapshot() pages[T] {
	clear(p.owned)
	return pages[T]{pages: slices.Clone(p.pages)}
}

// gather appends the values at the given places to out.
func gather[T any](out, values []T, places []int32) []T {
	out = slices.Grow(out, len(places))
	for _, i := range places {
		out = append(out, values[i])
	}
	return out
}
