package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/answer"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sqlast"
)

// setting is what SET, RESET and SHOW can name.
type setting struct {
	get func(*Session) string
	set func(ctx context.Context, s *Session, value string) error
}

var settings = map[string]setting{
	"stratad.error":      contractSetting("error", func(c sqlast.Contract) string { return row.FormatFloat(c.Error, 64) }),
	"stratad.absolute":   contractSetting("absolute", func(c sqlast.Contract) string { return row.FormatFloat(c.Absolute, 64) }),
	"stratad.confidence": contractSetting("confidence", func(c sqlast.Contract) string { return row.FormatFloat(c.Confidence, 64) }),
	"stratad.behavior":   contractSetting("behavior", func(c sqlast.Contract) string { return string(c.Behavior) }),
	"timezone":           {get: func(s *Session) string { return cmp.Or(s.zone, "UTC") }, set: setZone},
}

func contractSetting(part string, get func(sqlast.Contract) string) setting {
	return setting{
		get: func(s *Session) string { return get(s.contract) },
		set: func(_ context.Context, s *Session, value string) error { return s.contract.Set(part, value) },
	}
}

func setZone(ctx context.Context, s *Session, value string) error {
	named, err := s.router.options.Compute.Query(engine.WithZone(ctx, value), "SELECT current_setting('TimeZone')")
	if errors.As(err, new(*engine.Error)) {
		return fmt.Errorf("no time zone %q; give a name such as Europe/Paris", value)
	}
	if err != nil {
		return err
	}
	if s.zone = named.Columns[0].Text(0); s.zone == "UTC" || s.zone == "Etc/UTC" {
		s.zone = ""
	}
	return nil
}

// settingName reads the name after the statement's first word.
func settingName(c *sqlast.Cursor) (name string, offset int) {
	c.Next()
	c.Take("session")
	if offset = c.Peek().From; c.Take("time", "zone") {
		return "timezone", offset
	}
	for name = c.Next().Value; c.Take("."); {
		name += "." + c.Next().Value
	}
	return strings.ToLower(name), offset
}

func findSetting(statement *sqlast.Statement, name string, offset int) (setting, error) {
	found, ok := settings[name]
	if !ok {
		return found, statement.Mistake(sqlast.NotAllowed, offset, fmt.Sprintf("no setting %q; %s", name, sqlast.Suggest(name, slices.Sorted(maps.Keys(settings)))))
	}
	return found, nil
}

func (s *Session) set(ctx context.Context, statement *sqlast.Statement) (*answer.Answer, error) {
	c := statement.Cursor()
	name, offset := settingName(c)
	found, err := findSetting(statement, name, offset)
	if err != nil {
		return nil, err
	}
	_ = c.Take("=") || c.Take("to")
	value, ok := c.Value()
	if !ok || c.Peek().Kind != sqlast.End {
		return nil, statement.Mistake(sqlast.Syntax, value.From, "expected one value, as in SET stratad.error = 0.05")
	}
	if value.Is("default") {
		value.Value = found.get(s.router.Session())
	}
	if err := found.set(ctx, s, value.Value); err != nil {
		return nil, statement.Mistake(sqlast.OutOfRange, value.From, name+": "+err.Error())
	}
	return answer.Done("SET"), nil
}

func (s *Session) reset(ctx context.Context, statement *sqlast.Statement) (*answer.Answer, error) {
	name, offset := settingName(statement.Cursor())
	if name == "all" {
		fresh := s.router.Session()
		s.contract, s.zone = fresh.contract, fresh.zone
		return answer.Done("RESET"), nil
	}
	found, err := findSetting(statement, name, offset)
	if err != nil {
		return nil, err
	}
	return answer.Done("RESET"), found.set(ctx, s, found.get(s.router.Session()))
}

func (s *Session) show(_ context.Context, statement *sqlast.Statement) (*answer.Answer, error) {
	name, _ := settingName(statement.Cursor())
	found, ok := settings[name]
	if !ok {
		return nil, nil // SHOW TABLES and its kin
	}
	rows := row.NewBatch(row.Schema{{Name: name, Type: row.String.Type()}})
	rows.Columns[0].AppendString(found.get(s))
	return answer.Of(rows, answer.Done("SHOW").Route), nil
}
