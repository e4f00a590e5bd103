package estimate

// pull is how much one more row would move an estimate: a + b d + c d², where d is its value less the centre.
type pull struct{ a, b, c, centre float64 }

func (p pull) at(y float64) float64 { return p.a + (y-p.centre)*(p.b+p.c*(y-p.centre)) }

// pullIn returns the aggregate's in a group, times a factor.
func (l *leaf) pullIn(group int, factor float64) pull {
	switch value := l.values[group]; {
	case l.counted:
		return pull{a: factor}
	case l.call.Name == "sum":
		return pull{b: factor}
	case l.call.Name == "avg":
		return pull{b: factor / l.count[group], centre: l.mean[group]}
	case l.rooted():
		c := factor / l.divisor(group) / (2 * value)
		return pull{a: -c * value * value, c: c, centre: l.mean[group]}
	default:
		c := factor / l.divisor(group)
		return pull{a: -c * value, c: c, centre: l.mean[group]}
	}
}

// influence adds, to each of a run's z, how much one more such row would move the line.
func (t term) influence(run run, z []float64) {
	l, p := t.leaf, t.pull
	if l.byTotals(run.cell) {
		return
	}
	switch {
	case l.null != nil:
		for k, null := range l.null[run.from:run.to] {
			if y := 0.0; !null {
				if l.y != nil {
					y = l.y[int(run.from)+k]
				}
				z[k] += p.at(y)
			}
		}
	case l.y == nil:
		for k := range z {
			z[k] += p.a
		}
	default:
		for k, y := range l.y[run.from:][:len(z)] {
			z[k] += p.at(y)
		}
	}
}
