//go:build interop

package manual

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var (
	//go:embed testdata/prelude.sh
	prelude string
	//go:embed testdata/stratad.yaml
	standardConfig string

	// These need the checkout, the network or root. The package suite covers installing.
	leftOut = regexp.MustCompile(`^(\w+=\S+ +)*(go|make|git|sudo|systemctl|journalctl|pip|docker|\.ci/run|cd stratad)(\s|$)`)
	// A reader runs these in another terminal.
	server = regexp.MustCompile(`^((?:\w+=\S+ +)*stratad (serve|broker|demo\b.*--keep)\b[^#&]*)&?\s*(#.*)?$`)
)

// script is a page's examples as one bash program.
type script struct {
	strings.Builder
	t   *testing.T
	dir string
	// config is the standard one with the page's `yaml apply` blocks so far.
	config string
	// started is whether a daemon's start has been seen to.
	started bool
}

func writeScript(t *testing.T, dir string, examples []example) string {
	s := &script{t: t, dir: dir, config: standardConfig}
	s.started = slices.ContainsFunc(examples, func(e example) bool {
		return !e.marked("norun") && strings.Contains(e.commands(), "stratad broker")
	})
	if s.WriteString(prelude); !s.started {
		fmt.Fprintf(s, "cp %s stratad.yaml\n", s.keep(".standard.yaml", standardConfig))
	}
	for _, e := range examples {
		if !e.marked("norun") {
			s.add(e)
		}
	}
	return s.keep(".page.sh", s.String())
}

func (s *script) keep(name, text string) string {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	return name
}

func (s *script) add(e example) {
	name, commands := fmt.Sprintf(".line-%d.%s", e.line, e.language), e.commands()
	switch {
	case e.file() != "":
		commands = fmt.Sprintf("install -D -m 600 %s %q", s.keep(name, e.text), e.file())
	case e.language == "yaml":
		merged := s.merged(e)
		if commands = "stratad check --config " + s.keep(name, merged); e.marked("apply") {
			s.start()
			s.config, commands = merged, "cp "+name+" stratad.yaml; _serve stratad serve --config stratad.yaml"
		}
	case e.language == "sql":
		s.start()
		commands = `psql -X -h "$PWD/data" -p 5433 -v ON_ERROR_STOP=1 -f ` + s.keep(name, e.text)
	case commands == "":
		return
	default:
		s.start()
	}
	fmt.Fprintf(s, "echo '--- the example on line %d'\n", e.line)
	if e.marked("fails") {
		commands = "set +e; (set -e\n" + commands + "\n); _failed $?"
	}
	fmt.Fprintf(s, "%s\n_settle\n", commands)
}

func (s *script) start() {
	if !s.started {
		s.started = true
		s.WriteString("_standard\n")
	}
}

// commands returns what bash should run of a shell example.
func (e example) commands() string {
	if !slices.Contains([]string{"sh", "bash", "shell", "console"}, e.language) {
		return ""
	}
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(e.text, "\\\n", ""), "\n") {
		if e.language == "console" {
			var prompted bool
			if line, prompted = strings.CutPrefix(line, "$ "); !prompted {
				continue
			}
		}
		if match := server.FindStringSubmatch(line); match != nil {
			line = "_" + strings.Fields(match[2])[0] + " env " + match[1]
		}
		if !leftOut.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// merged lays an example over the configuration, unless it is a whole one.
func (s *script) merged(e example) string {
	var base, over yaml.Node
	require.NoError(s.t, yaml.Unmarshal([]byte(s.config), &base))
	require.NoError(s.t, yaml.Unmarshal([]byte(e.text), &over), "the example on line %d", e.line)
	if entry(over.Content[0], "kafka") != nil && entry(over.Content[0], "tables") != nil {
		return e.text
	}
	merge(base.Content[0], over.Content[0])
	text, err := yaml.Marshal(&base)
	require.NoError(s.t, err)
	return string(text)
}

func merge(base, over *yaml.Node) {
	switch {
	case base.Kind == yaml.MappingNode && over.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(over.Content, 2) {
			if old := entry(base, pair[0].Value); old != nil {
				merge(old, pair[1])
			} else {
				base.Content = append(base.Content, pair...)
			}
		}
	case named(base) && named(over):
		for _, item := range over.Content {
			same := func(old *yaml.Node) bool { return entry(old, "name").Value == entry(item, "name").Value }
			if i := slices.IndexFunc(base.Content, same); i >= 0 {
				merge(base.Content[i], item)
			} else {
				base.Content = append(base.Content, item)
			}
		}
	default:
		*base = *over
	}
}

func named(list *yaml.Node) bool {
	return list.Kind == yaml.SequenceNode && !slices.ContainsFunc(list.Content, func(item *yaml.Node) bool { return entry(item, "name") == nil })
}

func entry(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}
