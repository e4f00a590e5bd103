package querygen

import "strings"

// Form is a kind of statement that lies above its blocks.
type Form struct {
	Name string
	// Carries is true if the error of estimates can be carried to its output.
	Carries bool

	keys int
	// text has $k and $l for two groups, $v and $w for two aggregates, $f and $g for two filters, $t for the table,
	// and $q and $r for the query `SELECT $k AS k, $v AS v ... GROUP BY 1` under each filter.
	text string
}

// ShopsTable and ShopsRows give the small table that some forms join their groups to.
const (
	ShopsTable = "{name: shops, topic: shops, columns: {shop: string, region: string, target: int}}"
	ShopsRows  = `FROM (VALUES ('north', 'n', 10), ('North', 'n', 20), ('south', 's', 30), ('south', 't', 5),
		(NULL, 'x', 1), ('closed', 's', 7), ('kiosk', NULL, NULL)) AS t(shop, region, target)`
)

// Forms lists them all.
var Forms = []Form{
	{"share", true, 1, "SELECT $k, round(100.0 * $v / nullif(sum($v) OVER (), 0), 6) FROM $t WHERE $f GROUP BY 1"},
	{"share of a partition", true, 2,
		"SELECT $k, $l, $v / nullif(sum($v) OVER (PARTITION BY $k), 0) FROM $t WHERE $f GROUP BY 1, 2"},
	{"share of a subquery", true, 1, `SELECT $k, $v / nullif((SELECT $v FROM $t WHERE $g), 0) AS x FROM $t
		WHERE $f GROUP BY 1`},
	{"running sum", true, 1, "SELECT $k, $v, sum($v) OVER (ORDER BY $k DESC NULLS FIRST) FROM $t WHERE $f GROUP BY 1"},
	{"frames", true, 1, `SELECT k, avg(v) OVER (w ROWS BETWEEN 2 PRECEDING AND CURRENT ROW),
		max(v) OVER (w GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW), count(*) OVER w,
		sum(v) FILTER (WHERE k IS NOT NULL) OVER (), first_value(v IGNORE NULLS) OVER w FROM ($q) WINDOW w AS (ORDER BY k)`},
	{"range of days", true, 1, `SELECT placed::DATE AS d, sum($v) OVER (ORDER BY d RANGE INTERVAL 6 DAYS PRECEDING),
		min($v) OVER (ORDER BY d DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING) FROM $t WHERE $f GROUP BY d`},
	{"ratio to the row before", true, 1,
		`SELECT k, v / nullif(lag(v) OVER (ORDER BY k), 0), lead(v, 2, 0) OVER (ORDER BY k) FROM ($q)`},
	{"change", false, 1, "SELECT k, v - lag(v) OVER (ORDER BY k) FROM ($q)"},
	{"qualify", false, 2, `SELECT $k, $l, $v FROM $t WHERE $f GROUP BY 1, 2
		QUALIFY row_number() OVER (PARTITION BY $k ORDER BY round($v::DOUBLE + 0.0000013, 4) DESC, $l) <= 2`},
	{"ranks", false, 1, `SELECT k, rank() OVER w, dense_rank() OVER w, cume_dist() OVER w, ntile(3) OVER (ORDER BY k)
		FROM ($q) WINDOW w AS (ORDER BY round(v::DOUBLE + 0.0000013, 4))`},
	{"union all", true, 2, "SELECT 'a' AS side, * FROM ($q) UNION ALL SELECT 'b', $k, $w FROM $t WHERE $g GROUP BY 2"},
	{"set operations", false, 1, `(SELECT k FROM ($q) EXCEPT SELECT k FROM ($r)) UNION (SELECT k
		FROM ($q) INTERSECT SELECT k FROM ($r))`},
	{"rollup", true, 3, "SELECT $k AS k, $l AS l, GROUPING($k, $l), $v, $w FROM $t WHERE $f GROUP BY ROLLUP ($k, $l)"},
	{"cube", true, 4, "SELECT $k, $l, GROUPING($l), GROUPING($k), $v FROM $t WHERE $f GROUP BY CUBE (1, 2)"},
	{"grouping sets", true, 3, `SELECT $k, $l, GROUPING($l, $k), $v FROM $t WHERE $f
		GROUP BY GROUPING SETS (($k), ($l), ()) HAVING GROUPING($k) = 1 OR $k IS NOT NULL`},
	{"two periods", true, 1,
		"WITH a AS ($q), b AS ($r) SELECT a.k, a.v, a.v / nullif(b.v, 0) FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k"},
	{"full join", true, 3, `SELECT a.k, b.k, a.one, coalesce(a.v, 0) + coalesce(b.v, 0) FROM (SELECT *, 1 AS one
		FROM ($q)) a FULL JOIN ($r) b USING (k)`},
	{"a CTE twice", true, 1, "WITH a AS ($q) SELECT k, v / nullif(total, 0) FROM a, (SELECT sum(v) AS total FROM a)"},
	{"small table", true, 2, `SELECT region, s.shop, v / target, v * target FROM shops s
		LEFT JOIN (SELECT shop, $v AS v FROM $t WHERE $f GROUP BY 1) USING (shop)`},
	{"aggregate of aggregates", true, 1,
		`SELECT k, avg(v), max(v), count(*), sum(v), median(v) FROM (SELECT $k AS k, $l, $v AS v FROM $t
		WHERE $f GROUP BY 1, 2) GROUP BY k`},
	{"filter by a share", true, 1,
		"SELECT k, v FROM (SELECT *, v / nullif(sum(v) OVER (), 0) AS share FROM ($q)) WHERE share > 0.00123 OR k IS NULL"},
	{"subqueries", false, 4, `WITH a AS ($q), b AS ($r) SELECT k, k IN (SELECT k FROM b), k NOT IN (SELECT k
		FROM b WHERE b.k <> a.k),
		EXISTS (FROM b WHERE b.k > a.k), (SELECT v FROM b WHERE b.k = a.k), (SELECT count(*) FROM b WHERE b.k < a.k) FROM a`},
	{"gap filling", true, 1, `SELECT d::DATE, coalesce(v, 0)
		FROM generate_series(DATE '2024-02-15', DATE '2024-04-15', INTERVAL 1 WEEK) AS days(d)
		LEFT JOIN (SELECT date_trunc('day', placed) AS day, $v AS v FROM $t WHERE $f GROUP BY 1) ON day = d`},
	{"gap filling between the ends", true, 1, `WITH a AS (SELECT date_trunc('week', placed) AS w, $v AS v FROM $t
		WHERE $f GROUP BY 1)
		SELECT d, sum(v) OVER (ORDER BY d)
		FROM generate_series((SELECT min(w) FROM a), (SELECT max(w) FROM a), INTERVAL 1 DAY) AS days(d)
		LEFT JOIN a ON w = d`},
}

// Outer returns a statement of a form. The vocabulary needs at least two groups.
func (g *Generator) Outer(form Form) Query {
	k, l := g.pick(g.words.Groups...), g.pick(g.words.Groups...)
	for l == k {
		l = g.pick(g.words.Groups...)
	}
	const block = "SELECT $k AS k, $v AS v FROM $t WHERE "
	text := strings.NewReplacer("$q", block+"$f GROUP BY 1", "$r", block+"$g GROUP BY 1").Replace(form.text)
	text = strings.NewReplacer(
		"$k", "("+k+")", "$l", "("+l+")", "$v", g.pick(g.words.Aggregates...), "$w", g.aggregate(),
		"$f", g.filter(), "$g", g.filter(), "$t", tableMark,
	).Replace(text)
	return Query{text: g.respell(text), Keys: form.keys}
}
