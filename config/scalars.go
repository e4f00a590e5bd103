package config

import (
	"fmt"
	"math"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/xhit/go-str2duration/v2"
	"go.yaml.in/yaml/v3"
)

func (v value) text(fallback string) string {
	switch {
	case !v.present():
		return fallback
	case v.node.Kind != yaml.ScalarNode:
		v.fail("expected a single value, not a list or a mapping")
		return fallback
	}
	return v.node.Value
}

func (v value) choice(fallback string, allowed ...string) string {
	text := strings.ToLower(v.text(fallback))
	if !slices.Contains(allowed, text) {
		v.fail(fmt.Sprintf("%q is not known; %s", text, ast.Suggest(text, allowed)))
		return fallback
	}
	return text
}

func (v value) integer(fallback, least, most int64) int64 {
	if !v.present() {
		return fallback
	}
	// Not Decode, which would cut 1.5 to 1 and read 010 as 8.
	text := v.text("")
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || n < least || n > most {
		v.fail(fmt.Sprintf("%s is out of range; give a whole number from %d to %d", text, least, most))
		return fallback
	}
	return n
}

func (v value) bytes(fallback, least int64) int64 {
	if !v.present() {
		return fallback
	}
	text := v.text("")
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || int64(n) < least || strings.Contains(text, ",") {
		v.fail(fmt.Sprintf("%s is out of range; give a size of %s or more, such as 2GB or 1.5GiB", text, humanize.Bytes(uint64(least))))
		return fallback
	}
	return int64(n)
}

func (v value) duration(fallback, least time.Duration) time.Duration {
	if !v.present() {
		return fallback
	}
	text := v.text("")
	d, err := str2duration.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(text))
	if err != nil || d < least {
		v.fail(fmt.Sprintf("%s is out of range; give a time of %s or more with its unit: ms, s, min, h, d or w", text, least))
		return fallback
	}
	return d
}

// path resolves a path from the folder of the file that gives it.
func (v value) path(fallback string) string {
	path := v.text(fallback)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(v.file), path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		v.fail(err.Error())
	}
	return absolute
}

func hasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func (v value) address(fallback string) string {
	if !v.present() {
		return fallback
	}
	text := v.text("")
	_, port, _ := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		v.fail(fmt.Sprintf("%q is not an address; write host:port, such as 127.0.0.1:9092", text))
		return fallback
	}
	return text
}

var namePattern = regexp.MustCompile(`^[\pL_][\pL\d_]{0,62}$`)

// name reads the name of something that queries can put after FROM, and reserves it.
func (v value) name(example string) string {
	name := v.required(example).text("")
	switch place, taken := v.names[strings.ToLower(name)]; {
	case !v.present():
	case !namePattern.MatchString(name):
		v.fail(fmt.Sprintf("%q cannot be a name; use up to 63 letters, digits and _, and start with a letter", name))
	case taken:
		v.fail(fmt.Sprintf("%q is already defined at %s; choose another name", name, place))
	default:
		v.names[strings.ToLower(name)] = v.place()
	}
	return name
}
