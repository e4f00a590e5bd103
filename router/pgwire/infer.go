package pgwire

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/engine"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/sql/parse"
)

// probes are tried in turn where the engine leaves a parameter's type open, as in delay * $1.
var probes = []struct {
	oid pgvalue.OID
	sql string
}{
	{pgtype.TextOID, "CAST('day' AS VARCHAR)"}, {pgtype.NumericOID, "0.5"}, {pgtype.Int4OID, "1"},
	{pgtype.IntervalOID, "INTERVAL '1 day'"}, {pgtype.TimestampOID, "TIMESTAMP '2000-01-01'"},
}

// maxProbed bounds the parameters of a statement that are looked at one by one.
const maxProbed = 16

// inferTypes gives each parameter that was declared with no type the one that its place asks for, or else text.
// A mistake in the statement is left to be reported once it is described or run.
func (c *conn) inferTypes(ctx context.Context, s *statement) {
	open := false
	for _, p := range s.places {
		if p.clause != nil {
			s.types[p.index] = cmp.Or(s.types[p.index], p.clause.oid)
		}
		open = open || s.types[p.index] == 0
	}
	if open {
		found, _ := c.bindWith(ctx, s, parameterName)
		for _, p := range s.places {
			s.types[p.index] = cmp.Or(s.types[p.index], typeFound(found, p))
		}
	}
	// The engine stops at the first place that leaves the type open, so the rest are asked about alone.
	probed := 0
	for _, p := range s.places {
		if s.types[p.index] == 0 && probed < maxProbed {
			probed++
			s.types[p.index] = c.probe(ctx, s, p)
		}
		if p.member != "" {
			s.types[p.index] = cmp.Or(s.types[p.index], pgtype.TextArrayOID)
		}
	}
	for i := range s.types {
		s.types[i] = cmp.Or(s.types[i], pgtype.TextOID)
	}
}

func parameterName(p place) string { return fmt.Sprintf("$p%d", p.index) }

// typeFound returns 0 where the engine named no type.
func typeFound(found map[string]engine.Output, p place) pgvalue.OID {
	switch o := found[parameterName(p)[1:]]; {
	case o == engine.Output{}:
		return 0
	case p.member != "":
		return pgvalue.Of(o).Array
	default:
		return pgvalue.Of(o).OID
	}
}

// bindWith binds the statement with the given text for each parameter that has no type yet.
func (c *conn) bindWith(ctx context.Context, s *statement, text func(place) string) (map[string]engine.Output, error) {
	sql := s.fill(func(p place) string {
		switch {
		case s.types[p.index] != 0:
			return c.example(s, p)
		case p.member != "":
			return p.member.of(text(p))
		}
		return text(p)
	})
	if scanned, err := parse.Scan(sql); err == nil && s.word == "declare" {
		if d, err := readDeclaration(scanned); err == nil {
			sql = sql[d.query.From:max(d.query.From, d.query.To)]
		}
	}
	return c.session.Parameters(ctx, sql)
}

// probe returns one parameter's type, or 0.
func (c *conn) probe(ctx context.Context, s *statement, target place) pgvalue.OID {
	with := func(sql string) (map[string]engine.Output, error) {
		return c.bindWith(ctx, s, func(p place) string {
			if p.index == target.index {
				return sql
			}
			return "NULL"
		})
	}
	found, _ := with(parameterName(target))
	if oid := typeFound(found, target); oid != 0 || target.member != "" {
		return oid
	}
	for _, candidate := range probes {
		if _, err := with(candidate.sql); err == nil {
			return candidate.oid
		}
	}
	return 0
}
