package api

import (
	"encoding/json"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
)

// Query is the body of POST /v1/query.
type Query struct {
	SQL string `json:"sql"`
}

// Answer is its reply, as a client reads it.
type Answer struct {
	Columns []Column            `json:"columns"`
	Rows    [][]json.RawMessage `json:"rows"`
	// Bounds has nil for an exact value, and two nils for one that is too thin to bound.
	Bounds [][]*[2]*float64 `json:"bounds"`
	Facts
}

// Column is one column of an answer.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Facts is what an answer says of itself.
type Facts struct {
	Route        answer.Route `json:"route"`
	Exact        bool         `json:"exact"`
	AllGroups    bool         `json:"all_groups"`
	Confidence   float64      `json:"confidence"`
	MissedGroups int          `json:"missed_groups"`
	AsOfBatch    int64        `json:"as_of_batch"`
	AsOfTime     time.Time    `json:"as_of_time"`
	ElapsedMS    float64      `json:"elapsed_ms"`
	// Summary says all this in a line, for people.
	Summary string `json:"summary"`
	// Command names a statement that gives no rows, such as SET.
	Command string `json:"command,omitempty"`
}

// Failure is the body of any reply that is not a success.
type Failure struct {
	Error Problem `json:"error"`
}

// Problem is what went wrong.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Position counts the statement's characters from 1. It is absent where the failure has no one place.
	Position int `json:"position,omitempty"`
}

func (p *Problem) Error() string { return p.Message }
