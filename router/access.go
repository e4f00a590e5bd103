package router

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
)

// A reader may query the tables, and use what is listed here. All else is for admins.
var (
	// readerCommands has first words.
	readerCommands = []string{"set", "reset", "show"}
	readerViews    = []string{"samples", "strata", "rollups", "partitions"}
	// ownedViews gives the column that holds a row's user. A reader sees only their own rows.
	ownedViews = map[string]string{"queries": "user_name"}
)

// SetUser says who is asking. A session that has not been told is the daemon's own, and may do anything.
func (s *Session) SetUser(u access.User) { s.User, s.admin = u.Name, u.Admin }

func (s *Session) mayRun(command string) error {
	if s.admin || slices.Contains(readerCommands, command) {
		return nil
	}
	return answer.NotAllowed.Fail("%s is for admins, and %s is a reader", strings.ToUpper(command), s.User)
}

// mayRead is asked for each query, since bound queries are shared between users.
func (s *Session) mayRead(entries []*catalog.Entry) error {
	for _, e := range entries {
		switch {
		case s.admin, e.View == nil, slices.Contains(readerViews, e.Name):
		case ownedViews[e.Name] != "" && e.View.Rows != nil:
		default:
			return answer.NotAllowed.Fail("%s is for admins, and %s is a reader", e.Path(), s.User)
		}
	}
	return nil
}

// visibleRows returns the rows of a view that a user may see. The others never reach
// the engine, which could quote one in an error before a filter had dropped it.
func (s *Session) visibleRows(v *catalog.View) *row.Batch {
	rows := v.Rows()
	if s.admin || ownedViews[v.Name] == "" {
		return rows
	}
	owners := rows.Column(ownedViews[v.Name])
	return rows.Take(slices.DeleteFunc(row.Sequence(rows.Len()), func(i int32) bool { return string(owners.Bytes(int(i))) != s.User }))
}
