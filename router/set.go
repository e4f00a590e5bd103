package router

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// settingName reads the name after the statement's first word.
func settingName(c *parse.Cursor) string {
	c.Next()
	if c.Take("session", "authorization") {
		return "session_authorization"
	}
	switch _ = c.Take("session") || c.Take("local"); {
	case c.Take("time", "zone"):
		return "timezone"
	case c.Take("transaction", "isolation", "level"):
		return "transaction_isolation"
	case c.Take("names"):
		return "client_encoding"
	case c.Take("schema"):
		return "search_path"
	}
	name := c.Next().Value
	if c.Take(".") {
		name += "." + c.Next().Value
	}
	return strings.ToLower(name)
}

// unknownSetting has PostgreSQL's state for it.
var unknownSetting = answer.Code{Name: answer.NotAllowed.Name, Status: answer.NotAllowed.Status, SQLState: "42704"}

func (s *Session) change(ctx context.Context, name, value string) error {
	found, ok := settings[name]
	if !ok {
		remedy := ast.Suggest(name, slices.Sorted(maps.Keys(settings)))
		if !strings.HasSuffix(remedy, "?") {
			remedy = "SHOW ALL lists them"
		}
		return unknownSetting.Fail("no setting %q; %s", name, remedy)
	}
	if err := found.set(ctx, s, value); err != nil {
		return answer.OutOfRange.Fail("%s: %v", name, err)
	}
	return nil
}

func (s *Session) defaults() map[string]string {
	if s.initial != nil {
		return s.initial
	}
	return s.router.Session().Settings()
}

func (s *Session) set(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	c := statement.Cursor()
	name := settingName(c)
	_ = c.Take("=") || c.Take("to")
	var values []string
	for more := true; more; more = c.Take(",") {
		c.Take("+")
		value, ok := c.Value()
		if !ok || (c.Peek().Kind != parse.End && !c.Peek().Is(",")) {
			return nil, statement.Mistake(parse.Syntax, value.From, "expected one value, as in SET stratad.error = 0.05")
		}
		if value.Is("default") || (value.Is("local") && name == "timezone") {
			value.Value = s.defaults()[name]
		}
		values = append(values, value.Value)
	}
	return answer.Done("SET"), s.change(ctx, name, strings.Join(values, ", "))
}

func (s *Session) reset(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	name := settingName(statement.Cursor())
	if name == "all" {
		return answer.Done("RESET"), s.Restore(ctx, s.defaults())
	}
	return answer.Done("RESET"), s.change(ctx, name, s.defaults()[name])
}

// capitalized holds the settings whose names PostgreSQL shows with capitals.
var capitalized = map[string]string{"timezone": "TimeZone", "datestyle": "DateStyle", "intervalstyle": "IntervalStyle"}

func (s *Session) show(_ context.Context, statement *parse.Statement) (*answer.Answer, error) {
	c, text := statement.Cursor(), row.String.Type()
	name := settingName(c)
	var rows *row.Batch
	switch _, known := settings[name]; {
	case known:
		rows = row.NewBatch(row.Schema{{Name: cmp.Or(capitalized[name], name), Type: text}})
		rows.Columns[0].AppendString(s.Setting(name))
	case name == "all" && c.Peek().Kind == parse.End:
		rows = row.NewBatch(row.Schema{{Name: "name", Type: text}, {Name: "setting", Type: text}})
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			rows.Columns[0].AppendString(name)
			rows.Columns[1].AppendString(s.Setting(name))
		}
	default:
		return nil, nil // SHOW TABLES and its kin
	}
	return answer.Of(rows, answer.Done("SHOW").Route), nil
}
