package router

import (
	"context"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	pgcatalog "github.com/stratad/stratad/internal/pg/catalog"
	"github.com/stratad/stratad/internal/pg/dialect"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/join"
	"github.com/stratad/stratad/internal/query/source"
	"github.com/stratad/stratad/internal/query/toprows"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

// Options are what a router works with.
type Options struct {
	Catalog *catalog.Catalog
	// PostgresCatalog shows the same tables as PostgreSQL's clients look for them.
	PostgresCatalog *pgcatalog.Catalog
	// Compute holds the catalog's empty tables and reads synopses. Base reads the base tables.
	// They are apart so that a long scan cannot take the threads or the memory of a quick answer.
	Compute, Base *engine.DB
	// Contract is the one that a session starts with.
	Contract contract.Contract
	// Dialect is the one that a session of PostgreSQL's protocol starts with.
	Dialect string
	Limits  config.Engine
	// MinFree is the free disk space under which ingest pauses.
	MinFree int64
	Log     *zap.Logger
	// Observers see every statement, with its answer or its failure.
	Observers []answer.Observer
	// Barred returns why the audit keeps a sample from estimating a block, or nil. It may itself be nil.
	Barred func(synopsis.Definition, *plan.Block) error
	// TopRows may be nil.
	TopRows *toprows.Lists
	// Definer makes and drops samples.
	Definer ddl.Definer
}

// Router is safe for concurrent use.
type Router struct {
	options   Options
	limiter   *limiter
	clients   activity.Registry
	bound     *lru.Cache[boundKey, *boundQuery]
	shapes    shapes
	spreads   keySpreads
	joined    *join.Cache
	vain      *join.Vain
	disorders *source.Disorders
	types     *dialect.Types
}

// New returns a router.
func New(options Options) *Router {
	// This fails only for a size below 1.
	bound, _ := lru.New[boundKey, *boundQuery](512)
	return &Router{
		types:   dialect.NewTypes(options.Compute),
		limiter: newLimiter(options.Limits, options.MinFree),
		joined:  join.NewCache(options.Limits.MemoryLimit / 4), vain: join.NewVain(), disorders: source.NewDisorders(),
		options: options, bound: bound, shapes: newShapes(),
	}
}

// Session is one client's settings. One goroutine at a time uses it.
type Session struct {
	// User is who logged in, or empty. The query log records it.
	User  string
	admin bool
	// tables is nil where all may be read. client is nil with no login.
	tables []string
	client *activity.Client
	// Disconnect is called if the client stalls in reading a Result, and another needs the room. It must not block.
	Disconnect func()
	// reading is the result whose piece is in memory.
	reading *Result

	event    *answer.Event // of the statement that is running
	router   *Router
	contract contract.Contract
	// postgres is true where queries are in PostgreSQL's dialect.
	postgres bool
	// zone is empty for UTC.
	zone    string
	timeout time.Duration
	// kept holds the settings that are only remembered, and initial what RESET goes back to.
	kept, initial map[string]string
	// See Rehearse.
	rehearsing bool
	auditing   bool
}

// Session starts a session with the default settings.
func (r *Router) Session() *Session {
	return &Session{router: r, admin: true, contract: r.options.Contract}
}

// command runs a statement that may be other than a query. It returns nil and no error if it is a query after all.
type command func(*Session, context.Context, *parse.Statement) (*answer.Answer, error)

// commands is by first word. One is for admins unless readerCommands lists it.
var commands = map[string]command{
	"set": (*Session).set, "reset": (*Session).reset, "show": (*Session).show,
	"create": (*Session).create, "drop": (*Session).drop,
}

// Execute runs one statement. answer.Classify gives its error a code.
func (s *Session) Execute(ctx context.Context, sql string) (a *answer.Answer, err error) {
	observed := s.observe(sql)
	defer func() { observed(a, err) }()
	defer func() {
		// One query's fault must not take ingest down with it.
		if fault := recover(); fault != nil {
			s.router.options.Log.Error("a query panicked", zap.Any("panic", fault), zap.String("sql", sql), zap.Stack("stack"))
			a, err = nil, answer.Internal.Fail("stratad failed on this query, and has logged why; WITH ERROR 0 may avoid the fault")
		}
	}()
	started := time.Now()
	statement, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	ctx = engine.WithZone(s.router.Bounded(ctx), s.zone)
	if first := statement.Cursor().Peek(); first.Kind == parse.Word && commands[strings.ToLower(first.Value)] != nil {
		if err := s.mayRun(strings.ToLower(first.Value)); err != nil {
			return nil, err
		}
		a, err = commands[strings.ToLower(first.Value)](s, ctx, statement)
	}
	if a == nil && err == nil {
		a, err = s.anyQuery(ctx, statement)
	}
	if err != nil {
		return nil, err
	}
	a.Columns, a.Elapsed = s.withArrays(a.Columns), time.Since(started)
	return a, nil
}
