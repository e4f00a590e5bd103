package row

// Batch is a set of columns of equal length. It has at least one column.
type Batch struct {
	Schema  Schema
	Columns []Column
}

// NewBatch returns an empty batch.
func NewBatch(schema Schema) *Batch {
	b := &Batch{Schema: schema, Columns: make([]Column, len(schema))}
	for i, f := range schema {
		b.Columns[i].Type = f.Type
	}
	return b
}

// Add puts a column at the end.
func (b *Batch) Add(name string, c Column) {
	b.Schema = b.Schema.With(Field{Name: name, Type: c.Type})
	b.Columns = append(b.Columns[:len(b.Columns):len(b.Columns)], c)
}

// Column returns the column with the given name, which must exist.
func (b *Batch) Column(name string) *Column { return &b.Columns[b.Schema.Index(name)] }

// Len returns the number of rows.
func (b *Batch) Len() int { return b.Columns[0].Len() }

// Size returns the bytes that the values take.
func (b *Batch) Size() int {
	n := 0
	for i := range b.Columns {
		c := &b.Columns[i]
		n += len(c.Data) + 4*len(c.Ends) + len(c.Nulls)
	}
	return n
}

// AppendRows adds the given rows of src, whose first columns have b's types.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i := range b.Columns {
		b.Columns[i].AppendRows(&src.Columns[i], rows)
	}
}

// AppendAll adds every row of src, whose first columns have b's types.
func (b *Batch) AppendAll(src *Batch) {
	for i := range b.Columns {
		b.Columns[i].AppendAll(&src.Columns[i])
	}
}

// Take returns the given rows as a new batch.
func (b *Batch) Take(rows []int32) *Batch {
	out := NewBatch(b.Schema)
	out.AppendRows(b, rows)
	return out
}

// Head returns the first n columns, sharing their values.
func (b *Batch) Head(n int) *Batch { return &Batch{Schema: b.Schema[:n:n], Columns: b.Columns[:n:n]} }

// Truncate drops all but the first n rows, and any half-written row.
func (b *Batch) Truncate(n int) {
	for i := range b.Columns {
		b.Columns[i].Truncate(n)
	}
}

// Count returns the rows in all the batches.
func Count(batches []*Batch) int {
	n := 0
	for _, b := range batches {
		n += b.Len()
	}
	return n
}

// Sequence returns 0, 1, ... n-1.
func Sequence(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// SortBy is a stable counting sort of rows by keys[row], which is below count.
func SortBy(rows, keys []int32, count int) []int32 {
	next := make([]int32, count+1)
	for _, i := range rows {
		next[keys[i]+1]++
	}
	for k := range count {
		next[k+1] += next[k]
	}
	sorted := make([]int32, len(rows))
	for _, i := range rows {
		sorted[next[keys[i]]] = i
		next[keys[i]]++
	}
	return sorted
}
