package datafile

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

const (
	// The header is looked for in this much of a file.
	headLines, headBytes = 200, 256 << 10
	// maxFields bounds the engine's memory, which takes room for 2,048 values of each field at once.
	maxFields = 2048
)

// excerpt is some lines of a file, which it numbers from 1.
type excerpt [][]byte

// excerpt starts at the given line. Lines that are empty do not count towards its length.
func (f *File) excerpt(from int) (excerpt, error) {
	var e excerpt
	filled, size := 0, 0
	err := f.eachLine(func(number int, line []byte) error {
		if number < from {
			return nil
		}
		e = append(e, bytes.Clone(line))
		size += len(line) + 1
		if len(line) > 0 {
			filled++
		}
		if filled == headLines || size > headBytes {
			return errEnough
		}
		return nil
	})
	return e, unlessEnough(err)
}

func (e excerpt) eachLine(yield func(number int, line []byte) error) error {
	for i, line := range e {
		if err := yield(i+1, line); err != nil {
			return err
		}
	}
	return nil
}

// most returns how often the delimiter occurs in the line that has it most.
func (e excerpt) most(delimiter rune) (n int) {
	for _, line := range e {
		n = max(n, bytes.Count(line, []byte(string(delimiter))))
	}
	return n
}

// head is an excerpt as one delimiter splits it.
type head struct {
	delimiter rune
	// records leaves out the empty ones, and stops at unread, if that has a line.
	records []record
	unread  unreadLine
	// widest is the most fields of any record, and usual the number that most have, of those that have several.
	widest, usual int
	// agreeing counts the records of the usual width.
	agreeing int
}

func (f *File) split(ctx context.Context, e excerpt, delimiter rune) (head, error) {
	// Delimiters in quotes would make a count of them far too high, so the width starts low.
	most := e.most(delimiter)
	for width := 64; ; width = min(2*width, maxFields) {
		h := head{delimiter: delimiter}
		widths := map[int]int{}
		err := f.records(ctx, e.eachLine, delimiter, width, func(r record) error {
			n := len(r.cells)
			h.widest = max(h.widest, n)
			if r.filled() == 0 {
				return nil
			}
			h.records = append(h.records, record{r.line, slices.Clone(r.cells)})
			widths[n]++
			if n > 1 && widths[n] > h.agreeing {
				h.usual, h.agreeing = n, widths[n]
			}
			return nil
		})
		if !errors.As(err, &h.unread) {
			return h, err
		}
		// A record of several lines may have more fields than any one of them.
		if h.unread.open || width == maxFields || 4*most < width {
			return h, nil
		}
	}
}
