package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
)

// getZone gives the session's zone as setZone reads it. The engine's GMT+05:30 is PostgreSQL's GMT-05:30.
func getZone(s *Session) string {
	if strings.Contains(s.zone, ":") {
		return strings.NewReplacer("+", "-", "-", "+").Replace(s.zone)
	}
	return cmp.Or(s.zone, "UTC")
}

var utcNames = []string{"UTC", "GMT", "GMT+0", "UCT", "Universal", "Zulu"}

func setZone(ctx context.Context, s *Session, value string) error {
	name := value
	east, isOffset := pgvalue.ZoneOffset(value)
	switch {
	case isOffset && east%time.Hour == 0:
		name = fmt.Sprintf("Etc/GMT%+d", -east/time.Hour)
	case isOffset:
		name = time.Time{}.In(time.FixedZone("", int(east.Seconds()))).Format("GMT-07:00")
	}
	named, err := s.router.options.Compute.Query(engine.WithZone(ctx, name), "SELECT current_setting('TimeZone')")
	if errors.As(err, new(*engine.Error)) || name == "" || (!isOffset && strings.Contains(name, ":")) {
		return fmt.Errorf("no time zone %q; give a name such as Europe/Paris", value)
	}
	if err != nil {
		return err
	}
	s.zone = named.Columns[0].Text(0)
	if slices.Contains(utcNames, strings.TrimPrefix(s.zone, "Etc/")) {
		s.zone = ""
	}
	return nil
}
