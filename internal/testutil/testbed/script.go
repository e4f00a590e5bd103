package testbed

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/router"
	"github.com/stretchr/testify/require"
)

// Scripts runs each file in a folder as a script. A step is a line with its command, then
// its text, a line of "----" and its output. `go test -rewrite` fills the outputs in.
//
//	config      opens the daemon with this YAML, or restarts it
//	load TABLE  adds this query's rows, and waits for refills
//	run JOB     runs a job
//	verify      prints what verify finds
//	ask         prints each line's route, and fails unless its answer agrees with the oracle's
//	show        prints this statement's rows or its error, with no oracle
//
// `ask why` prints the route's reason too. The steps after a config share one session.
// A line that ends in "-- means SQL" is held to the oracle's answer to that.
func Scripts(t *testing.T, dir string) {
	datadriven.Walk(t, dir, func(t *testing.T, path string) {
		t.Parallel()
		s := &script{}
		datadriven.RunTest(t, path, func(_ *testing.T, step *datadriven.TestData) string { return s.step(t, step) })
	})
}

type script struct {
	*Bed
	session *router.Session
}

func (s *script) step(t *testing.T, step *datadriven.TestData) string {
	var lines []string
	switch step.Cmd {
	case "config":
		if s.Bed == nil {
			s.Bed = New(t, step.Input)
		} else {
			s.Restart(step.Input)
		}
		s.session = s.Router().Session()
	case "load":
		s.Load(step.CmdArgs[0].Key, step.Input)
		s.Settle()
	case "run":
		s.Run(step.CmdArgs[0].Key)
	case "verify":
		lines = s.Differences()
	case "ask":
		for sql := range strings.SplitSeq(step.Input, "\n") {
			lines = append(lines, s.ask(step, sql))
		}
	case "show":
		a, err := s.session.Execute(t.Context(), step.Input)
		if err != nil {
			f := answer.Classify(err)
			return f.Name + ": " + strings.ReplaceAll(f.Message, "\n\n", "\n")
		}
		s.Settle()
		lines = Lines(a)
	default:
		step.Fatalf(t, "no command %s", step.Cmd)
	}
	return strings.Join(lines, "\n")
}

var errorClause = regexp.MustCompile(`(?i)\bWITH ERROR\b.*`)

// scriptSlack leaves a right 95% interval no real chance to fail a script. The accuracy suite checks coverage.
const scriptSlack = 2.5

func (s *script) ask(step *datadriven.TestData, sql string) string {
	sql, meaning, _ := strings.Cut(sql, " -- means ")
	a, err := s.session.Execute(s.T.Context(), sql)
	if err != nil {
		return answer.Classify(err).Name
	}
	zone, err := s.session.Execute(s.T.Context(), "SHOW timezone")
	require.NoError(s.T, err)
	truth := s.Truth(engine.WithZone(s.T.Context(), Lines(zone)[0]), errorClause.ReplaceAllString(cmp.Or(meaning, sql), ""))
	if err := Compare(a, truth, scriptSlack); err != nil {
		s.T.Errorf("%s: %s\nfrom %s %s: %v", step.Pos, sql, a.Route.Kind, a.Route.Name, err)
	}
	line := fmt.Sprintf("%s %s", a.Route.Kind, a.Route.Name)
	if a.Exact && a.Route.Kind == answer.Sample {
		line += ", exact"
	}
	if step.HasArg("why") {
		line += ": " + a.Route.Reason
	}
	return line
}
