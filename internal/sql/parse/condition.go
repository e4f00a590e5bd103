package parse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Condition checks a condition on one row, and returns SQL that means the same whenever it runs: its clock stands at now.
func Condition(ctx context.Context, db *engine.DB, schema row.Schema, text string, now time.Time) (string, error) {
	s, err := Scan(text)
	if err != nil {
		return "", err
	}
	c := s.Cursor()
	if c.Take("where"); c.Peek().Kind == End {
		return "", errors.New("give a condition, such as date < '2001-01-01', or true for every row")
	}
	moment := "TIMESTAMP " + ast.Text(now.UTC().Format("2006-01-02 15:04:05.999999"))
	var stopped strings.Builder
	for from := c.Peek().From; c.Peek().Kind != End; {
		t := c.Next()
		stopped.WriteString(text[from:t.From])
		from = t.To
		name := strings.ToLower(t.Value)
		kind, clock := ast.ClockKeywords[name]
		clock = clock && schema.Index(name) < 0
		if ahead := *c; (clock || name == "now" || name == "today") && ahead.Take("(") && ahead.Peek().Is(")") {
			from, clock = ahead.Next().To, true
			*c, kind = ahead, cmp.Or(kind, map[string]string{"now": "TIMESTAMPTZ", "today": "DATE"}[name])
		}
		if clock && t.Kind == Word {
			fmt.Fprintf(&stopped, "CAST(%s AS %s)", moment, kind)
		} else {
			stopped.WriteString(text[t.From:from])
		}
	}
	e, err := OverRow(ctx, db, schema, stopped.String())
	switch {
	case err != nil:
		return "", err
	case e.Type.Kind != row.Bool || e.Alias != "":
		return "", fmt.Errorf("%s is not a condition; write one that is true or false, such as date < '2001-01-01'", text)
	}
	return e.SQL, nil
}
