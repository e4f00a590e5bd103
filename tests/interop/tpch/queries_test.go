//go:build interop

package tpch_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

var (
	comment = regexp.MustCompile(`--.*`)
	view    = regexp.MustCompile(`^CREATE OR REPLACE VIEW (\w+) AS (.*?);`)
)

// readQueries returns the 22 by their numbers, each as one statement on one line.
func readQueries(t *testing.T) map[int]string {
	jar, err := zip.OpenReader(testbed.Tool(t, "tpch/tpch-1.2.jar"))
	require.NoError(t, err)
	defer jar.Close()
	queries := map[int]string{}
	for n := 1; n <= 22; n++ {
		text, err := fs.ReadFile(jar, fmt.Sprintf("io/trino/tpch/queries/q%d.sql", n))
		require.NoError(t, err)
		sql := strings.Join(strings.Fields(comment.ReplaceAllString(string(text), "")), " ")
		queries[n] = strings.TrimRight(view.ReplaceAllString(sql, "WITH $1 AS ($2)"), "; ")
	}
	return queries
}

// draw picks the parameters of a query.
type draw struct{ *rand.Rand }

func (d draw) between(low, high int) int { return low + d.IntN(high-low+1) }

// two returns different ones of some choices, which commas divide.
func (d draw) two(choices string) (string, string) {
	all := strings.Split(choices, ",")
	order := d.Perm(len(all))
	return all[order[0]], all[order[1]]
}

func (d draw) one(choices string) string {
	first, _ := d.two(choices)
	return first
}

func (d draw) year() string { return fmt.Sprintf("%d-01-01", d.between(1993, 1997)) }
func (d draw) month() string {
	return fmt.Sprintf("%d-%02d-01", d.between(1993, 1997), d.between(1, 12))
}
func (d draw) brand() string { return fmt.Sprintf("Brand#%d%d", d.between(1, 5), d.between(1, 5)) }

const (
	regions = "AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST"
	nations = "ALGERIA,CANADA,CHINA,EGYPT,FRANCE,GERMANY,INDIA,JAPAN,KENYA,PERU,ROMANIA,VIETNAM"
	colours = "almond,blue,coral,forest,green,ivory,lemon,navy,olive,plum"
	metals  = "TIN,NICKEL,BRASS,STEEL,COPPER"
)

// changes returns pairs of a query's own parameters and others.
func (d draw) changes(n int) []string {
	nation, otherNation := d.two(nations)
	mode, otherMode := d.two("REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB")
	number := func(format string, low, high int) string { return fmt.Sprintf(format, d.between(low, high)) }
	return map[int][]string{
		1:  {"'90'", number("'%d'", 60, 120)},
		2:  {"= 15", number("= %d", 1, 50), "BRASS", d.one(metals), "EUROPE", d.one(regions)},
		3:  {"BUILDING", d.one("AUTOMOBILE,BUILDING,FURNITURE,MACHINERY,HOUSEHOLD"), "03-15", number("03-%02d", 1, 31)},
		4:  {"1993-07-01", d.month()},
		5:  {"ASIA", d.one(regions), "1994-01-01", d.year()},
		6:  {"1994-01-01", d.year(), "0.06", number("0.0%d", 2, 9), "< 24", number("< %d", 24, 25)},
		7:  {"FRANCE", nation, "GERMANY", otherNation},
		8:  {"BRAZIL", d.one("ARGENTINA,BRAZIL,CANADA,PERU"), "STEEL", d.one(metals)},
		9:  {"green", d.one(colours)},
		10: {"1993-10-01", d.month()},
		11: {"GERMANY", nation, "0.0001", fmt.Sprintf("%.8f", 0.0001 / *scale)},
		12: {"MAIL", mode, "'SHIP'", "'" + otherMode + "'", "1994-01-01", d.year()},
		13: {"special", d.one("special,pending,unusual,express"), "requests", d.one("packages,requests,accounts,deposits")},
		14: {"1995-09-01", d.month()},
		15: {"1996-01-01", d.month()},
		16: {"Brand#45", d.brand(), "MEDIUM", d.one("STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO")},
		17: {"Brand#23", d.brand(), "MED BOX", d.one("SM,MED,LG,JUMBO") + " " + d.one("CASE,BOX,BAG,JAR")},
		18: {"> 300", number("> %d", 280, 315)},
		19: {"Brand#12", d.brand(), "Brand#23", d.brand(), "Brand#34", d.brand()},
		20: {"forest", d.one(colours), "1994-01-01", d.year(), "CANADA", nation},
		21: {"SAUDI ARABIA", nation},
		22: {"'13'", number("'%d'", 10, 16), "'31'", number("'%d'", 31, 34)},
	}[n]
}

// vary returns a query with other parameters.
func (d draw) vary(t *testing.T, n int, sql string) string {
	changes := d.changes(n)
	for i := 0; i < len(changes); i += 2 {
		require.Contains(t, sql, changes[i], "query %d", n)
	}
	return strings.NewReplacer(changes...).Replace(sql)
}
