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
	if len(advice.Proposals)+len(advice.Rollups) == 0 {
		fmt.Fprintln(w, "samples: []")
		return
	}
	fmt.Fprintf(w, "# Logged aggregations that read a base table: %d, taking %.2f s.\n", advice.Queries, advice.Seconds)
	if len(advice.Proposals) > 0 {
		fmt.Fprintln(w, "samples:")
	}
	for _, p := range advice.Proposals {
		fmt.Fprintf(w, "  # For %d queries, whose scans take %.2f s. Strata: about %s.\n", p.Queries, p.Seconds, humanize.Comma(int64(p.Strata)))
		fmt.Fprintf(w, "  - name: %s\n    table: %s\n    qcs: %s\n    fraction: %g\n", p.Name, p.Table, yamlList(p.QCS), p.Fraction)
		fmt.Fprintf(w, "    min_rows: %d\n    max_rows: %d\n    min_rows_per_stratum: %d\n", p.MinRows, p.MaxRows, p.MinRowsPerStratum)
	}
	if len(advice.Rollups) > 0 {
		fmt.Fprintln(w, "rollups:")
	}
	for _, p := range advice.Rollups {
		fmt.Fprintf(w, "  # For %d queries, whose scans take %.2f s. About %s groups, in %s.\n",
			p.Queries, p.Seconds, humanize.Comma(p.Groups), humanize.Bytes(uint64(p.Bytes)))
		fmt.Fprintf(w, "  - name: %s\n    table: %s\n    group_by: %s\n", p.Name, p.Table, yamlList(p.GroupBy))
		for i, items := range [][]string{p.Totals, p.Distinct, p.Quantiles} {
			if len(items) > 0 {
				fmt.Fprintf(w, "    %s: %s\n", [...]string{"totals", "distinct", "quantiles"}[i], yamlList(items))
			}
		}
	}
}

// yamlList uses Go's quoting, which is also YAML's and leaves no control character.
func yamlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
