package httpapi

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/console"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/router"
)

// consoleRoutes serves what the console's page asks for.
type consoleRoutes struct {
	router *router.Router
	daemon monitored
}

func handleConsole(mux *http.ServeMux, c consoleRoutes) {
	mux.Handle("GET /{$}", forReaders(http.HandlerFunc(console.ServeFile)))
	mux.Handle("GET /console/{file}", forReaders(http.HandlerFunc(console.ServeFile)))
	mux.Handle("GET /console/overview", forReaders(handler(c.overview)))
	mux.Handle("GET /console/workload", forReaders(handler(c.workload)))
	mux.Handle("GET /console/strata/{sample}", forReaders(handler(c.strataChart)))
	mux.Handle("GET /console/strata/{sample}/list", forReaders(handler(c.strataList)))
	mux.Handle("GET /console/rejects", handler(c.rejects))
}

func (c consoleRoutes) overview(w http.ResponseWriter, request *http.Request) error {
	reading, err := c.daemon.Reading()
	if err != nil {
		return err
	}
	user := userOf(request)
	return writeJSON(w, http.StatusOK, console.Overview{
		Status: visibleStatus(request, reading.Status), Version: api.Version(), Admin: user.Admin,
		Disk: reading.Disk, Traffic: c.daemon.Queries().Traffic(), Relations: console.Relations(c.router.Readable(user)),
	})
}

func (c consoleRoutes) workload(w http.ResponseWriter, request *http.Request) error {
	return writeJSON(w, http.StatusOK, c.daemon.Workload(userOf(request)))
}

func (c consoleRoutes) strata(request *http.Request) ([]sample.Stratum, error) {
	if err := checkSample(request, c.daemon.Status(), request.PathValue("sample")); err != nil {
		return nil, err
	}
	return c.daemon.Strata(request.PathValue("sample"))
}

func (c consoleRoutes) strataChart(w http.ResponseWriter, request *http.Request) error {
	strata, err := c.strata(request)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, console.Chart(strata))
}

func (c consoleRoutes) strataList(w http.ResponseWriter, request *http.Request) error {
	page, err := pageOf(request)
	if err != nil {
		return err
	}
	strata, err := c.strata(request)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, console.List(strata, request.FormValue("find"), page))
}

func (c consoleRoutes) rejects(w http.ResponseWriter, request *http.Request) error {
	page, err := pageOf(request)
	if err != nil {
		return err
	}
	a, err := c.router.Unlogged(request.Context(), console.RejectsSQL(request.FormValue("until"), page))
	if err != nil {
		return err
	}
	return sendAnswer(w, c.router, a)
}

func pageOf(request *http.Request) (int, error) {
	page, err := strconv.ParseUint(cmp.Or(request.FormValue("page"), "0"), 10, 31)
	if err != nil {
		return 0, answer.BadRequest.Fail("page must be a whole number, from 0")
	}
	return int(page), nil
}
