// Package httpapi serves queries, status and maintenance over HTTP.
//
// The package serves stratad's own packages: its signatures use internal types.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/router"
)

// Daemon is what the routes other than the query's ask.
type Daemon interface {
	operator
	loader
	monitored
	Verify(ctx context.Context) (api.Verification, error)
	Advise(ctx context.Context) (api.Advice, error)
	RunJob(ctx context.Context, name string) (api.JobStatus, error)
}

// Handler returns the routes, for Serve to guard. One is for admins unless it is marked forReaders or forAnyone.
func Handler(r *router.Router, d Daemon) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/query", forReaders(handler(func(w http.ResponseWriter, request *http.Request) error {
		query, err := readJSON[api.Query](w, request)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(request.Context())
		defer cancel()
		var from net.Addr
		if socket, ok := ctx.Value(connKey{}).(net.Conn); ok {
			from = socket.RemoteAddr()
		}
		session := r.Session()
		client := session.LogIn(userOf(request), from, func(activity.Signal) { cancel() })
		defer client.Remove()
		client.Rest(activity.Idle, "HTTP")
		client.Run(query.SQL)
		a, err := session.Execute(ctx, query.SQL)
		if err != nil {
			return err
		}
		return sendAnswer(w, r, a)
	})))
	mux.Handle("GET /v1/status", forReaders(handler(func(w http.ResponseWriter, request *http.Request) error {
		return writeJSON(w, http.StatusOK, visibleStatus(request, d.Status()))
	})))
	handleOperations(mux, d)
	handleLoads(mux, d)
	handleMonitoring(mux, d)
	handleConsole(mux, consoleRoutes{r, d})
	mux.Handle("POST /v1/verify", action(func(request *http.Request, _ struct{}) (api.Verification, error) { return d.Verify(request.Context()) }))
	mux.Handle("POST /v1/advise", action(func(request *http.Request, _ struct{}) (api.Advice, error) { return d.Advise(request.Context()) }))
	mux.Handle("POST /v1/jobs/{name}", action(func(request *http.Request, _ struct{}) (api.JobStatus, error) {
		return d.RunJob(request.Context(), request.PathValue("name"))
	}))
	mux.Handle("GET /healthz", forAnyone(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })))
	mux.Handle("/", forReaders(handler(func(_ http.ResponseWriter, request *http.Request) error {
		return answer.NotFound.Fail("no route %s %s; queries go to POST /v1/query", request.Method, request.URL.Path)
	})))
	return mux
}

// handler replies with its error, if it has one.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if err := h(w, request); err != nil {
		f := answer.Classify(err)
		problem := api.Problem{Code: f.Name, Message: f.Message, Position: f.Position}
		_ = writeJSON(w, f.Status, api.Failure{Error: problem}) // the client has gone
	}
}

// action serves a route that takes JSON and gives JSON.
func action[Request, Reply any](do func(*http.Request, Request) (Reply, error)) handler {
	return func(w http.ResponseWriter, request *http.Request) error {
		body, err := readJSON[Request](w, request)
		if err != nil {
			return err
		}
		reply, err := do(request, body)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, reply)
	}
}

const maxRequestBytes = 2 << 20

func readJSON[T any](w http.ResponseWriter, request *http.Request) (body T, err error) {
	// A page on another origin cannot send this type without the browser asking first.
	if kind, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type")); kind != "application/json" {
		return body, answer.BadRequest.Fail("send the header Content-Type: application/json")
	}
	decoder := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxRequestBytes))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&body); {
	case errors.As(err, new(*http.MaxBytesError)):
		return body, answer.TooLarge.Fail("the request is over %d bytes; shorten it", maxRequestBytes)
	case err != nil && !errors.Is(err, io.EOF):
		return body, answer.BadRequest.Fail(`cannot read the body: %v; a query is {"sql": "SELECT ..."}`, err)
	case decoder.More():
		return body, answer.BadRequest.Fail("the body goes on after its JSON object; send one a request")
	}
	return body, nil
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(body)
}
