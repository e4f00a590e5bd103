package httpapi

import (
	"net/http"
	"slices"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
)

// onlyReadable drops from a status the tables that a user may not read, with their samples and rollups.
func onlyReadable(u access.User, s api.Status) api.Status {
	s.Tables = slices.DeleteFunc(slices.Clone(s.Tables), func(t api.TableStatus) bool { return !u.MayRead(t.Name) })
	s.Samples = slices.DeleteFunc(slices.Clone(s.Samples), func(m api.SampleStatus) bool { return !u.MayRead(m.Table) })
	s.Rollups = slices.DeleteFunc(slices.Clone(s.Rollups), func(m api.RollupStatus) bool { return !u.MayRead(m.Table) })
	return s
}

// checkSample refuses a user with a list of tables any sample but those of their tables.
func checkSample(request *http.Request, status api.Status, name string) error {
	u := userOf(request)
	named := func(s api.SampleStatus) bool { return s.Name == name }
	if u.Tables == nil || slices.ContainsFunc(onlyReadable(u, status).Samples, named) {
		return nil
	}
	return answer.NotAllowed.Fail("%q is no sample of your user's tables", name)
}

// needsAllTables is for a route that tells of every table.
func needsAllTables(next http.Handler) http.Handler {
	return handler(func(w http.ResponseWriter, request *http.Request) error {
		if u := userOf(request); u.Tables != nil {
			return answer.NotAllowed.Fail("%s tells of every table, and %s may read only some", request.URL.Path, u.Name)
		}
		next.ServeHTTP(w, request)
		return nil
	})
}
