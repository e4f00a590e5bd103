// Package console is the web page that the daemon serves about itself. It loads nothing from anywhere else.
//
// The page is plain JavaScript modules in assets/, with no build step. main.js polls the [Overview] and hands it to
// the view that is open. The routes under /console/ are the page's own, and may change with it.
//
// Charts are drawn by uPlot. Its files come from Vegeta's plot package, which embeds and exports them, so that
// go.sum pins them and Go alone builds the daemon. assets/licences.txt has its notice.
package console

import (
	"cmp"
	"embed"
	"net/http"
	"path"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/tsenart/vegeta/v12/lib/plot"
)

//go:embed assets
var assets embed.FS

// With trusted types required and no policy to make one, the browser refuses to parse any string as markup.
const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// pageRows is how many strata or rejects the page shows at once.
const pageRows = 25

// ServeFile serves the file that the path value "file" names, or else the page.
func ServeFile(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-cache")
	name := cmp.Or(request.PathValue("file"), "page.html")
	if name == "uPlot.min.js" || name == "uPlot.min.css" {
		serveLibrary(w, request, name)
		return
	}
	http.ServeFileFS(w, request, assets, path.Join("assets", name))
}

func serveLibrary(w http.ResponseWriter, request *http.Request, name string) {
	file, err := plot.Assets.Open(name)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer file.Close()
	http.ServeContent(w, request, name, time.Time{}, file)
}

// Overview is what the page asks for again and again.
type Overview struct {
	api.Status
	Version   string          `json:"version"`
	Admin     bool            `json:"admin"`
	Disk      metrics.Disk    `json:"disk"`
	Traffic   metrics.Traffic `json:"traffic"`
	Relations []Relation      `json:"relations"`
}

// Relation is a table or a view. Its name and its columns' are as a query writes them.
type Relation struct {
	Name    string       `json:"name"`
	Columns []api.Column `json:"columns"`
	// System is true of the daemon's own views.
	System bool `json:"system"`
}

// Relations describes the catalog's entries.
func Relations(entries []*catalog.Entry) []Relation {
	relations := make([]Relation, len(entries))
	for i, e := range entries {
		r := Relation{Name: ast.Name(e.Name), System: e.Schema != catalog.MainSchema}
		if r.System {
			r.Name = e.Path()
		}
		for _, c := range e.Outputs() {
			r.Columns = append(r.Columns, api.Column{Name: ast.Name(c.Name), Type: c.SQLType})
		}
		relations[i] = r
	}
	return relations
}
