//go:build interop

package postgres

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar gives the forms of each kind of expression, set apart by " | " or by lines. <kind> stands for another.
// The leaves of a kind are under its name with a dot.
var grammar = map[string]string{
	"int.": `quantity | customer_id | id | 0 | 1 | 2 | 3 | 7 | 10 | (-4) | 100 | quantity | NULL::int`,
	"int": `(<int> + <int>) | (<int> - <int>) | (<int> * <small>) | (<int> / <small>) | (<int> % <small>) | abs(<int>)
		(<int> / nullif(<int>, 0)) | length(<text>) | strpos(<text>, <text.>) | (<num>)::int | (<float>)::bigint
		(<date> - <date>) | coalesce(<int>, <int>) | greatest(<int>, <int>) | CASE WHEN <bool> THEN <int> ELSE <int> END
		(<bool>)::int | extract(<field> FROM <time>)::int | mod(<int>, <small>) | (- (<int>))`,
	"small.": `2 | 3 | 5 | 10 | (-3)`,
	"num.":   `amount | unit_price | 0.5 | 1.25 | 100.0 | (-2.5) | 0.1`,
	"num": `(<num> + <num>) | (<num> - <int.>) | (<num> * <num.>) | round(<num> / <small>, 2) | round(<num>)
		abs(<num>)
		round(<num>, 1) | trunc(<num>, 1) | floor(<num> / 0.1) | ceil(<num>) | (<int>)::numeric | (<num>)::numeric(14,2)
		round(<num> / nullif(<num>, 0), 3) | extract(<field> FROM <time>) | least(<num>, <num>) | (<num> % 2)
		round(100.0 * (<int>) / nullif(<int>, 0), 1) | CASE WHEN <bool> THEN <num> END | sign(<num>)
		round((<float>)::numeric, 2) | round(extract(epoch FROM <span>) / 3600, 1)`,
	"float.": `score | 0.25::float8 | 3::float | amount::float8`,
	"float": `(<float> + <float>) | (<float> * <small>) | (<float> / 4) | ((<int>)::float / nullif(<int>, 0))
		round(<float>)
		floor(<float>) | sqrt(abs(<float>)) | date_part('<field>', <time>) | coalesce(<float>, 0) | power(<float.>, 2)`,
	"text.": `country | description | stock_code | name | segment | 'a'::text | 'E'::text | ' '::text | ''::text`,
	"text": `(<text> || <text>) | (<text> || (<int>)) | lower(<text>) | upper(<text>) | initcap(<text>) | trim(<text>)
		left(<text>, <small>) | right(<text>, <small>) | substring(<text> FROM <small> FOR 4) | substr(<text>, <small>)
		replace(<text>, <text.>, '_') | split_part(<text>, ' ', <small>) | concat(<text>, <int>, <bool>) | (<int>)::text
		concat_ws('-', <text>, <date>) | coalesce(<text>, 'none') | nullif(<text>, '') | lpad(<text>, 8, '*')
		md5(<text>)
		to_char(<time>, '<format>') | to_char(<date>, '<format>') | (<time>)::text | (<span>)::text
		(<text>)::varchar(5)
		regexp_replace(<text>, '[aeiou]', '', 'gi') | substring(<text> FROM '[A-Z]+') | format('%s/%s', <text>, <int>)
		to_char(<num>, '<digits>') | round(<num>, 2)::text | CASE WHEN <bool> THEN <text> ELSE <text> END
		reverse(<text>)`,
	"date.": `joined | invoice_date::date | DATE '2011-03-31' | '2010-12-31'::date`,
	"date": `(<date> + <small>) | (<date> - <small>) | (<time>)::date | date(<time>)
		date_trunc('<unit>', <date>)::date
		greatest(<date>, <date>) | to_date(to_char(<date>, 'DD/MM/YYYY'), 'DD/MM/YYYY')`,
	"time.": `invoice_date | invoice_date | TIMESTAMP '2011-06-01 23:30:15.25' | joined::timestamp`,
	"time": `(<time> + <span>) | (<time> - <span>) | (<date> + <span>) | date_trunc('<unit>', <time>)
		date_bin('<stride>', <time>, TIMESTAMP '2001-01-01') | (<time> AT TIME ZONE 'UTC' AT TIME ZONE '<zone>')
		least(<time>, <time>) | (to_timestamp(extract(epoch FROM <time>)) AT TIME ZONE 'UTC')`,
	"span.": `INTERVAL '1 day' | INTERVAL '1 month' | INTERVAL '90 minutes' | INTERVAL '1 year 2 days'
		'-3 hours'::interval`,
	"span": `(<time> - <time>) | (<span> + <span>) | (<small> * <span.>) | age(<time>, <time>)
		make_interval(days => <small>)`,
	"bool.": `active | (quantity > 5) | (country = 'United Kingdom') | (customer_id IS NULL) | (amount < 10)`,
	"bool": `(<int> <compare> <int>) | (<num> <compare> <num>) | (<text> <compare> <text>) | (<time> <compare> <date>)
		(<float> <compare> <num.>) | (<bool> AND <bool>) | (<bool> OR <bool>) | (NOT <bool>)
		(<int> IN (1, 2, 6, NULL))
		(<int> NOT BETWEEN 2 AND 12) | (<text> LIKE '%<letters>%') | (<text> NOT ILIKE '<letters>%')
		(<text> ~* '<letters>')
		(<text> SIMILAR TO '%(A|e)_%') | (<int> IS DISTINCT FROM <int>) | ((<bool>) IS NOT TRUE)
		(<time> >= '2011-06-01')
		(<text> = ANY (ARRAY['France', 'retail'])) | (<span> <compare> INTERVAL '30 days')`,
	"compare.": `= | <> | < | <= | > | >=`,
	"letters.": `a | RE | e_ | an`,
	"field.":   `year | quarter | month | week | day | dow | isodow | doy | hour | minute | second | isoyear`,
	"unit.":    `year | quarter | month | week | day | hour | minute`,
	"stride.":  `15 minutes | 6 hours | 1 day | 7 days`,
	"zone.":    `Europe/London | America/Los_Angeles | Asia/Kolkata | PST | UTC+2`,
	"format.": `YYYY-MM | YYYY-MM-DD HH24:MI:SS | Mon DD, YYYY | FMDay | IYYY-"W"IW | HH12:MI am | YYYY"Q"Q
		Month | D DDD WW`,
	"digits.": `999999D99 | FM999,999,990.00 | 0000 | FM9999999.99`,
	"key":     `<int> | <text> | <date> | <time> | <bool> | <num>`,
	"any":     `<int> | <num> | <float> | <text> | <date> | <time> | <span> | <bool>`,
	"total": `count(*) | count(<any>) | count(DISTINCT <key>) | sum(<int>) | sum(<num>) | sum(<float>) | avg(<int>)
		avg(<num>) | round(avg(<num>), 2) | min(<text>) | max(<time>) | max(<num>) | sum(<int>) / count(*)
		sum(<num>) / nullif(sum(<int>), 0) | count(*) FILTER (WHERE <bool>) | bool_or(<bool>) | round(stddev(<int>), 4)
		percentile_cont(0.5) WITHIN GROUP (ORDER BY <num>) | percentile_disc(0.9) WITHIN GROUP (ORDER BY <int>)
		round(100.0 * count(*) FILTER (WHERE <bool>) / count(*), 1) | max(<time>) - min(<time>)`,
	"over": `rank() OVER (ORDER BY <key> DESC) | sum(<int>) OVER (PARTITION BY <key> ORDER BY id)
		lag(<key>) OVER (ORDER BY id) | avg(<num>) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)
		ntile(4) OVER (ORDER BY <num> DESC, id) | count(*) OVER (PARTITION BY <key>)`,
	"from.": `(SELECT s.*, name, joined, score, active, segment ` +
		`FROM sales s JOIN customers c ON c.customer_id = 12346 + s.id % 300 * 20) t`,
	"query": `SELECT id, <any>, <any>, <any> FROM <from> WHERE id % 7 = 0 ORDER BY id
		SELECT <key>, <total>, <total> FROM <from> GROUP BY 1
		SELECT <key> AS Label, <total> AS "Value" FROM <from> WHERE <bool> GROUP BY 1 ORDER BY label DESC LIMIT 20
		SELECT <total>, <total> FROM <from> WHERE <bool>
		SELECT id, <over> FROM <from> WHERE id < 300 ORDER BY id
		SELECT DISTINCT <key> FROM <from> WHERE <bool> ORDER BY 1 DESC
		WITH w AS (SELECT <int> AS n, <num> AS x, <text> AS s FROM <from>) ` +
		`SELECT n / 2, sum(x), max(s) FROM w GROUP BY 1`,
}

var (
	placeholder = regexp.MustCompile(`<[a-z]+\.?>`)
	alternative = regexp.MustCompile(` \| |\n\t*`)
)

// generate returns random queries that PostgreSQL accepts.
func generate(seed uint64, count int) (queries []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	var expand func(kind string, depth int) string
	expand = func(kind string, depth int) string {
		forms := grammar[kind]
		if leaves := grammar[kind+"."]; leaves != "" && (forms == "" || random.IntN(4) < depth-1) {
			forms = leaves
		}
		choices := alternative.Split(forms, -1)
		return placeholder.ReplaceAllStringFunc(choices[random.IntN(len(choices))], func(found string) string {
			return expand(strings.Trim(found, "<>"), depth+1)
		})
	}
	for range count {
		queries = append(queries, expand("query", 0))
	}
	return queries
}
