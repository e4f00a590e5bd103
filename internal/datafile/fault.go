package datafile

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/stratad/stratad/internal/engine"
)

var errNotUTF8 = errors.New("this is not UTF-8 text; save the file as UTF-8")

// badRow is a fault of the row in hand. The loop that gave out the row says where it lies.
type badRow struct{ error }

func (b badRow) Unwrap() error { return b.error }

// at puts a line's or a row's number before a badRow, and leaves any other error as it is.
func at(unit string, number int64, err error) error {
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[badRow](err); ok {
		return fmt.Errorf("%s %d: %w", unit, number, bad.error)
	}
	return err
}

// descriptor is a name that needs no escaping, where the engine would take the file's own for a pattern.
func descriptor(fd uintptr) string { return fmt.Sprintf("/dev/fd/%d", fd) }

var anyDescriptor = regexp.MustCompile(`/dev/fd/\d+`)

// plain cuts the engine's report down to its first paragraph: the rest is of options that users cannot set.
func (f *File) plain(err error) error {
	reported, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	message, _, _ := strings.Cut(reported.Message, "\n\n")
	message = anyDescriptor.ReplaceAllLiteralString(message, path.Base(f.Path))
	return errors.New(strings.ReplaceAll(message, "\n", "; "))
}

// Ambiguity is a value that can be read in two ways. The caller adds how its users say which.
type Ambiguity struct {
	// Date is false for a number.
	Date     bool
	Line     int
	Column   string
	Value    string
	Readings [2]string
}

func (a *Ambiguity) Error() string {
	return fmt.Sprintf("line %d: %s: %q can be %s or %s", a.Line, a.Column, a.Value, a.Readings[0], a.Readings[1])
}
