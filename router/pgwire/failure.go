package pgwire

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
)

// The codes that only this protocol has.
var (
	badLogin           = answer.Code{SQLState: "28000"}
	badParameter       = answer.Code{SQLState: "22P02"}
	noTransaction      = answer.Code{SQLState: "25P01"}
	failedTransaction  = answer.Code{SQLState: "25P02"}
	unknownSavepoint   = answer.Code{SQLState: "3B001"}
	unknownStatement   = answer.Code{SQLState: "26000"}
	unknownPortal      = answer.Code{SQLState: "34000"}
	duplicateStatement = answer.Code{SQLState: "42P05"}
	duplicatePortal    = answer.Code{SQLState: "42P03"}
	cannotMove         = answer.Code{SQLState: "55000"}
	idleTooLong        = answer.Code{SQLState: "57P05"}

	errShutdown   = answer.Code{SQLState: "57P01"}.Fail("stratad is shutting down")
	errTerminated = answer.Code{SQLState: "57P01"}.Fail("pg_terminate_backend ended the connection")
)

// finerStates tells apart, by their words, the engine's errors that PostgreSQL gives codes of their own.
var finerStates = []struct{ words, state string }{
	{"Referenced column", "42703"}, {"does not have a column named", "42703"}, {"Ambiguous reference", "42702"},
	{"Function with name", "42883"}, {"No function matches", "42883"}, {"must appear in the GROUP BY", "42803"},
	{"Could not convert", "22P02"}, {"Out of Range Error", "22003"}, {"ivision by zero", "22012"},
}

func response(severity string, err error) *pgproto3.ErrorResponse {
	f := answer.Classify(err)
	r := &pgproto3.ErrorResponse{Severity: severity, SeverityUnlocalized: severity, Code: f.SQLState, Message: withoutNUL(f.Message), Position: int32(f.Position)}
	if reported, ok := errors.AsType[*engine.Error](err); ok {
		first, _, _ := strings.Cut(reported.Message, "\n")
		for _, finer := range finerStates {
			if strings.Contains(first, finer.words) {
				r.Code = finer.state
				break
			}
		}
	}
	return r
}

// withoutNUL keeps a message that quotes data from ending its field early.
func withoutNUL(message string) string { return strings.ReplaceAll(message, "\x00", `\0`) }

// notice sends a NOTICE or a WARNING, unless client_min_messages hides it.
func (c *conn) notice(severity, message string) {
	if least := c.session.Setting("client_min_messages"); least == "error" || (least == "warning" && severity == "NOTICE") {
		return
	}
	code := "00000"
	if severity == "WARNING" {
		code = "01000"
	}
	c.backend.Send(&pgproto3.NoticeResponse{Severity: severity, SeverityUnlocalized: severity, Code: code, Message: withoutNUL(message)})
}
