// Package console is the web page that the daemon serves about itself. It loads nothing from anywhere else.
//
// The routes under /console/ are the page's own, and may change with it.
package console

import (
	"cmp"
	"embed"
	"net/http"
	"path"
	"slices"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

//go:embed assets
var assets embed.FS

// With trusted types required and no policy to make one, the browser refuses to parse any string as markup.
const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// ServeFile serves the file that the path value "file" names, or else the page.
func ServeFile(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, request, assets, path.Join("assets", cmp.Or(request.PathValue("file"), "page.html")))
}

// Overview is what the page asks for again and again.
type Overview struct {
	api.Status
	Version string          `json:"version"`
	Disk    metrics.Disk    `json:"disk"`
	Traffic metrics.Traffic `json:"traffic"`
}

// Bar is one stratum in a chart. Rank counts from 1, the largest.
type Bar struct {
	Rank  int    `json:"rank"`
	Label string `json:"label"`
	Rows  int64  `json:"rows"`
	Kept  int64  `json:"kept"`
}

const (
	maxBars  = 240
	maxLabel = 80
)

// Chart sorts strata by size. Of more than fit, it takes some at even steps, from the largest to the smallest.
func Chart(strata []sample.Stratum) []Bar {
	slices.SortStableFunc(strata, func(a, b sample.Stratum) int { return cmp.Compare(b.Rows, a.Rows) })
	bars := make([]Bar, min(len(strata), maxBars))
	for i := range bars {
		at := i * (len(strata) - 1) / max(1, len(bars)-1)
		label := []rune(strata[at].Label)
		bars[i] = Bar{Rank: at + 1, Label: string(label[:min(len(label), maxLabel)]), Rows: strata[at].Rows, Kept: strata[at].Kept}
	}
	return bars
}
