-- Metabase
SELECT DATE_TRUNC('month', "public"."sales"."invoice_date") AS "invoice_date", SUM("public"."sales"."amount") AS "sum" FROM "public"."sales"
  GROUP BY DATE_TRUNC('month', "public"."sales"."invoice_date") ORDER BY DATE_TRUNC('month', "public"."sales"."invoice_date") ASC
SELECT CAST("public"."sales"."invoice_date" AS date) AS "invoice_date", COUNT(*) AS "count" FROM "public"."sales"
  WHERE ("public"."sales"."invoice_date" >= timestamp '2011-01-01 00:00:00.000') AND ("public"."sales"."invoice_date" < CAST((NOW() + INTERVAL '1 day') AS date))
  GROUP BY CAST("public"."sales"."invoice_date" AS date) ORDER BY CAST("public"."sales"."invoice_date" AS date) ASC
SELECT (DATE_TRUNC('week', ("public"."sales"."invoice_date" + INTERVAL '1 day')) + INTERVAL '-1 day') AS "invoice_date", AVG("public"."sales"."quantity") AS "avg" FROM "public"."sales"
  GROUP BY (DATE_TRUNC('week', ("public"."sales"."invoice_date" + INTERVAL '1 day')) + INTERVAL '-1 day') ORDER BY (DATE_TRUNC('week', ("public"."sales"."invoice_date" + INTERVAL '1 day')) + INTERVAL '-1 day') ASC
SELECT COALESCE(NULLIF((CAST(extract(isodow from "public"."sales"."invoice_date") AS integer) + 1) % 7, 0), 7) AS "invoice_date", COUNT(*) AS "count" FROM "public"."sales" GROUP BY 1 ORDER BY 1
SELECT FLOOR((("public"."sales"."amount" - -200.0) / 12.5)) * 12.5 + -200.0 AS "amount", COUNT(*) AS "count" FROM "public"."sales"
  GROUP BY FLOOR((("public"."sales"."amount" - -200.0) / 12.5)) * 12.5 + -200.0 ORDER BY FLOOR((("public"."sales"."amount" - -200.0) / 12.5)) * 12.5 + -200.0 ASC
SELECT CAST(SUM("public"."sales"."amount") AS float) / NULLIF(CAST(COUNT(*) AS float), 0.0) AS "ratio", SUM(CASE WHEN "public"."sales"."quantity" > 10 THEN 1 ELSE 0.0 END) / COUNT(*) AS "share" FROM "public"."sales"
SELECT "source"."substring1" AS "substring1", "source"."quantity" AS "quantity" FROM (SELECT SUBSTRING("public"."sales"."description", 1, 1234) AS "substring1", "public"."sales"."quantity" AS "quantity" FROM "public"."sales") AS "source" LIMIT 10000
SELECT "public"."sales"."country" AS "country" FROM "public"."sales" WHERE LOWER("public"."sales"."country") LIKE '%an%' ESCAPE '\' GROUP BY "public"."sales"."country" ORDER BY "public"."sales"."country" ASC LIMIT 1000
SELECT "Customers"."segment" AS "Customers__segment", count(distinct "public"."sales"."invoice_no") AS "count", PERCENTILE_CONT(0.5) within group (order by "public"."sales"."amount") AS "median", stddev_pop("public"."sales"."amount") AS "stddev"
  FROM "public"."sales" LEFT JOIN "public"."customers" AS "Customers" ON "public"."sales"."customer_id" = "Customers"."customer_id" GROUP BY "Customers"."segment" ORDER BY "count" DESC, "Customers"."segment" ASC
SELECT TRUE AS "_" FROM "public"."sales" WHERE 1 <> 1 LIMIT 0
SELECT CAST(DATE_TRUNC('quarter', CAST("public"."customers"."joined" AS timestamp)) AS date) AS "joined", SUM(COUNT(*)) OVER (ORDER BY CAST(DATE_TRUNC('quarter', CAST("public"."customers"."joined" AS timestamp)) AS date) ASC ROWS UNBOUNDED PRECEDING) AS "count" FROM "public"."customers" GROUP BY 1

-- Power BI
select "$Table"."id" as "id", "$Table"."country" as "country" from "public"."sales" "$Table" order by "$Table"."id" limit 1000
select "rows"."country" as "country", sum("rows"."amount") as "a0", count(1) as "a1" from (select "_"."country", "_"."amount" from "public"."sales" "_"
  where ("_"."invoice_date" >= timestamp '2011-01-01 00:00:00' and "_"."country" is not null) and "_"."country" in ('France', 'EIRE')) "rows" group by "country" limit 1000001
select "_"."a0" from (select sum(cast("quantity" as decimal)) as "a0" from "public"."sales") "_" where not "_"."a0" is null
select count(distinct("rows"."customer_id")) + max(case when "rows"."customer_id" is null then 1 else 0 end) as "a0", avg(cast("rows"."quantity" as double precision)) as "a1" from "public"."sales" "rows"

-- Tableau
SELECT CAST("sales"."country" AS TEXT) AS "country", SUM("sales"."amount") AS "sum:amount:ok" FROM "public"."sales" "sales" GROUP BY 1
SELECT CAST(TRUNC(EXTRACT(YEAR FROM "sales"."invoice_date")) AS INTEGER) AS "yr:invoice_date:ok", AVG(CAST("sales"."quantity" AS DOUBLE PRECISION)) AS "avg:quantity:ok" FROM "public"."sales" "sales" GROUP BY 1
SELECT DATE_TRUNC( 'MONTH', CAST("sales"."invoice_date" AS TIMESTAMP) ) AS "tmn:invoice_date:ok", SUM(1) AS "cnt" FROM "public"."sales" "sales" GROUP BY 1 HAVING (COUNT(1) > 0)
SELECT CAST((DATE_TRUNC( 'DAY', CAST("sales"."invoice_date" AS DATE) ) + (-EXTRACT(DOW FROM "sales"."invoice_date") * INTERVAL '1 DAY')) AS DATE) AS "twk", SUM(CAST("sales"."quantity" AS BIGINT)) FROM "public"."sales" "sales" GROUP BY 1
SELECT (CASE WHEN SUM("sales"."quantity") = 0 THEN NULL ELSE CAST(SUM("sales"."amount") AS DOUBLE PRECISION) / SUM("sales"."quantity") END) AS "usr:price:ok" FROM "public"."sales" "sales" GROUP BY "sales"."country"
SELECT "sales"."stock_code" FROM "public"."sales" "sales" INNER JOIN (SELECT "sales"."country" AS "country", SUM("sales"."amount") AS "$__alias__0" FROM "public"."sales" "sales" GROUP BY 1 ORDER BY 2 DESC NULLS LAST, 1 ASC NULLS FIRST LIMIT 3) "t0"
  ON ("sales"."country" IS NOT DISTINCT FROM "t0"."country") WHERE (STRPOS(CAST(LOWER("sales"."description") AS TEXT), CAST('bag' AS TEXT)) > 0) GROUP BY 1
SELECT (1 + CAST(EXTRACT(DOW FROM "sales"."invoice_date") AS INTEGER)) AS "wd", CAST(FLOOR((7 + EXTRACT(DOY FROM "sales"."invoice_date") - 1 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', "sales"."invoice_date"))) / 7) AS BIGINT) AS "wk", COUNT(*) FROM "public"."sales" "sales" GROUP BY 1, 2

-- Grafana
SELECT floor(extract(epoch from invoice_date)/86400)*86400 AS "time", country AS metric, sum(amount) FROM sales WHERE invoice_date BETWEEN '2011-01-01T06:00:00Z' AND '2011-06-02T06:00:00.123Z' GROUP BY 1, 2 ORDER BY 1, 2
SELECT floor(extract(epoch from invoice_date)/2.592e+06)*2.592e+06 AS "time", avg(quantity) AS "quantity" FROM sales GROUP BY 1 ORDER BY 1
SELECT extract(epoch from invoice_date) as "time", amount FROM sales WHERE extract(epoch from invoice_date) >= 1300000000 AND invoice_date <= to_timestamp(1301000000) ORDER BY id
SELECT floor((id)/300)*300 AS "time", count(*) FROM sales GROUP BY 1 ORDER BY 1
SELECT DISTINCT country AS __text, lower(country) AS __value FROM sales WHERE country IN ('France','Spain') OR country ~ '^(EIRE|Italy)$'

-- Superset
SELECT DATE_TRUNC('week', invoice_date) AS invoice_date, country AS country, sum(amount) AS "SUM(amount)" FROM public.sales
  WHERE invoice_date >= TO_TIMESTAMP('2011-01-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US') AND invoice_date < TO_TIMESTAMP('2011-07-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US')
  GROUP BY DATE_TRUNC('week', invoice_date), country ORDER BY "SUM(amount)" DESC, 1, 2 LIMIT 10000
SELECT DATE_TRUNC('hour', invoice_date) + INTERVAL '15 minutes' * FLOOR(EXTRACT(MINUTE FROM invoice_date) / 15) AS invoice_date, COUNT(*) AS count FROM public.sales GROUP BY 1
SELECT DATE_TRUNC('month', joined) AS joined, COUNT(DISTINCT segment) AS "COUNT_DISTINCT(segment)" FROM public.customers WHERE joined >= TO_DATE('2010-06-01', 'YYYY-MM-DD') AND active = true GROUP BY DATE_TRUNC('month', joined)
SELECT (timestamp 'epoch' + id * interval '1 second') AS id FROM public.sales WHERE id < 5

-- postgres_fdw
SELECT country, sum(amount), count(*) FROM public.sales WHERE ((invoice_date >= '2011-01-01 00:00:00'::timestamp without time zone)) AND ((country = ANY ('{France,Spain}'::text[]))) AND ((amount > 1.5)) GROUP BY 1 ORDER BY sum(amount) DESC NULLS FIRST LIMIT 5::bigint
SELECT NULL FROM public.sales WHERE (((quantity / 10) = 3)) AND ((description ~~ '%BAG%'::text))
