//go:build interop

package manual

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// page is what a Markdown file has that can be checked.
type page struct {
	examples []example
	links    []string
	anchors  []string
}

// example is a fenced block.
type example struct {
	line     int
	language string
	words    []string
	text     string
}

func (e example) marked(word string) bool { return slices.Contains(e.words, word) }

func (e example) file() string {
	for _, word := range e.words {
		if name, ok := strings.CutPrefix(word, "file="); ok {
			return name
		}
	}
	return ""
}

var punctuation = regexp.MustCompile(`[^\w -]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func readPage(t *testing.T, path string) (p page) {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.anchors = append(p.anchors, anchorOf(string(node.Lines().Value(source))))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.FencedCodeBlock:
			if node.Info != nil {
				words := strings.Fields(string(node.Info.Value(source)))
				line := 1 + bytes.Count(source[:node.Info.Segment.Start], []byte("\n"))
				p.examples = append(p.examples, example{line: line, language: words[0], words: words[1:], text: string(node.Lines().Value(source))})
			}
		}
		return ast.WalkContinue, nil
	}))
	return p
}
