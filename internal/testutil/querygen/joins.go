package querygen

import (
	"slices"
	"strings"
)

// Join is a FROM clause with $ for the table, and the condition that its commas need, if it has any.
type Join struct{ From, Where string }

func (g *Generator) joinedSource() string {
	j := g.words.Joins[g.random.IntN(len(g.words.Joins))]
	from := " FROM " + strings.ReplaceAll(j.From, "$", tableMark+" AS o")
	conditions := slices.DeleteFunc([]string{j.Where, g.pick("", g.filter(), g.filter())}, func(c string) bool { return c == "" })
	if len(conditions) == 0 {
		return from
	}
	return from + " WHERE " + strings.Join(conditions, " AND ")
}

// Dimension is a small table that the rows of Rows can be joined to.
type Dimension struct {
	// Table is its item of `tables`, and Rows a query of its rows.
	Name, Table, Rows string
}

// Dimensions returns tables that lack some of the keys in Rows, and have others, NULL among them.
// A key is in tiers twice, but is current only once.
func Dimensions() []Dimension {
	dimension := func(name, columns, rows string) Dimension {
		return Dimension{name, "{name: " + name + ", topic: " + name + ", columns: {" + columns + "}}", rows}
	}
	return []Dimension{
		dimension("shops", "code: string, region: int, area: double", `FROM (VALUES ('north', 1, 2.5), ('south', 2, NULL),
			('North', 1, 0.5), ('O''Hare', NULL, 4), ('café', 9, 1), (NULL, 2, 8), (NULL, 3, 8), ('closed', 3, 1)) v(code, region, area)`),
		dimension("regions", "region: int, territory: string", "FROM (VALUES (1, 'upper'), (2, 'lower'), (3, NULL)) v(region, territory)"),
		dimension("customers", `customer: bigint, segment: string, rebate: "decimal(4,2)"`, `SELECT i AS customer,
			['home', 'trade', 'state', NULL][1 + i % 4] AS segment, nullif(i % 9, 4) / 20 AS rebate FROM range(20, 520) t(i) WHERE i % 11 > 0`),
		dimension("days", "calendar_day: date, season: string, holiday: boolean", `SELECT DATE '2024-02-22' + i::INT AS calendar_day,
			if(i < 28, 'winter', 'spring') AS season, i % 7 = 3 AS holiday FROM range(60) t(i)`),
		dimension("tiers", "holder: int, tier: int, is_current: boolean",
			"SELECT i // 2 AS holder, i % 3 AS tier, i % 2 = 0 AS is_current FROM range(600) t(i)"),
	}
}

// Joined returns a vocabulary with the columns of Dimensions too, and with subqueries of those as filters.
// Shop, customer and the day settle all that it adds.
func Joined(v Vocabulary) Vocabulary {
	const onDay = " days ON calendar_day = placed::DATE"
	v.Joins = []Join{
		{From: "$ JOIN shops ON shop = code JOIN regions USING (region) JOIN customers USING (customer) JOIN" + onDay},
		{From: "$ LEFT JOIN shops ON code = shop LEFT JOIN regions USING (region) LEFT JOIN customers USING (customer) LEFT JOIN" + onDay},
		{From: "regions r, (SELECT customer AS id, segment, rebate FROM customers) c, $, days, shops s",
			Where: "r.region = s.region AND c.id = o.customer AND calendar_day = placed::DATE AND shop = code"},
		{From: "customers RIGHT JOIN $ USING (customer) LEFT JOIN (shops JOIN regions USING (region)) ON code = shop AND area < 3 JOIN" + onDay},
		{From: "$ LEFT JOIN (SELECT customer AS id, coalesce(segment, 'none') AS segment, rebate FROM customers WHERE rebate > 0.1) " +
			"ON id = customer AND shop <> 'south' JOIN shops ON code = lower(shop) LEFT JOIN regions USING (region) LEFT JOIN" + onDay},
		{From: "$ JOIN tiers ON holder = customer AND is_current LEFT JOIN customers USING (customer) LEFT JOIN shops ON shop = code " +
			"LEFT JOIN regions USING (region) LEFT JOIN" + onDay + " AND NOT holiday"},
	}
	v.Groups = slices.Concat(v.Groups[:len(v.Groups)/2], []string{
		"segment", "segment", "territory", "territory", "season", "holiday", "code", "rebate * 2", "segment || territory",
		"coalesce(territory, shop)", "area IS NULL", "o.customer IN (SELECT nullif(holder, 7) FROM tiers WHERE tier = 1)",
	})
	v.Filters = slices.Concat(v.Filters[:len(v.Filters)/3], []string{
		"segment = 'home'", "segment LIKE '%t%'", "segment IS NULL", "territory <> 'lower'", "NOT holiday", "rebate > 0.15", "area < rebate * 10",
		"shop IN (SELECT code FROM shops WHERE region < 3)", "shop NOT IN (SELECT code FROM shops WHERE region = 1)",
		"shop NOT IN (SELECT code FROM shops)", "shop NOT IN (SELECT code FROM shops WHERE region > 99)",
		"o.customer IN (SELECT holder FROM tiers GROUP BY 1 HAVING sum(tier) > 1)",
		"o.customer IN (SELECT customer FROM customers ORDER BY rebate DESC, customer LIMIT 200)",
		"EXISTS (SELECT 1 FROM tiers t WHERE t.holder = o.customer AND t.tier = 2)",
		"NOT EXISTS (SELECT * FROM shops x WHERE x.code = o.shop)",
		"EXISTS (SELECT 1 FROM days x WHERE x.calendar_day = o.placed::DATE AND x.holiday)",
		"NOT EXISTS (SELECT 1 FROM customers x WHERE x.customer = o.customer AND x.segment > o.shop)",
		"o.customer > (SELECT avg(holder) FROM tiers)", "o.customer < (SELECT holder FROM tiers WHERE holder < 0)",
		"placed::DATE > (SELECT min(calendar_day) + 9 FROM days)", "EXISTS (SELECT 1 FROM regions WHERE territory = 'upper')",
		"1 < (SELECT max(tier) FROM tiers t WHERE t.holder = o.customer)", "(SELECT area FROM shops x WHERE x.code = lower(o.shop)) > 1",
		"o.customer + 0 IN (SELECT holder FROM tiers t WHERE t.tier = o.customer % 3)",
	})
	v.Aggregates = slices.Concat(v.Aggregates, []string{
		"count(segment)", "sum(area)", "avg(rebate)", "sum(CASE WHEN segment = 'trade' THEN price ELSE 0 END)", "count_if(holiday)",
		"sum(price * rebate)", "avg(items * area)", "sum(weight * (1 - rebate) / area)", "sum(delta * rebate - weight)", "sum(2 * (delta + rebate))",
	})
	return v
}

// Duplicated returns Joined with keys that repeat, which only the base table can answer.
func Duplicated(v Vocabulary) Vocabulary {
	v = Joined(v)
	inner, left := v.Joins[0].From, v.Joins[1].From
	v.Joins = []Join{
		{From: inner + " JOIN tiers ON holder = customer"},
		{From: left + " LEFT JOIN tiers ON holder = customer"},
		{From: left + " LEFT JOIN tiers ON holder = customer AND tier < 2"},
		{From: strings.Replace(left, "code = shop", "code IS NOT DISTINCT FROM shop", 1)},
		{From: left + ", (SELECT region AS other FROM regions)"},
	}
	return v
}
