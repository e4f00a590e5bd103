package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// computed fills the columns that have an expr. The SQL engine does it, so that an expr means what it would in a query.
type computed struct {
	db     *engine.DB
	inputs row.Schema
	// columns has their places in the table.
	columns []int
	// tries gives a struct for each, which is NULL where the expr fails; results gives its value and whether it is sound.
	tries, results []string
}

func newComputed(table config.Table, db *engine.DB) *computed {
	c := &computed{db: db, inputs: table.ExprInputs()}
	for i, def := range table.Columns {
		if def.Expr == "" {
			continue
		}
		attempt := fmt.Sprintf(`"#%d"`, i)
		c.tries = append(c.tries, def.Attempt()+" AS "+attempt)
		c.results = append(c.results, attempt+".v, "+def.Sound(attempt))
		c.columns = append(c.columns, i)
	}
	if c.columns == nil {
		return nil
	}
	return c
}

// fill sets the computed columns of rows, and tells failed of each row on which an expr fails.
func (c *computed) fill(ctx context.Context, rows *row.Batch, failed func(i int, fault error)) error {
	read := &row.Batch{Schema: c.inputs}
	for _, f := range c.inputs {
		read.Columns = append(read.Columns, *rows.Column(f.Name))
	}
	in := engine.InputOf(read)
	defer in.Release()
	result, err := c.db.Query(ctx, fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s)", strings.Join(c.results, ", "), strings.Join(c.tries, ", "), in.SQL()))
	if err != nil {
		return err
	}
	for n, place := range c.columns {
		rows.Columns[place] = result.Columns[2*n]
		fault := fmt.Errorf("%s: its expr fails on this message, or gives what %s cannot hold", rows.Schema[place].Name, rows.Schema[place].Type)
		for i, sound := range row.Values[bool](&result.Columns[2*n+1]) {
			if !sound {
				failed(i, fault)
			}
		}
	}
	return nil
}
