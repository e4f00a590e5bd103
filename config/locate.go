package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Location is what a client needs to reach a daemon.
type Location struct {
	HTTP string
	// CertFile is empty with no TLS.
	CertFile string
}

var (
	// routerLines finds the router's key, and the lines up to the next key of the top level.
	routerLines = regexp.MustCompile(`(?m)^\x{feff}?router *:.*(?:\n(?:[\s#}].*)?$)*`)
	httpKey     = regexp.MustCompile(`(?m)^[^#\n]*\bhttp["' ]*:[^/]`)
	hostAndPort = regexp.MustCompile(`:\d+$`)
)

// Locate finds the daemon of a file that may have mistakes, since a daemon goes on after a reload is refused.
// It fails if a mistake hides the address: the default might be another daemon's.
func Locate(path string) (Location, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Location{}, err
	}
	file, broken := Read(path, text)
	if broken != nil {
		file = readRouterAlone(path, string(text))
	}
	if file == nil || file.hidesAddress(text) {
		hidden := fmt.Errorf("%s: a mistake hides router.http; give --addr, or mend what `stratad check` finds", path)
		return Location{}, errors.Join(broken, hidden)
	}
	return Location{HTTP: file.Router.HTTP, CertFile: file.Router.CertFile}, nil
}

// readRouterAlone reads the router's lines of a file that is not YAML, if need be without one of them, or returns nil.
func readRouterAlone(path, text string) *File {
	lines := slices.Collect(strings.Lines(routerLines.FindString(text)))
	for left := len(lines); left >= 0; left-- {
		kept := slices.Concat(lines[:left], lines[min(left+1, len(lines)):])
		file, err := Read(path, []byte(strings.Join(kept, "")))
		if err == nil && !file.hidesAddress([]byte(text)) {
			return file
		}
	}
	return nil
}

// hidesAddress reports whether the text seems to give an address other than the one that was read.
func (f *File) hidesAddress(text []byte) bool {
	router := f.root.get("router").section()
	if given := router.get("http"); given.present() {
		return given.scalar() != f.Router.HTTP
	}
	misspelt := slices.ContainsFunc(router.entries, func(entry value) bool {
		return entry.key != "postgres" && hostAndPort.MatchString(entry.scalar())
	})
	return misspelt || httpKey.Match(text)
}
