package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule maps a maintenance job's name to its cron expression, which names its zone.
// A job that is off has no entry.
type Schedule map[string]string

// jobs lists the jobs with their default schedules.
var jobs = []struct{ name, schedule string }{
	{"resample", "off"},
	{"retention", "45 2 * * *"},
	{"audit", "15 * * * *"},
	{"compact", "30 * * * *"},
	{"refresh", "*/5 * * * *"},
}

func readSchedule(s *section) Schedule {
	schedule := Schedule{}
	for _, job := range jobs {
		if spec := s.get(job.name).cron(job.schedule); spec != "" {
			schedule[job.name] = spec
		}
	}
	return schedule
}

// cron reads a cron expression, or "off" as an empty one.
func (v value) cron(fallback string) string {
	text := strings.TrimSpace(v.text(fallback))
	if strings.EqualFold(text, "off") {
		return ""
	}
	spec := text
	if !strings.HasPrefix(spec, "TZ=") && !strings.HasPrefix(spec, "CRON_TZ=") {
		spec = "TZ=UTC " + spec
	}
	// The space keeps the parser from panicking on a zone with nothing after it.
	switch parsed, err := cron.ParseStandard(spec + " "); {
	case err != nil:
		v.fail(fmt.Sprintf("%q: %v; write minute, hour, day, month and weekday, such as \"0 3 * * *\", or off", text, err))
	case parsed.Next(time.Now()).IsZero():
		v.fail(fmt.Sprintf("%q never comes; choose a date that exists", text))
	}
	return spec
}
