package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/xhit/go-str2duration/v2"
)

// setting is what SET, RESET and SHOW can name.
type setting struct {
	get func(*Session) string
	set func(ctx context.Context, s *Session, value string) error
}

// settings is by name in lower case. Those after the time zone are what PostgreSQL's clients send or ask for.
var settings = map[string]setting{
	"stratad.error":      contractSetting("error", func(c contract.Contract) string { return row.FormatFloat(c.Error, 64) }),
	"stratad.absolute":   contractSetting("absolute", func(c contract.Contract) string { return row.FormatFloat(c.Absolute, 64) }),
	"stratad.confidence": contractSetting("confidence", func(c contract.Contract) string { return row.FormatFloat(c.Confidence, 64) }),
	"stratad.behavior":   contractSetting("behavior", func(c contract.Contract) string { return string(c.Behavior) }),
	"stratad.dialect":    {get: getDialect, set: setDialect},
	"timezone":           {get: getZone, set: setZone},

	"statement_timeout":   {get: getTimeout, set: setTimeout},
	"client_min_messages": kept("client_min_messages", "notice", `debug\d?|log|info|notice|warning|error`, strings.ToLower),
	"application_name":    kept("application_name", "", `.*`, strings.Clone),
	// These change nothing: there are no writes or locks, and floats always have all their digits.
	"extra_float_digits":                  kept("extra_float_digits", "1", `-?\d+`, strings.Clone),
	"lock_timeout":                        kept("lock_timeout", "0", `.+`, strings.Clone),
	"idle_in_transaction_session_timeout": kept("idle_in_transaction_session_timeout", "0", `.+`, strings.Clone),
	"default_transaction_read_only":       kept("default_transaction_read_only", "off", `on|off|true|false`, strings.ToLower),
	"search_path":                         kept("search_path", "public", searchPath, strings.Clone),
	"jit":                                 fixed("off", `on|false|true`),

	"client_encoding": fixed("UTF8", `utf-8|'utf-8'|unicode|sql_ascii`), "server_encoding": fixed("UTF8", ""),
	"datestyle": fixed("ISO, MDY", `iso(, *(mdy|dmy|ymd))?`), "intervalstyle": fixed("postgres", ""), "bytea_output": fixed("hex", ""),
	"standard_conforming_strings": fixed("on", "true"), "row_security": fixed("on", "off|true|false"),
	// Text sorts by its bytes.
	"lc_collate": fixed("C", ""), "lc_ctype": fixed("C.UTF-8", ""), "lc_messages": fixed("C", `en_US\.UTF-?8`),
	"lc_monetary": fixed("C", ""), "lc_numeric": fixed("C", ""), "lc_time": fixed("C", ""),
	"server_version": fixed("15.0", ""), "server_version_num": fixed("150000", ""), "integer_datetimes": fixed("on", ""),
	"transaction_isolation": fixed("read committed", ""), "default_transaction_isolation": fixed("read committed", ""),
	"transaction_read_only": fixed("off", "on"), "in_hot_standby": fixed("off", ""),
	"max_identifier_length": fixed("63", ""), "max_index_keys": fixed("32", ""), "default_table_access_method": fixed("heap", ""),
	"session_authorization": {get: func(s *Session) string { return s.User }, set: setByLogin},
	"is_superuser":          {get: func(s *Session) string { return map[bool]string{true: "on", false: "off"}[s.admin] }, set: setByLogin},
}

// searchPath allows the schemas that change no name's meaning. A bare name is always looked for in public.
const searchPath = `((\$user|"\$user"|"?pg_catalog"?|"?public"?|pg_temp)(, *|$))*`

func contractSetting(part string, get func(contract.Contract) string) setting {
	return setting{
		get: func(s *Session) string { return get(s.contract) },
		set: func(_ context.Context, s *Session, value string) error { return s.contract.Set(part, value) },
	}
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)^(` + pattern + `)$`) }

// fixed is a setting with one value. It may be set to that, or to another spelling that the pattern matches.
func fixed(value, pattern string) setting {
	spellings := whole(pattern)
	return setting{
		get: func(*Session) string { return value },
		set: func(_ context.Context, _ *Session, given string) error {
			if !strings.EqualFold(given, value) && (pattern == "" || !spellings.MatchString(given)) {
				return fmt.Errorf("cannot be %q; it is always %s", given, value)
			}
			return nil
		},
	}
}

const maxSettingBytes = 256

// kept is a setting that the session only remembers.
func kept(name, initial, pattern string, tidy func(string) string) setting {
	allowed := whole(pattern)
	return setting{
		get: func(s *Session) string { return cmp.Or(s.kept[name], initial) },
		set: func(_ context.Context, s *Session, value string) error {
			if len(value) > maxSettingBytes || !allowed.MatchString(value) {
				return fmt.Errorf("give up to %d bytes that match %s", maxSettingBytes, pattern)
			}
			if s.kept == nil {
				s.kept = map[string]string{}
			}
			s.kept[name] = tidy(value)
			return nil
		},
	}
}

func setByLogin(context.Context, *Session, string) error {
	return errors.New("follows from the login; connect as another user")
}

func getTimeout(s *Session) string {
	if s.timeout == 0 {
		return "0"
	}
	return fmt.Sprintf("%dms", s.timeout.Milliseconds())
}

func setTimeout(_ context.Context, s *Session, value string) error {
	text := strings.NewReplacer(" ", "", "min", "m").Replace(value)
	if _, err := strconv.Atoi(text); err == nil {
		text += "ms"
	}
	limit, err := str2duration.ParseDuration(text)
	if err != nil || limit < 0 {
		return fmt.Errorf("%s is out of range; give milliseconds, a time such as '30s', or 0 for no limit", value)
	}
	s.timeout = limit
	return nil
}

// Setting returns the value of a setting, which must exist.
func (s *Session) Setting(name string) string { return settings[strings.ToLower(name)].get(s) }

// Timeout returns statement_timeout, which is 0 for none. It is for the caller to enforce.
func (s *Session) Timeout() time.Duration { return s.timeout }

// Settings returns every setting's value.
func (s *Session) Settings() map[string]string {
	values := make(map[string]string, len(settings))
	for name, each := range settings {
		values[name] = each.get(s)
	}
	return values
}

// Restore goes back to what Settings returned, but for what follows from the login.
func (s *Session) Restore(ctx context.Context, values map[string]string) error {
	for name, value := range values {
		if name != "is_superuser" && name != "session_authorization" && s.Setting(name) != value {
			if err := settings[name].set(ctx, s, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Start takes the settings that a client gives as it connects, which RESET then goes back to.
func (s *Session) Start(ctx context.Context, values map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if err := s.change(ctx, name, values[name]); err != nil {
			return err
		}
	}
	s.initial = s.Settings()
	return nil
}
