package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// layoutParts gives Go's spelling of each strptime directive. Go reads a fraction after the seconds unasked.
var layoutParts = map[string]string{
	"%Y": "2006", "%y": "06", "%m": "1", "%d": "2", "%j": "002", "%b": "Jan", "%B": "January", "%a": "Mon", "%A": "Monday",
	"%H": "15", "%I": "3", "%p": "PM", "%M": "04", "%S": "05", ".%f": "", ",%f": "", "%z": "Z0700", "%:z": "Z07:00",
}

var (
	layoutPart = regexp.MustCompile(`[.,]%f|%:?.?|[^%]`)
	// Go would take these for parts of the date.
	layoutClash = regexp.MustCompile(`\d|Jan|Mon|MST|PM|pm|_%[dj]`)
	layoutDate  = []*regexp.Regexp{regexp.MustCompile(`%[Yy]`), regexp.MustCompile(`%[mbBj]`), regexp.MustCompile(`%[dj]`)}
)

// TimeLayout turns a strptime layout into one for time.Parse, which unlike strptime refuses 31 February.
func TimeLayout(strptime string) (layout string, err error) {
	if clash := layoutClash.FindString(strptime); clash != "" {
		return "", fmt.Errorf("a layout cannot hold %q; write one such as \"%%d/%%m/%%Y %%H:%%M:%%S\"", clash)
	}
	parts := layoutPart.FindAllString(strptime, -1)
	for i, part := range parts {
		spelling, known := layoutParts[part]
		switch {
		case !known && part[0] == '%':
			return "", fmt.Errorf("%s is not known; use %%Y %%y %%m %%d %%j %%b %%B %%a %%A %%H %%I %%p %%M %%S .%%f %%z %%:z", part)
		case !known:
			spelling = part
		case (part == "%m" || part == "%d" || part == "%I") && (i > 0 && parts[i-1][0] == '%' || i+1 < len(parts) && parts[i+1][0] == '%' && parts[i+1] != "%p"):
			// With nothing between the numbers, only their width tells them apart.
			spelling = "0" + spelling
		}
		layout += spelling
	}
	for _, needed := range layoutDate {
		if !needed.MatchString(strptime) {
			return "", errors.New(`give the year, month and day, as in "%d/%m/%Y %H:%M:%S"`)
		}
	}
	if strings.Contains(strptime, "%I") != strings.Contains(strptime, "%p") {
		return "", errors.New("%I and %p go together; use %H for the 24-hour clock")
	}
	return layout, nil
}
