-- Rows
SELECT * FROM sales ORDER BY id LIMIT 5
SELECT * FROM public.customers ORDER BY customer_id DESC LIMIT 3 OFFSET 2
TABLE customers
SELECT c.*, 1 FROM customers c ORDER BY 1 FETCH FIRST 4 ROWS ONLY
SELECT ID, Sales.Country, public.sales.amount FROM SALES ORDER BY id OFFSET 3 ROWS FETCH NEXT ROW ONLY
SELECT quantity FROM sales ORDER BY quantity FETCH FIRST 3 ROWS WITH TIES
SELECT customer_id FROM sales ORDER BY customer_id DESC LIMIT 1
SELECT score FROM customers ORDER BY score DESC NULLS LAST LIMIT 3
SELECT score FROM customers ORDER BY score NULLS FIRST LIMIT ALL
SELECT -quantity AS quantity FROM sales ORDER BY quantity LIMIT 5
SELECT -quantity AS quantity FROM sales ORDER BY quantity + 0 LIMIT 5
SELECT id AS "Quantity" FROM sales ORDER BY quantity DESC, id LIMIT 5
SELECT quantity::text FROM sales ORDER BY quantity DESC LIMIT 5
SELECT quantity::text FROM sales ORDER BY sales.quantity DESC LIMIT 5
SELECT name FROM customers ORDER BY name DESC, customer_id LIMIT 50
SELECT DISTINCT segment, active FROM customers ORDER BY 1 DESC, 2 DESC
SELECT DISTINCT ON (country) country, id, amount FROM sales ORDER BY country, customer_id DESC, id
SELECT DISTINCT ON (quantity / 10) quantity FROM sales ORDER BY quantity / 10, quantity DESC
SELECT id FROM sales LIMIT 0
SELECT id FROM sales WHERE id = '7' AND amount > '0.5' LIMIT NULL
SELECT id FROM sales WHERE id < 3 FOR UPDATE
SELECT count(*) BETWEEN 100 AND 350 FROM sales TABLESAMPLE BERNOULLI (10) REPEATABLE (1)
SELECT count(*) FROM sales s TABLESAMPLE SYSTEM (100)

-- Filters
SELECT count(*) FROM sales WHERE description SIMILAR TO '%HEART%'
SELECT count(*) FROM sales WHERE description ~ '^(RED|BLUE) ' AND stock_code !~ '[A-Z]$'
SELECT name FROM customers WHERE name LIKE '%\%%' OR name LIKE '%\\%'
SELECT count(*) FROM customers a, customers b WHERE a.name LIKE b.name AND a.customer_id < 12600
SELECT count(*) FROM sales WHERE invoice_date >= '2011-01-01' AND invoice_date < '2011-02-01'
SELECT count(*) FROM sales WHERE invoice_date BETWEEN '2011-01-01T00:00:00Z' AND '2011-03-01T12:00:00+09:00'
SELECT count(*) FROM sales WHERE invoice_date::date = '2011-11-14' OR date(invoice_date) = DATE '2011-11-15'
SELECT count(*) FROM sales WHERE invoice_date > now() - INTERVAL '100 years' AND invoice_date < current_date
SELECT count(*) FROM sales WHERE invoice_date::time BETWEEN '09:00' AND '12:00'
SELECT count(*) FROM sales WHERE quantity / 12 = 1
SELECT count(*) FROM sales WHERE amount / quantity > 2.5
SELECT count(*) FILTER (WHERE amount / quantity = unit_price), count(*) FILTER (WHERE amount / 6 >= 2.55), count(*) FILTER (WHERE quantity / 100.0 * 100 = quantity) FROM sales
SELECT amount / quantity, count(*) FROM sales GROUP BY 1
SELECT invoice_no FROM sales GROUP BY 1 HAVING sum(amount) / sum(quantity) <= min(unit_price)
SELECT count(*) FROM sales WHERE customer_id NOT IN (SELECT customer_id FROM customers)
SELECT count(*) FROM sales WHERE country = ANY ('{France,Germany}') OR quantity > ALL (SELECT 50 UNION SELECT 60)
SELECT count(*) FROM sales WHERE (country, quantity) IN (('France', 12), ('Germany', 6))
SELECT count(*) FROM sales WHERE (country, quantity) IN (SELECT country, max(quantity) FROM sales GROUP BY 1)
SELECT count(*) FROM customers WHERE active IS NOT TRUE AND NOT segment = 'retail' OR active = 't' AND score > 1e1
SELECT count(*) FROM sales WHERE invoice_no ~ '^\d+$' AND CASE WHEN invoice_no LIKE 'C%' THEN 0 ELSE invoice_no::int END % 2 = 0

-- Aggregates
SELECT count(*), count(customer_id), count(DISTINCT country), sum(quantity), sum(amount), avg(quantity), avg(amount), min(invoice_date), max(description) FROM sales
SELECT (quantity / 10) * 10, count(*) FROM sales WHERE quantity BETWEEN 0 AND 29 GROUP BY (quantity / 10) * 10
SELECT sum(amount)::float, sum(amount)::numeric, sum(amount)::int, avg(quantity)::int, avg(amount)::numeric(10,2), sum(amount)::text FROM sales
SELECT sum(amount) / 0 FROM sales
SELECT sum(amount) / sum(quantity - quantity) FROM sales
SELECT max(amount / (quantity - 1)) FROM sales
SELECT sum(quantity) / count(*), sum(id) / count(*), sum(quantity)::float / count(*), sum(quantity) * 1.0 / count(*), sum(amount) / count(DISTINCT invoice_no) FROM sales
SELECT country, round(avg(amount), 2), round(avg(quantity), 1)::text, round(sum(amount)), round(100.0 * count(*) / sum(count(*)) OVER (), 2) FROM sales GROUP BY country
SELECT country, avg(quantity)::text FROM sales GROUP BY 1
SELECT country, coalesce(sum(amount) FILTER (WHERE quantity < 0), 0), count(*) FILTER (WHERE customer_id IS NULL) FROM sales GROUP BY 1
SELECT count(*), sum(amount), avg(amount), max(country), array_agg(id), string_agg(country, ','), bool_and(true) FROM sales WHERE false
SELECT stddev(amount), stddev_pop(quantity), variance(quantity), var_pop(amount), corr(quantity, amount), covar_samp(quantity, amount), regr_slope(amount, quantity), regr_r2(amount, quantity) FROM sales
SELECT stddev(amount), corr(amount, 1), regr_slope(amount, 1), regr_intercept(amount, 1), regr_count(amount, 1) FROM sales WHERE id = 1
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM (VALUES (1.0), (1.1)) t(x)
SELECT country, percentile_cont(0.25) WITHIN GROUP (ORDER BY amount), percentile_disc(0.5) WITHIN GROUP (ORDER BY quantity), mode() WITHIN GROUP (ORDER BY quantity) FROM sales GROUP BY 1
SELECT percentile_cont(ARRAY[0.25, 0.5]) WITHIN GROUP (ORDER BY quantity), percentile_disc(0.1) WITHIN GROUP (ORDER BY amount DESC), percentile_cont(0.9) WITHIN GROUP (ORDER BY amount DESC) FROM sales
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY invoice_date - TIMESTAMP '2010-12-01') FROM sales
SELECT rank(5) WITHIN GROUP (ORDER BY quantity) FROM sales
SELECT segment, string_agg(DISTINCT name, '; ' ORDER BY name DESC), array_agg(DISTINCT active ORDER BY active DESC), every(score > 0), bool_or(active) FROM customers GROUP BY 1
SELECT country, (array_agg(id ORDER BY customer_id DESC, id))[1], array_to_string(array_agg(quantity ORDER BY id), ',') FROM sales WHERE id < 400 GROUP BY 1
SELECT json_agg(customer_id ORDER BY customer_id), json_object_agg(customer_id, segment) FROM customers WHERE customer_id < 12450
SELECT row_to_json(t) FROM (SELECT id, country FROM sales WHERE id = 1) t
SELECT count(DISTINCT (country, customer_id)), count(DISTINCT invoice_date::date), count(s.*) FROM sales s
SELECT sum(invoice_date - date_trunc('day', invoice_date)), max(invoice_date) - min(invoice_date), sum(quantity * INTERVAL '1 day') FROM sales
SELECT avg(invoice_date - date_trunc('day', invoice_date)) FROM sales WHERE id < 4
SELECT country AS c, sum(amount) AS total FROM sales GROUP BY c HAVING sum(amount) > 100 AND count(*) > 2 ORDER BY total DESC
SELECT quantity / 100 AS quantity, count(*) FROM sales GROUP BY quantity
SELECT sum(quantity) AS quantity FROM sales GROUP BY quantity HAVING quantity > 100
SELECT sum(amount) AS amount FROM sales GROUP BY country HAVING sum(amount) > 500 ORDER BY sum(amount) DESC
SELECT country, count(*) FROM sales GROUP BY country ORDER BY count DESC, country LIMIT 5
SELECT segment, active, count(*), grouping(segment, active) FROM customers GROUP BY ROLLUP (segment, active) ORDER BY 4, 1 DESC, 2
SELECT segment, active, avg(score) FROM customers GROUP BY CUBE (segment, active)
SELECT segment, active, count(*) FROM customers GROUP BY GROUPING SETS ((segment, active), (segment), ())
SELECT segment, active, count(*) FROM customers GROUP BY (segment, active)
SELECT CASE WHEN amount < 0 THEN 'refund' WHEN amount < 20 THEN 'small' ELSE 'large' END, count(*) FROM sales GROUP BY 1
SELECT width_bucket(amount, 0, 100, 10), count(*), repeat('*', (count(*) / 50)::int) FROM sales GROUP BY 1 ORDER BY 1
SELECT floor(log(amount)), count(*) FROM sales WHERE amount > 0 GROUP BY 1
SELECT exp(avg(ln(amount))), sqrt(sum(amount * amount)) FROM sales WHERE amount > 0
SELECT avg(ln(amount)) FROM sales
SELECT to_char(invoice_date, 'YYYY-MM'), to_char(sum(amount), 'FM999,999.00') FROM sales GROUP BY 1 ORDER BY 1
SELECT to_char(invoice_date, 'Day'), extract(dow FROM invoice_date), avg(amount) FROM sales GROUP BY 1, 2 ORDER BY 2
SELECT date_trunc('month', joined), count(*) FROM customers GROUP BY date_trunc('month', joined) ORDER BY 1 DESC
SELECT date_trunc('week', invoice_date)::date, sum(amount), count(*) FROM sales WHERE country <> 'France' GROUP BY 1 ORDER BY 1
SELECT extract(year FROM invoice_date) || '-Q' || extract(quarter FROM invoice_date), sum(quantity) FROM sales GROUP BY 1
SELECT (invoice_date AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo')::date, count(*) FROM sales GROUP BY 1

-- Windows
SELECT id, row_number() OVER (ORDER BY customer_id DESC, id), rank() OVER (ORDER BY quantity DESC), dense_rank() OVER (PARTITION BY country ORDER BY amount) FROM sales
SELECT id, sum(amount) OVER w, avg(quantity) OVER (w ROWS 6 PRECEDING), sum(quantity) OVER w / count(*) OVER w FROM sales WINDOW w AS (ORDER BY id)
SELECT id, lag(quantity, 2, 0) OVER (ORDER BY id) / 5, lead(invoice_date) OVER (ORDER BY id) - invoice_date, first_value(customer_id) OVER (ORDER BY customer_id DESC) FROM sales
SELECT id, count(*) OVER (ORDER BY invoice_date RANGE BETWEEN INTERVAL '7 days' PRECEDING AND CURRENT ROW), sum(quantity) OVER (ORDER BY invoice_date RANGE '1 day' PRECEDING) FROM sales
SELECT id, ntile(10) OVER (ORDER BY amount, id), percent_rank() OVER (ORDER BY amount), cume_dist() OVER (ORDER BY quantity), nth_value(id, 2) OVER (ORDER BY id) FROM sales
SELECT id, last_value(id) OVER (PARTITION BY country ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), (row_number() OVER (ORDER BY id) - 1) / 100 FROM sales
SELECT month, total, round(100 * (total - lag(total) OVER (ORDER BY month)) / lag(total) OVER (ORDER BY month), 1) AS growth
  FROM (SELECT date_trunc('month', invoice_date) AS month, sum(amount) AS total FROM sales GROUP BY 1) m ORDER BY month
SELECT * FROM (SELECT country, stock_code, sum(amount), rank() OVER (PARTITION BY country ORDER BY sum(amount) DESC) FROM sales GROUP BY 1, 2) r WHERE rank <= 2

-- Joins, subqueries and sets
SELECT * FROM sales JOIN customers USING (customer_id)
SELECT * FROM sales NATURAL JOIN customers
SELECT customer_id / 1000, count(id), count(name) FROM sales FULL JOIN customers USING (customer_id) GROUP BY 1
SELECT * FROM sales s LEFT JOIN customers c ON c.customer_id = s.customer_id WHERE s.id < 50
SELECT * FROM (SELECT * FROM sales s, customers c WHERE c.customer_id = s.customer_id) j
SELECT c.segment, sum(s.amount) FROM (customers c INNER JOIN sales s ON s.customer_id / 20 = c.customer_id / 20) CROSS JOIN (SELECT 1) one GROUP BY 1
SELECT c.customer_id, l.* FROM customers c LEFT JOIN LATERAL (SELECT id, quantity / 2 FROM sales s WHERE s.customer_id = c.customer_id ORDER BY amount DESC, id LIMIT 1) l ON true
SELECT customer_id, part FROM customers, unnest(string_to_array(name, ',')) AS part
SELECT word, count(*) FROM sales CROSS JOIN LATERAL regexp_split_to_table(lower(description), '\s+') word GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT name, (SELECT count(*) FROM sales s WHERE s.customer_id = c.customer_id), (SELECT max(quantity) FROM sales) / 7 FROM customers c
SELECT count(*) FROM customers c WHERE NOT EXISTS (SELECT FROM sales WHERE sales.customer_id = c.customer_id)
SELECT count(*) FROM sales WHERE amount > (SELECT avg(amount) FROM sales)
SELECT (SELECT id FROM sales) FROM customers WHERE false
SELECT country FROM sales UNION SELECT segment FROM customers ORDER BY country DESC
SELECT quantity FROM sales INTERSECT ALL SELECT generate_series(1, 9) EXCEPT SELECT 3
(SELECT id, 'top' FROM sales ORDER BY amount DESC, id LIMIT 2) UNION ALL (SELECT id, 'bottom' FROM sales ORDER BY amount, id LIMIT 2) ORDER BY 1
SELECT round(avg(amount), 1) FROM sales UNION ALL SELECT sum(amount * unit_price) FROM sales UNION ALL SELECT 0.25
SELECT '2011-01-01' AS day UNION SELECT joined FROM customers ORDER BY 1 LIMIT 3
SELECT CASE WHEN count(*) > 9 THEN round(avg(amount), 1) ELSE 0.05 END, sum(amount) % 0.0007 FROM sales GROUP BY country
SELECT lag(quantity, 1, 0.5) OVER (ORDER BY id) FROM sales WHERE id < 3
SELECT x / 2 FROM (SELECT 1 AS x UNION ALL SELECT 3.0) u
SELECT NULL AS total UNION ALL SELECT sum(amount) FROM sales ORDER BY 1
SELECT NULL AS n UNION ALL SELECT 10 UNION ALL SELECT 9 ORDER BY 1
SELECT 10 UNION ALL SELECT '9' ORDER BY 1
WITH totals (place, n) AS (SELECT country, count(*) FROM sales GROUP BY 1), best AS MATERIALIZED (SELECT max(n) FROM totals) SELECT place, 100 * n / max FROM totals, best
WITH RECURSIVE halves(n) AS (SELECT 100 UNION ALL SELECT n / 2 FROM halves WHERE n > 0) SELECT * FROM halves
WITH RECURSIVE days AS (SELECT DATE '2011-01-01' AS day UNION ALL SELECT day + 1 FROM days WHERE day < '2011-01-09') SELECT day, count(id) FROM days LEFT JOIN sales ON invoice_date::date = day GROUP BY 1
WITH sales AS (SELECT 1.0 AS quantity) SELECT quantity / 2 FROM sales
SELECT d::date AS day, coalesce(sum(amount), 0) FROM generate_series('2011-01-01'::date, '2011-01-10', '1 day') d LEFT JOIN sales ON date_trunc('day', invoice_date) = d GROUP BY 1 ORDER BY 1
WITH firsts AS (SELECT customer_id, date_trunc('month', min(invoice_date)) AS cohort FROM sales GROUP BY 1)
  SELECT cohort::date, extract(year FROM age(invoice_date, cohort)) * 12 + extract(month FROM age(invoice_date, cohort)) AS months, count(DISTINCT customer_id)
  FROM sales JOIN firsts USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2
SELECT customer_id, DATE '2011-12-10' - max(invoice_date)::date AS recency, count(DISTINCT invoice_no) AS frequency, ntile(5) OVER (ORDER BY sum(amount) DESC, customer_id) FROM sales GROUP BY 1
SELECT sum(gap::int) FROM (SELECT invoice_date - lag(invoice_date) OVER (PARTITION BY country ORDER BY id) > '30 minutes' AS gap FROM sales) g

-- The catalog, where the two must agree
SELECT column_name, data_type, ordinal_position, is_nullable, numeric_precision, numeric_scale, udt_name FROM information_schema.columns WHERE table_name = 'sales' ORDER BY ordinal_position
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'public' AND table_type = 'BASE TABLE'
SELECT attname, format_type(atttypid, atttypmod), atttypid::regtype, attrelid::regclass FROM pg_attribute WHERE attrelid = 'public.customers'::regclass AND attnum > 0 ORDER BY attnum
SELECT oid, typname, typreceive, typsend::text, typelem, typarray, typlen, typtype, typcategory FROM pg_type WHERE oid IN (16, 23, 25, 1007, 1043, 1114, 1700)
SELECT t.typname, p.proname FROM pg_type t JOIN pg_proc p ON p.oid = t.typreceive WHERE t.typname IN ('int8', '_text', 'numeric')
SELECT 'int4'::regtype::oid, 23::regtype, to_regclass('sales'), to_regclass('nothing'), 'public'::regnamespace::oid
