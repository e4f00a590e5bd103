package rollup

// weighed says that the value at entries[i] counts toward into[i], rows[i] times.
type weighed struct {
	entries, into []int32
	rows          []int64
}

func (w *weighed) append(entry, into int32, rows int64) {
	w.entries, w.into, w.rows = append(w.entries, entry), append(w.into, into), append(w.rows, rows)
}

// weigh returns some groups' entries and rows, in memory that lasts until its next call.
func (w *weighed) weigh(v *View, entries, groups, into []int32) weighed {
	w.entries, w.rows = grown(w.entries, len(groups)), grown(w.rows, len(groups))
	own, rows := weighed{w.entries[:len(groups)], into, w.rows[:len(groups)]}, v.rows
	for i, g := range groups {
		own.entries[i], own.rows[i] = entries[g], rows.at(g)
	}
	return own
}

// pairs counts rows by a query's group and the entry of a value. Most pairs come many times over.
type pairs struct {
	// table has the first groups' counts, up to most, with width entries for each. The others' are listed.
	table       []int64
	width, most int
	listed      weighed
}

func (q *Query) newPairs(value *term) *pairs {
	const mostCounts = 1 << 21
	width := max(value.values.Len(), 1)
	return &pairs{width: width, most: min(2*q.Groups, mostCounts) / width * width}
}

func (p *pairs) add(w weighed, n int) {
	p.table = grown(p.table, min(n*p.width, p.most))
	table, width := p.table, p.width
	for i, entry := range w.entries {
		if at := int(w.into[i])*width + int(entry); at < len(table) {
			table[at] += w.rows[i]
		} else {
			p.listed.append(entry, w.into[i], w.rows[i])
		}
	}
}

func (p *pairs) absorb(other *pairs, into []int32, n int) {
	w := other.list()
	w.into = gather(w.into[:0], into, w.into)
	p.add(w, n)
}

// list ends the counting. A pair may be in the result more than once.
func (p *pairs) list() weighed {
	for at, rows := range p.table {
		if rows > 0 {
			p.listed.append(int32(at%p.width), int32(at/p.width), rows)
		}
	}
	return p.listed
}
