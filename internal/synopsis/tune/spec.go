package tune

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
)

// Spec is a sample or a rollup, with the keys that its YAML would have. It is stored as JSON.
type Spec struct {
	Table  string `json:"table"`
	Rollup bool   `json:"rollup,omitempty"`
	// Keys is a rollup's group_by, or a sample's qcs.
	Keys        []string `json:"keys"`
	MemoryLimit int64    `json:"memory_limit"`

	Totals    []string `json:"totals,omitempty"`
	Distinct  []string `json:"distinct,omitempty"`
	Quantiles []string `json:"quantiles,omitempty"`
	// Bands has those of its keys that cut a column into bands.
	Bands []Bands `json:"bands,omitempty"`
	// FewGroups is true where the engine had best group the rows for a build.
	FewGroups bool `json:"few_groups,omitempty"`

	// Rows is a sample's budget, and PerStratum its min_rows_per_stratum.
	Rows       int64 `json:"rows,omitempty"`
	PerStratum int64 `json:"per_stratum,omitempty"`
	// Growth counts the times that it was made larger.
	Growth int `json:"growth,omitempty"`
}

var notWord = regexp.MustCompile(`[^a-z0-9]+|date_trunc|time_bucket|interval|cast\(| as `)

// Name tells its table and its keys. It is the same for specs that differ only in a size which was estimated.
func (s Spec) Name() string {
	kind := "sample"
	if s.Rollup {
		kind = "rollup"
	}
	keys := strings.Join(s.Keys, " ")
	for _, b := range s.Bands {
		keys = strings.Replace(keys, b.key(), b.Column+" bands", 1)
	}
	words := strings.Fields(notWord.ReplaceAllString(strings.ToLower(s.Table+" "+keys), " "))
	stem := strings.Join(append([]string{"auto", kind}, words...), "_")
	meaning := fmt.Sprintf("%q %q %d", s.Table, [][]string{s.Keys, s.Totals, s.Distinct, s.Quantiles}, s.Growth)
	return fmt.Sprintf("%.50s_%08x", stem, crc32.ChecksumIEEE([]byte(meaning)))
}

// holds reports whether both are rollups, and it has every key, total and sketch of the other.
func (s Spec) holds(other Spec) bool {
	has := func(own, needed []string) bool {
		return !slices.ContainsFunc(needed, func(item string) bool { return !slices.Contains(own, item) })
	}
	return s.Rollup && other.Rollup && has(s.Keys, other.Keys) && has(s.Totals, other.Totals) &&
		has(s.Distinct, other.Distinct) && has(s.Quantiles, other.Quantiles)
}

// Options returns its keys as config takes them.
func (s Spec) Options() []config.Option {
	list := func(key string, items []string) config.Option {
		return config.Option{Key: key, Items: append([]string{}, items...)}
	}
	number := func(key string, n int64) config.Option { return config.Option{Key: key, Value: fmt.Sprint(n)} }
	limit := config.Option{Key: "memory_limit", Value: fmt.Sprintf("%dB", s.MemoryLimit)}
	if s.Rollup {
		return []config.Option{
			list("group_by", s.Keys), list("totals", s.Totals), list("distinct", s.Distinct), list("quantiles", s.Quantiles),
			limit,
		}
	}
	// The rows that a group needs do not grow with the table, so the budget is a number.
	return []config.Option{
		list("qcs", s.Keys), {Key: "fraction", Value: fmt.Sprint(LeastFraction)},
		number("min_rows", s.Rows), number("max_rows", s.Rows), number("min_rows_per_stratum", s.PerStratum), limit,
	}
}

// LeastFraction leaves a sample's budget to its min_rows.
const LeastFraction = 0.000001
