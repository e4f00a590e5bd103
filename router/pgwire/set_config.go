package pgwire

import (
	"context"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// setConfig is SELECT set_config(name, value, local), which is how a driver gives SET a parameter.
type setConfig struct {
	name, value string
	local       bool
}

// readSetConfig returns nil unless that call, of constants, is the whole statement.
func readSetConfig(s *parse.Statement) *setConfig {
	c := s.Cursor()
	if !c.Take("select", "set_config", "(") && !c.Take("select", "pg_catalog", ".", "set_config", "(") {
		return nil
	}
	name, comma, value := c.Next(), c.Next(), c.Next()
	local, ok := readLastBool(c)
	if name.Kind != parse.StringToken || !comma.Is(",") || value.Kind != parse.StringToken || !ok || c.Peek().Kind != parse.End {
		return nil
	}
	return &setConfig{strings.ToLower(name.Value), value.Value, local}
}

// readLastBool reads a call's last argument: true or false, as written or as a parameter is filled in.
func readLastBool(c *parse.Cursor) (value, ok bool) {
	if c.Take(",", "cast", "(") {
		value, err := strconv.ParseBool(c.Next().Value)
		return value, err == nil && c.Take("as", "boolean", ")", ")")
	}
	value = c.Take(",", "true", ")")
	return value, value || c.Take(",", "false", ")")
}

func setConfigAnswer(value string) *answer.Answer {
	rows := row.NewBatch(row.Schema{{Name: "set_config", Type: row.String.Type()}})
	rows.Columns[0].AppendString(value)
	return answer.Of(rows, answer.Route{})
}

func (call *setConfig) run(ctx context.Context, c *conn) (*output, error) {
	sql := "SET "
	if call.local {
		sql += "LOCAL "
	}
	s, err := parse.Scan(sql + ast.Ident(call.name) + " = " + ast.Text(call.value))
	if err != nil {
		return nil, err
	}
	if _, err := c.set(ctx, s); err != nil {
		return nil, err
	}
	result, err := c.session.ResultOf(setConfigAnswer(c.session.Settings()[call.name]))
	if err != nil {
		return nil, err
	}
	return outputOf(result), nil
}
