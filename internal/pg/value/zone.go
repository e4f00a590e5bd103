package value

import (
	"math"
	"regexp"
	"strconv"
	"time"
)

var (
	// westOffset is POSIX's form, which JDBC sends: GMT-05:30 is east of Greenwich.
	westOffset = regexp.MustCompile(`(?i)^(?:GMT|UTC)?([-+]?)(\d\d?)(?::([0-5]\d))?$`)
	// eastHours is a bare number, such as 5.5.
	eastHours = regexp.MustCompile(`^[-+]?\d\d?(\.\d+)?$`)
)

// ZoneOffset reads a time zone that is given as an offset, as PostgreSQL does. The result counts east.
func ZoneOffset(zone string) (east time.Duration, ok bool) {
	if eastHours.MatchString(zone) {
		hours, _ := strconv.ParseFloat(zone, 64) // the pattern has checked it
		return time.Duration(math.Round(hours*60)) * time.Minute, true
	}
	parts := westOffset.FindStringSubmatch(zone)
	if parts == nil {
		return 0, false
	}
	west, err := time.ParseDuration(parts[1] + parts[2] + "h0" + parts[3] + "m")
	return -west, err == nil
}

// Location returns a session's time zone. One that only the engine knows is shown as UTC: the instant is the same.
func Location(zone string) *time.Location {
	if east, ok := ZoneOffset(zone); ok {
		return time.FixedZone(zone, int(east.Seconds()))
	}
	if named, err := time.LoadLocation(zone); err == nil {
		return named
	}
	return time.FixedZone(zone, 0)
}
