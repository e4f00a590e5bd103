package parse

import (
	"context"
	"strings"
	"sync"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// ClassOf returns the class of a function, by its lower-case name, or 0 if the engine lists none such.
func ClassOf(name string) ast.Class {
	classes, _ := functionClasses() // Parse has reported any failure
	return classes[name]
}

var functionClasses = sync.OnceValues(func() (map[string]ast.Class, error) {
	db, err := engine.Open(engine.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	functions, err := db.Query(context.Background(), `SELECT DISTINCT lower(function_name),
		CASE WHEN function_type = 'aggregate' THEN 3 WHEN stability <> 'CONSISTENT' THEN 2 ELSE 1 END, coalesce(macro_definition, '')
		FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')`)
	if err != nil {
		return nil, err
	}
	// The catalog calls these consistent, but they read the clock or the query's own plan, or give many rows.
	classes := map[string]ast.Class{
		"alias": ast.Volatile, "stats": ast.Volatile, "vector_type": ast.Volatile,
		"age": ast.Volatile, "current_localtime": ast.Volatile, "current_localtimestamp": ast.Volatile, "current_timestamp": ast.Volatile, "unnest": ast.Aggregate,
	}
	// A macro takes the class of what it calls, which may be another macro.
	for changed := true; changed; {
		changed = false
		for i := range functions.Len() {
			name, class := functions.Columns[0].Text(i), ast.Class(functions.Columns[1].Int64(i))
			body, _ := tokenize(functions.Columns[2].Text(i))
			for k, t := range body {
				if t.IsName() && (t.Is("current_timestamp") || (k+1 < len(body) && body[k+1].Is("("))) {
					class = max(class, classes[strings.ToLower(t.Value)])
				}
			}
			if class > classes[name] {
				classes[name], changed = class, true
			}
		}
	}
	return classes, nil
})
