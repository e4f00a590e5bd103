package router

import (
	"net"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/access"
	pgcatalog "github.com/stratad/stratad/internal/pg/catalog"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
)

// A reader may query their tables, and use what is listed here. All else is for admins.
var (
	// readerCommands has first words.
	readerCommands = []string{"set", "reset", "show"}
	readerViews    = map[string]readerView{
		"samples":    {subject: "table_name"},
		"strata":     {subject: "sample_name"},
		"rollups":    {subject: "table_name"},
		"partitions": {subject: "table_name"},
		"queries":    {subject: "table_name", owner: "user_name"},
	}
)

// readerView names the columns that decide which rows of a view a reader sees.
type readerView struct {
	// subject holds the table or synopsis that a row is about, if there is one.
	subject string
	// owner holds a row's user. It is empty where rows have none.
	owner string
}

// LogIn says who the session is for, and gives it their contract. It lists them in pg_stat_activity until
// the client is removed. A session with no login is the daemon's own, and may do anything.
func (s *Session) LogIn(u access.User, from net.Addr, signal func(activity.Signal)) *activity.Client {
	s.SetUser(u)
	if u.Contract != nil {
		s.contract = *u.Contract
	}
	s.client = s.router.clients.Add(u.Name, from, signal)
	return s.client
}

// SetUser gives the session a user's present rights.
func (s *Session) SetUser(u access.User) { s.User, s.admin, s.tables = u.Name, u.Admin, u.Tables }

// listing returns the names that the session may read.
func (s *Session) listing() *catalog.Listing {
	listing := s.router.options.Catalog.Listing()
	if s.tables == nil {
		return listing
	}
	return listing.Within(s.tables)
}

func (s *Session) asker() pgcatalog.Asker {
	viewer := activity.Viewer{User: s.User, Admin: s.admin}
	return pgcatalog.Asker{Listing: s.listing(), Viewer: viewer, ID: s.client.ID(), Clients: &s.router.clients}
}

func (s *Session) mayRun(command string) error {
	if s.admin || slices.Contains(readerCommands, command) {
		return nil
	}
	return answer.NotAllowed.Fail("%s is for admins, and %s is a reader", strings.ToUpper(command), s.User)
}

// checkWithheld refuses a query that reaches past a listing, before binding could tell of what lies there.
func checkWithheld(q *parse.Query, listing *catalog.Listing) error {
	if listing.Whole() == listing {
		return nil
	}
	if q.Shows {
		return answer.NotAllowed.Fail("SHOW TABLES is for users who may read all; query information_schema.tables")
	}
	for _, t := range q.Tables {
		if listing.Find(t.Path) == nil && listing.Whole().Find(t.Path) != nil {
			return answer.NotAllowed.Fail("permission denied for %s; it is not among your user's tables", t.Name())
		}
	}
	return nil
}

// mayRead is asked for each query, since bound queries are shared between users.
func (s *Session) mayRead(entries []*catalog.Entry) error {
	for _, e := range entries {
		_, forReaders := readerViews[e.Name]
		if !s.admin && e.View != nil && (!forReaders || e.View.Rows == nil) {
			return answer.NotAllowed.Fail("%s is for admins, and %s is a reader", e.Path(), s.User)
		}
	}
	return nil
}

// visibleRows returns the rows of a view that a user may see. The others never reach
// the engine, which could quote one in an error before a filter had dropped it.
func (s *Session) visibleRows(v *catalog.View) *row.Batch {
	rows := v.Rows()
	if s.admin {
		return rows
	}
	rules, listing := readerViews[v.Name], s.listing()
	subjects := rows.Column(rules.subject)
	return rows.Take(slices.DeleteFunc(row.Sequence(rows.Len()), func(n int32) bool {
		i := int(n)
		if rules.owner != "" && rows.Column(rules.owner).Text(i) != s.User {
			return true
		}
		return s.tables != nil && !subjects.IsNull(i) && listing.Find([]string{subjects.Text(i)}) == nil
	}))
}
