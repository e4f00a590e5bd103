package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// TimeBounds says how far a row's time may be from the clock when it is read. Zero is no bound.
type TimeBounds struct{ Past, Future time.Duration }

// readTimes reads the keys that go by a table's time column.
func readTimes(s *section, t *Table) {
	column, retention, bounds := s.get("time_column"), s.get("retention"), s.get("time_bounds")
	if !column.present() {
		for _, v := range []value{retention, bounds} {
			if v.present() {
				v.fail("this goes by a row's time; add `time_column:` with the name of a timestamp or date column")
			}
		}
		return
	}
	if f, ok := column.column(*t); ok {
		if t.TimeColumn = f.Name; !f.Type.Temporal() {
			column.fail(f.Name + " is not a timestamp or a date; name a column that is")
		}
	}
	t.Retention = retention.age(0)
	if strings.EqualFold(bounds.scalar(), "off") {
		return
	}
	limits := bounds.section()
	t.TimeBounds = TimeBounds{Past: limits.get("past").age(0), Future: limits.get("future").span(24 * time.Hour)}
}

// scalar returns a single value's text, and nothing for any other.
func (v value) scalar() string {
	if !v.present() {
		return ""
	}
	return v.node.Value
}

// span reads a length of time, or "off" as 0.
func (v value) span(fallback time.Duration) time.Duration {
	if strings.EqualFold(v.scalar(), "off") {
		return 0
	}
	return v.duration(fallback, time.Second)
}

var minutesOrMonths = regexp.MustCompile(`^\s*([\d.]+)\s*[mM]\s*$`)

// age reads the span past which rows are not kept. People count that in months, which m does not mean.
func (v value) age(fallback time.Duration) time.Duration {
	if match := minutesOrMonths.FindStringSubmatch(v.scalar()); match != nil {
		v.fail(fmt.Sprintf("%s could be minutes or months; write %smin, or give days, such as 180d", match[0], match[1]))
		return fallback
	}
	return v.span(fallback)
}
