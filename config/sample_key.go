package config

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// sampleKey returns SQL for a row's _sample_key, or "" where that is its priority.
func (v value) sampleKey(t Table) string {
	var parts []string
	hashed := false
	for _, text := range v.expressions() {
		e, err := parse.OverRow(v.ctx, v.db, t.Schema(), text)
		if err != nil {
			v.fail(fmt.Sprintf("in %q: %v", text, err))
			return ""
		}
		if hashed = e.Type.Kind == row.Uint64; e.Written.Kind == ast.Column {
			e.SQL = e.Written.SQL()
		}
		parts = append(parts, e.SQL)
	}
	key := strings.Join(parts, ", ")
	switch {
	case parts == nil:
		return ""
	case len(parts) > 1 || !hashed:
		key = "sipHash64(" + key + ")"
	}
	// A row with no key would be in no sample, and all sums would fall short. It is sampled on its own.
	return fmt.Sprintf("coalesce(TRY(%s), %s)", key, row.PriorityColumn)
}
