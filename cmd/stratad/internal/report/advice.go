package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/api"
)

// Advice prints proposals as YAML that a configuration can include.
func Advice(w io.Writer, advice api.Advice) {
	if len(advice.Proposals) == 0 {
		fmt.Fprintln(w, "samples: []")
		return
	}
	// Go's quoting is also YAML's, and leaves no control character.
	list := func(texts []string) string {
		quoted := make([]string, len(texts))
		for i, text := range texts {
			quoted[i] = strconv.Quote(text)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	fmt.Fprintf(w, "# Logged aggregations that read a base table: %d, taking %.2f s.\nsamples:\n", advice.Queries, advice.Seconds)
	for _, p := range advice.Proposals {
		fmt.Fprintf(w, "  # Answered %d of them on trial, which took %.2f s. Rows: %s; strata: %s.\n", p.Queries, p.Seconds, humanize.Comma(p.Rows), humanize.Comma(int64(p.Strata)))
		fmt.Fprintf(w, "  - name: %s\n    table: %s\n    qcs: %s\n    fraction: %g\n    measures: %s\n", p.Name, p.Table, list(p.QCS), p.Fraction, list(p.Measures))
		if p.MaxRows > 0 {
			fmt.Fprintf(w, "    max_rows: %d\n", p.MaxRows)
		}
	}
}
