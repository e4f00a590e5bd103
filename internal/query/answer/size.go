package answer

import (
	"unsafe"

	"github.com/stratad/stratad/internal/query/contract"
)

// encodedCopies is how many times over a row is held while it is sent: in two buffers, and in each as hex at worst.
const encodedCopies = 4

// Size returns the most memory that the answer takes while it is being sent.
func (a *Answer) Size() int64 {
	if a.Rows == nil {
		return 0
	}
	size := int64(a.Rows.Size())
	for _, column := range a.Bounds {
		size += int64(len(column)) * int64(unsafe.Sizeof(contract.Interval{}))
	}
	for _, column := range a.Rows.Columns {
		var start, longest uint32
		for _, end := range column.Ends {
			longest = max(longest, end-start)
			start = end
		}
		size += encodedCopies * int64(longest)
	}
	return size
}
