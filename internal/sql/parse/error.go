package parse

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Fault is a kind of mistake in a statement.
type Fault uint8

// The faults.
const (
	Syntax Fault = iota
	NotAllowed
	OutOfRange
	TooLarge
	UnknownTable
)

// Error is a mistake in a statement.
type Error struct {
	Fault   Fault
	Message string
	// Position counts characters from 1, as PostgreSQL does. It is 0, with Line
	// and Column, where the mistake has no one place.
	Position, Line, Column int
}

func (e *Error) Error() string {
	if e.Position == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// Mistake reports a mistake at a byte offset in the statement, or nowhere if that is negative.
func (s *Statement) Mistake(fault Fault, offset int, message string) *Error {
	if s.written != nil {
		return s.written.Mistake(fault, s.writtenOffset(offset), message)
	}
	e := &Error{Fault: fault, Message: message}
	if offset >= 0 {
		before := s.Source[:min(offset, len(s.Source))]
		e.Position, e.Line = utf8.RuneCountInString(before)+1, strings.Count(before, "\n")+1
		e.Column = utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	}
	return e
}
