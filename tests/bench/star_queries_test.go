//go:build bench

package bench

// starTables are made from the retail rows, which are the view `lines` here. Categories and segments are made up.
var starTables = []struct{ name, columns, rows string }{
	{"product", `{stock_code: string, name: string, category: string, supplier: int, list_price: "decimal(10,3)"}`,
		`SELECT stock_code, min(description) AS name, 'category ' || hash(stock_code[:3]) % 12 AS category,
			(hash(stock_code) % 40)::INT AS supplier, quantile_disc(unit_price, 0.5) AS list_price FROM lines GROUP BY 1`},
	{"customer", "{customer_id: int, home: string, segment: string, joined: date}",
		`SELECT customer_id::INT AS customer_id, min(country) AS home,
			['retail', 'retail', 'wholesale', 'online'][1 + customer_id::INT % 4] AS segment, min(invoice_date)::DATE AS joined
			FROM lines WHERE customer_id IS NOT NULL GROUP BY ALL`},
	{"market", "{market: string, region: string}",
		`SELECT DISTINCT country AS market, CASE WHEN country IN ('United Kingdom', 'EIRE') THEN 'Isles'
			WHEN country IN ('Australia', 'Japan', 'Singapore', 'Hong Kong', 'USA', 'Canada', 'Brazil') THEN 'Overseas'
			ELSE 'Continent' END AS region FROM lines`},
	{"calendar",
		"{day: date, month_start: date, week_start: date, fiscal_quarter: string, weekday: string, promotion: boolean}",
		`SELECT d::DATE AS day, date_trunc('month', d)::DATE AS month_start, date_trunc('week', d)::DATE AS week_start,
			year(d - INTERVAL 3 MONTH) || '-Q' || quarter(d - INTERVAL 3 MONTH) AS fiscal_quarter, dayname(d) AS weekday,
			week(d) % 6 = 0 AS promotion FROM generate_series(DATE '2010-12-01', DATE '2011-12-31', INTERVAL 1 DAY) t(d)`},
}

// starQuery means the same in both dialects. Its first columns are keys, and the rest numbers.
// One that ends in a LIMIT is ordered by its first number, downwards.
type starQuery struct {
	name string
	keys int
	// sql has the variables that starVariables lists.
	sql string
}

var starQueries = []starQuery{
	{"revenue by category", 1, `SELECT category, sum(amount), sum(quantity) FROM retail JOIN product USING (stock_code)
		WHERE invoice_date >= $FROM GROUP BY 1 ORDER BY 2 DESC`},
	{"segments, with guests", 1, `SELECT coalesce(c.segment, 'guest'), count(*), sum(r.amount), avg(r.amount)
		FROM retail r LEFT JOIN customer c ON c.customer_id = r.customer_id WHERE r.country = $MARKET GROUP BY 1`},
	{"quarters of a category", 1, `SELECT fiscal_quarter, sum(amount) FROM retail r, product p, calendar d
		WHERE p.stock_code = r.stock_code AND d.day = r.invoice_date::DATE AND category = $CATEGORY GROUP BY 1 ORDER BY 1`},
	{"regions, through customers", 2, `SELECT region, segment, sum(amount) FROM retail JOIN customer USING (customer_id)
		JOIN market ON market = home WHERE invoice_date >= $FROM GROUP BY 1, 2`},
	{"top products of a category", 2, `SELECT p.stock_code, p.name, sum(amount) AS revenue
		FROM retail r JOIN product p ON p.stock_code = r.stock_code WHERE category = $CATEGORY
		GROUP BY 1, 2 ORDER BY revenue DESC LIMIT 10`},
	{"months of dear products", 1, `SELECT date_trunc('month', invoice_date)::DATE, sum(amount) FROM retail
		WHERE stock_code IN (SELECT stock_code FROM product WHERE list_price > $PRICE) GROUP BY 1 ORDER BY 1`},
	{"countries of new customers", 1, `SELECT country, count(*), sum(amount) FROM retail r
		WHERE EXISTS (SELECT 1 FROM customer c WHERE c.customer_id = r.customer_id AND c.joined >= $FROM) GROUP BY 1`},
	{"since the last promotion", 1, `SELECT country, sum(amount) FROM retail
		WHERE invoice_date >= (SELECT max(day) FROM calendar WHERE promotion AND day < $FROM) GROUP BY 1`},
	{"shares of categories", 1, `SELECT category, sum(amount), 100 * sum(amount) / sum(sum(amount)) OVER () AS share
		FROM retail JOIN product USING (stock_code) WHERE country = $MARKET GROUP BY 1`},
	{"running revenue", 1, `SELECT invoice_date::DATE AS day, sum(sum(amount)) OVER (ORDER BY invoice_date::DATE),
		avg(sum(amount)) OVER (ORDER BY invoice_date::DATE ROWS 6 PRECEDING)
		FROM retail WHERE country = $MARKET AND invoice_date >= $FROM GROUP BY 1`},
	{"week on week", 1, `WITH weekly AS (SELECT week_start, sum(amount) AS revenue
		FROM retail JOIN calendar ON day = invoice_date::DATE WHERE country = $MARKET GROUP BY 1)
		SELECT week_start, revenue, revenue / nullif(lag(revenue) OVER (ORDER BY week_start), 0) - 1 AS growth FROM weekly`},
	{"best three of each category", 2, `SELECT category, stock_code, revenue FROM (
		SELECT category, stock_code, sum(amount) AS revenue,
		rank() OVER (PARTITION BY category ORDER BY sum(amount) DESC) AS place
		FROM retail JOIN product USING (stock_code) WHERE supplier <> $SUPPLIER GROUP BY 1, 2) ranked WHERE place <= 3`},
	{"sales and returns", 2, `SELECT 'sales' AS kind, country, sum(amount) FROM retail
		WHERE quantity > 0 AND invoice_date >= $FROM GROUP BY 2
		UNION ALL SELECT 'returns', country, -sum(amount) FROM retail
		WHERE quantity < 0 AND invoice_date >= $FROM GROUP BY 2`},
	{"subtotals by region", 2, `SELECT region, country, sum(amount), count(*) FROM retail JOIN market ON market = country
		WHERE invoice_date >= $FROM GROUP BY ROLLUP (region, country)`},
	{"cube of segments and weekdays", 2, `SELECT segment, weekday, sum(amount) FROM retail
		JOIN customer USING (customer_id)
		JOIN calendar ON day = invoice_date::DATE WHERE day >= $FROM GROUP BY CUBE (segment, weekday)`},
	{"by quarter and by country", 3,
		`SELECT fiscal_quarter, country, GROUPING(fiscal_quarter, country), sum(amount), avg(quantity)
		FROM retail JOIN calendar ON day = invoice_date::DATE WHERE day >= $FROM
		GROUP BY GROUPING SETS ((fiscal_quarter), (country), ())`},
	{"two months compared", 1, `WITH this AS (SELECT category, sum(amount) AS revenue
		FROM retail JOIN product USING (stock_code)
			WHERE invoice_date >= $MONTH AND invoice_date < $NEXT GROUP BY 1),
		last AS (SELECT category, sum(amount) AS revenue FROM retail JOIN product USING (stock_code)
			WHERE invoice_date >= $BEFORE AND invoice_date < $MONTH GROUP BY 1)
		SELECT category, this.revenue, this.revenue / nullif(last.revenue, 0) FROM this LEFT JOIN last USING (category)`},
	{"spend of a customer, by segment", 1, `SELECT segment, count(*), avg(spent), max(spent)
		FROM (SELECT customer_id, sum(amount) AS spent FROM retail WHERE invoice_date >= $FROM GROUP BY 1) AS totals
		JOIN customer USING (customer_id) GROUP BY 1`},
	{"an average day, by month", 1, `SELECT date_trunc('month', day)::DATE, avg(revenue), max(revenue)
		FROM (SELECT invoice_date::DATE AS day, sum(amount) AS revenue FROM retail
		WHERE country = $MARKET GROUP BY 1) AS daily
		GROUP BY 1`},
	{"every day of a product", 1, `SELECT d::DATE, coalesce(units, 0)
		FROM generate_series($MONTH::TIMESTAMP, $NEXT::TIMESTAMP, INTERVAL '1 day') AS days(d)
		LEFT JOIN (SELECT date_trunc('day', invoice_date) AS day, sum(quantity) AS units FROM retail
			WHERE stock_code = $PRODUCT GROUP BY 1) AS sold ON day = d ORDER BY 1`},
}
