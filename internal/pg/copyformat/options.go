package copyformat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
)

// Option is one of COPY's options, with its name in lower case. HEADER may have no value, and FORCE_QUOTE several.
type Option struct {
	Name   string
	Values []string
}

// New returns the format that the options ask for. It refuses what PostgreSQL refuses.
func New(options []Option) (*Format, error) {
	f, given := new(Format), map[string]string{}
	for _, o := range options {
		_, twice := given[o.Name]
		switch {
		case !slices.Contains(optionNames, o.Name):
			return nil, answer.SyntaxError.Fail("COPY TO has no option %s; it has %s", o.Name, strings.Join(optionNames, ", "))
		case twice:
			return nil, answer.SyntaxError.Fail("COPY has the option %s twice", o.Name)
		case o.Name == "force_quote" && o.Values != nil:
			f.forced = o.Values
		case len(o.Values) != 1 && o.Name != "header":
			return nil, answer.SyntaxError.Fail("COPY's option %s takes one value", o.Name)
		}
		given[o.Name] = strings.Join(o.Values, ",")
	}
	if err := f.setKind(given); err != nil {
		return nil, err
	}
	if err := f.setCharacters(given); err != nil {
		return nil, err
	}
	return f, f.checkCharacters()
}

var optionNames = []string{"format", "header", "delimiter", "null", "quote", "escape", "force_quote", "encoding"}

// foreignOptions lists those that each kind cannot have.
var foreignOptions = map[kind][]string{
	text:   {"quote", "escape", "force_quote"},
	csv:    nil,
	binary: {"delimiter", "null", "quote", "escape", "force_quote"},
}

func (f *Format) setKind(given map[string]string) error {
	f.kind = kind(cmp.Or(given["format"], string(text)))
	foreign, known := foreignOptions[f.kind]
	if !known {
		return answer.OutOfRange.Fail("COPY has no format %q; give text, csv or binary", f.kind)
	}
	for _, name := range foreign {
		if _, found := given[name]; found {
			return answer.CannotAnswer.Fail("COPY's option %s does not go with the format %s", name, f.kind)
		}
	}
	if header, found := given["header"]; found {
		f.header = slices.Contains([]string{"", "true", "on", "1"}, strings.ToLower(header))
		if !f.header && !slices.Contains([]string{"false", "off", "0"}, strings.ToLower(header)) {
			return answer.SyntaxError.Fail("COPY's option header is true or false")
		}
	}
	if f.header && f.kind == binary {
		return answer.CannotAnswer.Fail("COPY's option header does not go with the format binary")
	}
	if !slices.Contains([]string{"", "utf8", "utf-8", "unicode"}, strings.ToLower(given["encoding"])) {
		return answer.CannotAnswer.Fail("COPY's encoding is always UTF8")
	}
	return nil
}

func (f *Format) setCharacters(given map[string]string) (err error) {
	character := func(name string, fallback byte) byte {
		value, found := given[name]
		if !found {
			return fallback
		}
		if len(value) != 1 {
			err = answer.CannotAnswer.Fail("COPY's %s must be one character of one byte", name)
			return 0
		}
		return value[0]
	}
	f.delimiter, f.null = '\t', `\N`
	if f.kind == csv {
		f.delimiter, f.null = ',', ""
	}
	if null, found := given["null"]; found {
		f.null = null
	}
	f.delimiter = character("delimiter", f.delimiter)
	f.quote = character("quote", '"')
	f.escape = character("escape", f.quote)
	return err
}

// checkCharacters refuses a choice with which the rows could not be read back.
func (f *Format) checkCharacters() error {
	delimiter := string(f.delimiter)
	switch {
	case strings.ContainsAny(delimiter+f.null, "\r\n"):
		return answer.OutOfRange.Fail("COPY's delimiter and null cannot hold a line break")
	case f.kind == text && strings.ContainsAny(delimiter, `\.abcdefghijklmnopqrstuvwxyz0123456789`):
		return answer.OutOfRange.Fail("COPY's delimiter cannot be %q in the format text", delimiter)
	case f.kind == csv && f.delimiter == f.quote:
		return answer.OutOfRange.Fail("COPY's delimiter and quote must differ")
	case strings.Contains(f.null, delimiter), f.kind == csv && strings.Contains(f.null, string(f.quote)):
		return answer.CannotAnswer.Fail("COPY's null cannot hold its delimiter or its quote")
	}
	return nil
}

var unknownColumn = answer.Code{SQLState: "42703"}

// SetColumns names the columns of the rows to come.
func (f *Format) SetColumns(names []string) error {
	for _, name := range f.forced {
		if name != "*" && !slices.Contains(names, name) {
			return unknownColumn.Fail("COPY's force_quote names %q, which is not among its columns", name)
		}
	}
	f.columns, f.alwaysQuoted = names, make([]bool, len(names))
	for i, name := range names {
		f.alwaysQuoted[i] = slices.Contains(f.forced, name) || slices.Contains(f.forced, "*")
	}
	return nil
}
