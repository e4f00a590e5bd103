package httpapi

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"go.uber.org/zap"
)

// A route is for admins unless its handler is marked as one of these.
type (
	readersRoute struct{ http.Handler }
	metricsRoute struct{ http.Handler }
	publicRoute  struct{ http.Handler }
)

func forReaders(h http.Handler) http.Handler { return readersRoute{h} }

// forScrapers is forReaders, but while there are no users it is open to every OS user. It must show no row's values.
func forScrapers(h http.Handler) http.Handler { return metricsRoute{h} }

// forAnyone is for probes, which carry no password and may name any host. Such a route must tell nothing of the data.
func forAnyone(h http.Handler) http.Handler { return publicRoute{h} }

type (
	userKey struct{}
	connKey struct{}
)

// userOf returns who is asking. A request that has not passed the guard is a nameless reader's.
func userOf(request *http.Request) access.User {
	u, _ := request.Context().Value(userKey{}).(access.User)
	return u
}

// visibleStatus tells a reader that a reload or a job failed, but not why. The one's message
// can quote a password from the configuration, and the other's an audited query of someone else.
func visibleStatus(request *http.Request, status api.Status) api.Status {
	if userOf(request).Admin {
		return status
	}
	status = onlyReadable(userOf(request), status)
	const withheld = "only admins can read the cause"
	if r := status.Reload; r != nil && r.Error != "" {
		status.Reload = &api.ReloadStatus{Time: r.Time, Error: withheld, NeedsRestart: r.NeedsRestart}
	}
	status.Jobs = slices.Clone(status.Jobs)
	for i, job := range status.Jobs {
		if job.Error != "" {
			status.Jobs[i].Error = withheld
		}
	}
	return status
}

// guard lets a request through to its route only if its sender may use that.
func guard(routes *http.ServeMux, gate *access.Gate, log *zap.Logger) http.Handler {
	origins := http.NewCrossOriginProtection()
	return handler(func(w http.ResponseWriter, request *http.Request) error {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		socket, _ := request.Context().Value(connKey{}).(net.Conn)
		overLimit := access.OverLimit(socket)
		if overLimit != nil {
			w.Header().Set("Connection", "close")
		}
		route, _ := routes.Handler(request)
		if _, public := route.(publicRoute); public {
			routes.ServeHTTP(w, request)
			return nil
		}
		if overLimit != nil {
			return answer.TooManyConnections.Fail("%v", overLimit)
		}
		if origins.Check(request) != nil {
			return answer.NotAllowed.Fail("a page on another origin may not use this API")
		}
		user, err := identify(w, request, gate, log)
		if err != nil {
			return err
		}
		_, scraped := route.(metricsRoute)
		if user.Hash == (access.Hash{}) && !scraped {
			if err := access.CheckPeer(socket); err != nil {
				return answer.NotAllowed.Fail("%v", err)
			}
		}
		if _, open := route.(readersRoute); !open && !scraped && !user.Admin {
			return answer.NotAllowed.Fail("%s %s is for admins, and %s is a reader", request.Method, request.URL.Path, user.Name)
		}
		routes.ServeHTTP(w, request.WithContext(context.WithValue(request.Context(), userKey{}, user)))
		return nil
	})
}

func identify(w http.ResponseWriter, request *http.Request, gate *access.Gate, log *zap.Logger) (access.User, error) {
	if gate.Open() {
		// A page can have its own host name resolve to loopback, and so pass for our origin.
		// Where there are users, the browser has no password to send for that name.
		if !access.Loopback(strings.ToLower((&url.URL{Host: request.Host}).Hostname())) {
			return access.User{}, answer.NotAllowed.Fail("the host %q is served only once router.users is set; ask for localhost or 127.0.0.1", request.Host)
		}
		return access.User{Admin: true}, nil
	}
	problem := "give a user and a password"
	if name, password, given := request.BasicAuth(); given {
		if user, ok := gate.Check(request.Context(), name, password); ok {
			return user, nil
		}
		log.Warn("a login failed", zap.String("user", fmt.Sprintf("%.63s", name)), zap.String("from", request.RemoteAddr))
		problem = "wrong user or password"
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="stratad", charset="UTF-8"`)
	return access.User{}, answer.Unauthenticated.Fail("%s", problem)
}
