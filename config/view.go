package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// View is a query with a name. One that names it is run as if it had the view's text in that place.
type View struct {
	Name string
	// SQL is as it was written, in DuckDB's dialect.
	SQL string
	// Relation can follow FROM in any query. It has the text of other views in it, and
	// names each table with its schema, so that no CTE of that query can stand in for one.
	Relation string
	// Tables lists those that it reads, through other views too.
	Tables  []string
	Columns []engine.Output
}

// viewReader binds each view after those that it reads, whatever their order in the files.
type viewReader struct {
	config *Config
	all    []*draftView
}

type draftView struct {
	View
	source value
	// started is true from when it is first bound, and err says how that ended. It is errCycle meanwhile.
	started bool
	err     error
}

var (
	errCycle = errors.New("views cannot read each other in a circle")
	// errBelow is the fault of a view that reads a faulty table or view, which has its own report.
	errBelow = errors.New("it reads something that has a mistake")
)

func readViews(files []*section, c *Config) (views []View) {
	r := &viewReader{config: c}
	for _, file := range files {
		for _, item := range file.get("views").list() {
			s := item.section()
			v := &draftView{source: s.get("sql").required("SELECT origin, count(*) FROM flights GROUP BY 1")}
			v.Name, v.SQL = s.get("name").name("busy_airports"), strings.TrimSpace(v.source.text(""))
			r.all = append(r.all, v)
		}
	}
	for _, v := range r.all {
		if v.source.present() && r.bind(v) != nil && !errors.Is(v.err, errBelow) {
			v.source.fail(v.err.Error())
		}
		views = append(views, v.View)
	}
	return views
}

func (r *viewReader) bind(v *draftView) error {
	if !v.started {
		v.started, v.err = true, errCycle
		v.err = r.define(v)
	}
	return v.err
}

func (r *viewReader) define(v *draftView) error {
	q, err := v.parse()
	if err != nil {
		return err
	}
	// It is bound over empty CTEs that have the names of its tables, so that its columns are named as it is written.
	var ctes []string
	empty, named := make([]parse.Relation, len(q.Tables)), make([]parse.Relation, len(q.Tables))
	for i, t := range q.Tables {
		from, err := r.find(t)
		if err != nil {
			return err
		}
		named[i].SQL, empty[i] = from.Relation, noRows(from, q)
		if from.SQL == "" && empty[i].Hide == nil && t.Sample == nil {
			// A star keeps out the hidden columns that the query around the view may name.
			named[i].SQL = "(SELECT * FROM " + from.Relation + ")"
		}
		cte := ast.Ident(ast.FoldName(t.Name())) + " AS " + empty[i].SQL
		if len(t.Path) == 1 && !slices.Contains(ctes, cte) {
			ctes = append(ctes, cte)
		}
		if len(t.Path) == 1 {
			empty[i].SQL = ""
		}
		v.Tables = append(v.Tables, from.Tables...)
	}
	v.Tables = slices.Compact(slices.Sorted(slices.Values(v.Tables)))
	sql := "FROM (" + q.Rewrite(empty) + "\n)"
	if ctes != nil {
		sql = "WITH " + strings.Join(ctes, ", ") + " " + sql
	}
	if v.Columns, err = v.source.db.Describe(v.source.ctx, sql); err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n\nLINE ") // that line is not the user's
		return errors.New(strings.ReplaceAll(message, "\n", " "))
	}
	pasted, err := q.Paste(named)
	if err != nil {
		return err
	}
	var columns []string
	for _, c := range v.Columns {
		columns = append(columns, c.Name)
	}
	text := pasted.Source[:pasted.Tokens[len(pasted.Tokens)-1].To]
	v.Relation = fmt.Sprintf("(SELECT * FROM (%s) AS %s(%s))", text, ast.Ident(v.Name), ast.Idents(columns))
	return nil
}

func (v *draftView) parse() (*parse.Query, error) {
	statement, err := parse.Scan(v.SQL)
	if err != nil {
		return nil, err
	}
	q, err := statement.Parse(v.source.ctx, v.source.db)
	switch {
	case err != nil:
		return nil, err
	case q.Explain || q.Analyze || q.Shows || q.Describes():
		return nil, errors.New("a view is a SELECT; it cannot be EXPLAIN, DESCRIBE or SHOW")
	case q.Clause != nil:
		return nil, errors.New("a view has no contract of its own; put WITH ERROR in the queries that read it")
	case q.Parameterized:
		return nil, errors.New("a view takes no parameters; filter it in the queries that read it")
	}
	return q, nil
}

// find returns the view that a name stands for. A table is returned as a view of itself, which has no SQL.
func (r *viewReader) find(t parse.Table) (View, error) {
	schema := strings.ToLower(strings.Join(t.Path[:len(t.Path)-1], "."))
	inMain := schema == "" || schema == "main" || schema == "public"
	var names []string
	for _, v := range r.all {
		if !inMain || !strings.EqualFold(v.Name, t.Name()) {
			names = append(names, v.Name)
			continue
		}
		switch {
		case v.started && v.err == errCycle: //nolint:errorlint // a wrapped one is of a view that has been reported
			return View{}, fmt.Errorf("it reads %s, and %w", v.Name, errCycle)
		case r.bind(v) != nil:
			return View{}, errBelow
		case t.Sample != nil:
			return View{}, fmt.Errorf("SAMPLE reads base tables, and %s is a view", v.Name)
		}
		return v.View, nil
	}
	if table, found := r.config.Table(t.Name()); found && inMain {
		return viewOf(table)
	}
	for _, table := range r.config.Tables {
		names = append(names, table.Name)
	}
	name := strings.Join(t.Path, ".")
	return View{}, fmt.Errorf("a view reads tables and views, and there is no %q; %s", name, ast.Suggest(name, names))
}

func viewOf(t Table) (View, error) {
	if !t.sound() {
		return View{}, errBelow
	}
	v := View{Relation: "main." + ast.Ident(t.Name), Tables: []string{t.Name}}
	for _, f := range t.Schema() {
		v.Columns = append(v.Columns, engine.Output{Name: f.Name, SQLType: f.Type.String()})
	}
	return v, nil
}

// noRows returns a relation with a view's columns. That of a table also has the hidden ones that a query names.
func noRows(v View, q *parse.Query) (r parse.Relation) {
	var items []string
	add := func(name, typ string) { items = append(items, "CAST(NULL AS "+typ+") AS "+ast.Ident(name)) }
	for _, c := range v.Columns {
		add(c.Name, c.SQLType)
	}
	for _, f := range row.Hidden {
		if v.SQL == "" && q.Names(f.Name) {
			add(f.Name, f.Type.String())
			r.Hide = append(r.Hide, f.Name)
		}
	}
	r.SQL = "(SELECT " + strings.Join(items, ", ") + ")"
	return r
}
