package ast

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// FoldName lowers only ASCII letters, as the engine does when it compares names.
// By Unicode's rules, a CTE named sqlİte_master would pass for one of the engine's own views.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// ClockKeywords gives the types of the bare words that read the clock.
var ClockKeywords = map[string]string{
	"current_timestamp": "TIMESTAMP WITH TIME ZONE", "localtimestamp": "TIMESTAMP", "current_date": "DATE",
	"current_time": "TIME WITH TIME ZONE", "localtime": "TIME",
}

// Class is what a function's result depends on. A later class takes in the earlier ones.
type Class uint8

// The classes.
const (
	// Scalar depends on its arguments alone.
	Scalar Class = iota + 1
	// Volatile also depends on the time, the connection or chance.
	Volatile
	// Aggregate depends on many rows.
	Aggregate
)

// Suggest returns a remedy for a name that is not among the known ones: the nearest, or else the list.
func Suggest(name string, known []string) string {
	best, least := "", min(len(name)/3+2, 4)
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(known) == 0:
		return "there are none"
	}
	return "choose from " + strings.Join(known, ", ")
}
