package answer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Code is a kind of failure, as each protocol names it.
type Code struct {
	Name     string
	Status   int
	SQLState string
}

// The codes. Clients match on their names, so those never change.
var (
	BadRequest     = Code{"bad_request", http.StatusBadRequest, "08P01"}
	SyntaxError    = Code{"syntax_error", http.StatusBadRequest, "42601"}
	InvalidQuery   = Code{"invalid_query", http.StatusBadRequest, "42000"}
	UnknownTable   = Code{"unknown_table", http.StatusBadRequest, "42P01"}
	Duplicate      = Code{"duplicate_table", http.StatusConflict, "42P07"}
	OutOfRange     = Code{"out_of_range", http.StatusBadRequest, "22023"}
	DataError      = Code{"data_error", http.StatusBadRequest, "22000"}
	NotAllowed     = Code{"not_allowed", http.StatusForbidden, "42501"}
	NotFound       = Code{"not_found", http.StatusNotFound, "42704"}
	TooLarge       = Code{"too_large", http.StatusRequestEntityTooLarge, "54000"}
	CannotAnswer   = Code{"cannot_answer", http.StatusUnprocessableEntity, "0A000"}
	ContractMissed = Code{"contract_missed", http.StatusUnprocessableEntity, "P0001"}
	OutOfMemory    = Code{"out_of_memory", http.StatusInsufficientStorage, "53200"}
	DiskFull       = Code{"disk_full", http.StatusInsufficientStorage, "53100"}
	TimedOut       = Code{"timed_out", http.StatusGatewayTimeout, "57014"}
	Busy           = Code{"busy", http.StatusTooManyRequests, "53000"}
	Canceled       = Code{"canceled", http.StatusServiceUnavailable, "57014"}
	Unreachable    = Code{"base_unreachable", http.StatusServiceUnavailable, "58000"}
	Internal       = Code{"internal", http.StatusInternalServerError, "XX000"}
)

// Failure is an error with its code.
type Failure struct {
	Code
	Message string
	// Position counts the statement's characters from 1. It is 0 where the failure has no one place.
	Position int
}

func (f *Failure) Error() string { return f.Message }

// Fail returns a failure with this code.
func (c Code) Fail(format string, args ...any) *Failure {
	return &Failure{Code: c, Message: fmt.Sprintf(format, args...)}
}

var (
	faultCodes = map[parse.Fault]Code{
		parse.Syntax: SyntaxError, parse.NotAllowed: NotAllowed, parse.OutOfRange: OutOfRange, parse.TooLarge: TooLarge, parse.UnknownTable: UnknownTable,
	}
	classCodes = map[string]Code{
		"Parser": SyntaxError, "Syntax": SyntaxError, "Binder": InvalidQuery, "Catalog": InvalidQuery, "Mismatch Type": InvalidQuery,
		"Parameter Not Allowed": InvalidQuery, "Not implemented": CannotAnswer, "Permission": NotAllowed, "Out of Memory": OutOfMemory,
		"Conversion": DataError, "Invalid Input": DataError, "Out of Range": DataError, "Divide by Zero": DataError, "Invalid": DataError,
		"Connection": Unreachable, "ClickHouse Memory": OutOfMemory,
	}
)

// Classify gives any error its code.
func Classify(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	f := &Failure{Code: Internal, Message: err.Error()}
	if mistake, ok := errors.AsType[*parse.Error](err); ok {
		f.Code, f.Position = faultCodes[mistake.Fault], mistake.Position
	}
	if reported, ok := errors.AsType[*engine.Error](err); ok && classCodes[reported.Class()] != (Code{}) {
		f.Code = classCodes[reported.Class()]
	}
	switch {
	case basetable.S3Down(err):
		f.Code = Unreachable
	case errors.Is(err, engine.ErrTooLarge):
		f.Code, f.Message = TooLarge, f.Message+"; filter first, group more coarsely or add a LIMIT"
	case errors.Is(err, context.Canceled), errors.Is(err, engine.ErrClosed):
		f.Code, f.Message = Canceled, "the query was canceled"
	}
	return f
}
