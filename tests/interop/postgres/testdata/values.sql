-- Numbers
SELECT 7 / 2, -7 / 2, 7 % 3, -7 % 3, 7 / 2.0, 7.0 / 2, 1 / 3.0
SELECT 1 / 0
SELECT 1.0 / 0
SELECT 1::float / 0
SELECT 5 % 0
SELECT 5.5 % 2, mod(-7, 2), div(9, 4), div(9.5, 0.5)
SELECT 2 ^ 10, 2 ^ 3 ^ 2, -2 ^ 2, 2 ^ -1, |/ 16, @ -3, 5 # 3, 5 & 3, 5 | 2, 1 << 4, ~5
SELECT 2147483647 + 1
SELECT 2147483647::bigint + 1, 9223372036854775807 / 2, 32767::smallint + 1
SELECT 0.0004::numeric, 1.23456789::decimal, '3.14159'::numeric, 10::numeric / 4
SELECT 1.005::numeric(5,2), 2.5::int, 3.5::int, (-2.5)::int, 2.5::float::int, 3.5::float::int
SELECT 12345.678::numeric(4,1)
SELECT 1.5::numeric(10), 1234.5::numeric(6,0)
SELECT 9747747.934::float, 0.1::real, 0.1::float4::float8, 1::float(10) / 3, 1::double precision / 3
SELECT round(2.5), round(-2.5), round(2.5::float), round(3.5::float), round(5), round(1234.567, 2), round(1234.567, -2)
SELECT round(5, 2)::text, round(1.5, 3)::text, round(2 / 3.0, 4)::text, round(201 / 200.0, 2)
SELECT trunc(2.789), trunc(-2.789, 1), trunc(2.9::float), ceil(-1.5), ceiling(1.2), floor(-1.5), floor(7)
SELECT floor(0.3 / 0.1), floor(29 / 100.0 * 100), ceil(0.07 * 100), trunc(4.35 * 100 / 1.0)
SELECT abs(-3), abs(-3.5), sign(-2.5), sign(0), sign(3) / 2
SELECT sqrt(2), sqrt(2.0), cbrt(27), exp(1), ln(10), log(100), log(2, 8), log10(1000), power(2, 0.5), power(10, 3), pi()
SELECT sqrt(-1)
SELECT ln(0)
SELECT log(-1)
SELECT power(-8, 0.5)
SELECT power(0, -1)
SELECT acos(2)
SELECT exp(1000::float)
SELECT sin(1), cos(1), tan(1), atan2(1, 2), degrees(pi()), radians(180), asin(0.5)
SELECT gcd(12, 18), lcm(4, 6), factorial(5)
SELECT width_bucket(5.35, 0.024, 10.06, 5), width_bucket(-1, 0, 10, 5), width_bucket(10, 0, 10, 5), width_bucket(3, ARRAY[1, 3, 5])
SELECT greatest(1, 2.5, NULL), least(3, NULL, -1), coalesce(NULL, 2, 3), nullif(1, 1), nullif(2, 1)
SELECT 1e3, 1.5e-3, 1e3 / 3, .5 + 5., 1e3::text
SELECT 'NaN'::float, 'Infinity'::float8, '-inf'::float8, 'NaN'::float > 1e308
SELECT 100::float::text, 0.1::float::text, 1e15::float::text, 1e20::float::text, 0.00001::float::text, 'inf'::float::text
SELECT 1.50::text, (1.50 * 2.0)::text, (1.5 + 1.25)::text, 10::text, (-0.5)::text
SELECT (1 / 3.0)::text
SELECT '12'::int + 1, ' 12 '::int, '5' + 1, 10 / '4', 1.5 * '2'
SELECT '1.5'::int
SELECT 'abc'::int
SELECT x::int FROM (VALUES ('1.5')) t(x)
SELECT x::int, x::numeric / 8, x::float FROM (VALUES ('12'), ('-3')) t(x)
SELECT 100000::smallint
SELECT to_hex(255), to_hex(-1)
SELECT to_char(1234.5, '9999.99'), to_char(1234.5, 'FM9,999.00'), to_char(-12, '999'), to_char(5, '000'), to_char(0.5, '9.9')
SELECT to_char(1234567.891, 'FM$999,999,999.00'), to_char(12.345, '990.0%'), to_char(0, '999'), to_char(12345, '999')
SELECT to_char(0.1, 'FM9.99'), to_char(10, 'FM99.99'), to_char(-0.001, '0.00'), to_char(12, '9G999D99'), to_char(7, 'FM00')
SELECT to_char(0, 'FM9.99'), to_char(0, '9.99'), to_char(-1234, '$9,999'), to_char(2.5::float, '9'), to_char(NULL::int, '9')
SELECT to_char(-5, 'S999'), to_char(5, '999MI')
SELECT to_char(14, 'RN')
SELECT to_number('1,234.56', '9,999.99'), to_number('42', '99')
SELECT pg_size_pretty(123456789::bigint), pg_size_pretty(1000::bigint)
SELECT pg_typeof(1), pg_typeof(1.5), pg_typeof(1::bigint + 1), pg_typeof('a'::text), pg_typeof(now()), pg_typeof(1 / 2.0)

-- Truth
SELECT true, false, NULL, 't'::boolean, 'yes'::bool, 'off'::bool, 1::boolean, true::int, true::text
SELECT NULL = NULL, NULL IS NULL, 1 ISNULL, 1 NOTNULL, NULL::bool IS UNKNOWN, true IS NOT FALSE
SELECT 1 IS DISTINCT FROM NULL, NULL IS NOT DISTINCT FROM NULL, NOT 1 = 2, NOT true AND false, true OR NULL
SELECT 2 BETWEEN 1 AND 3, 2 BETWEEN 3 AND 1, 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN 1 AND 3
SELECT 1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), '1' IN (1, 2), 1 IN ('1', '2')
SELECT (1, 2) = (1, 2), (1, NULL) = (1, 2), (1, 2) < (1, 3), (2, NULL) > (1, 5), (1, 2) IN ((1, 2), (3, 4)), (1, NULL) IS NULL
SELECT CASE WHEN false THEN 1 END, CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, CASE WHEN true THEN 1 ELSE 2.5 END / 2
SELECT num_nulls(1, NULL, 2), num_nonnulls(1, NULL, 2)

-- Text
SELECT 'a' || 'b', 'a' || 1, 1.50 || 'x', 'a' || NULL, 'a' || true, 'd' || DATE '2020-01-02', 'n' || 1 + 2
SELECT concat('a', NULL, 1, true, 2.50, 1::float), concat_ws(', ', 'a', NULL, 'b')
SELECT 'it''s', E'a\tb\n', E'it\'s \\ \x41 \u00e9 \101', $$dollar 'quoted'$$, $x$a$$b$x$, 'back\slash'
SELECT 'one'
  'two'
SELECT U&'d\0061t'
SELECT length('héllo'), char_length(''), octet_length('héllo'), bit_length('ab'), ascii('A'), chr(233)
SELECT upper('héllo'), lower('ÉCOLE'), initcap('hello wORLD-foo o''neil 1st'), reverse('abc')
SELECT upper('straße')
SELECT substring('hello' FROM 2 FOR 3), substring('hello', 2), substr('hello', 0, 3), substr('hello', -1, 4), substr('hello', -2)
SELECT substring('hello' FOR 2), substring('hello', 10), substring('hello', 2, 0), substring(NULL, 1, 2)
SELECT substr('hello', 2, -1)
SELECT substring('foo123bar' FROM '[0-9]+'), substring('foobar' FROM 'o(.)b'), substring('abc' FROM 'x'), substring('abc', 'b.')
SELECT left('hello', 2), left('hello', -2), right('hello', 2), right('hello', -2), left('', 1)
SELECT trim('  a  '), trim(BOTH 'x' FROM 'xxaxx'), trim(LEADING '0' FROM '007'), trim(TRAILING FROM ' a '), btrim('xyaxy', 'xy')
SELECT ltrim('  a '), rtrim(' a  '), ltrim('zza', 'z'), trim(E'\ta\t')
SELECT lpad('5', 3, '0'), rpad('ab', 5, 'xy'), lpad('hello', 2), rpad('a', 3), repeat('ab', 2), repeat('a', -1)
SELECT position('l' IN 'hello'), strpos('hello', 'z'), starts_with('hello', 'he'), 'hello' ^@ 'he'
SELECT replace('aXbX', 'X', ''), translate('12345', '143', 'ax'), overlay('hello' PLACING 'XY' FROM 2 FOR 3), overlay('hello' PLACING 'X' FROM 1)
SELECT split_part('a,b,c', ',', 2), split_part('a,b,c', ',', 9), split_part('a,b,c', ',', -1), split_part('abc', '', 1), split_part(NULL, ',', 1)
SELECT split_part('a,b', ',', 0)
SELECT format('%s-%s', 'a', 'b'), format('%2$s %1$s', 'a', 'b'), format('%I.%I', 'public', 'My Table'), format('%L, %L', 'it''s', NULL)
SELECT format('100%% of %s', 5), format('[%5s][%-5s]', 'a', 'b'), format('%s|%s', NULL, true), format('{}')
SELECT format('%s %s', 'a')
SELECT quote_ident('a'), quote_ident('A b'), quote_ident('select'), quote_literal('a''b'), quote_nullable(NULL), quote_literal(42)
SELECT md5('a'), encode('abc', 'hex'), encode('abc', 'base64'), convert_from(decode('YWJj', 'base64'), 'UTF8'), encode(sha256('a'), 'hex')
SELECT '\x00ff'::bytea, length('abc'::bytea), 'abc'::bytea::text
SELECT 'hello'::varchar(3), 'hi'::char(4), 'hi'::char(4) || '|', 'hi'::char(4) = 'hi', 'hello'::char, CAST(12345 AS varchar(2)), 'x'::name
SELECT 'a' < 'B', 'a' < 'b' COLLATE "C", 'é' > 'z', '' = ' '
SELECT 'a_b' LIKE 'a\_b', 'axb' LIKE 'a\_b', '50%' LIKE '50\%', 'a\b' LIKE 'a\\b', 'a_b' LIKE 'a#_b' ESCAPE '#', 'a\b' LIKE 'a\b' ESCAPE ''
SELECT 'Hello' ILIKE 'h%', 'Hello' NOT LIKE 'h%', 'Hello' ~~ 'H%', 'Hello' !~~* 'h%', 'É' ILIKE 'é'
SELECT 'abc' SIMILAR TO 'abc', 'abc' SIMILAR TO 'a', 'abc' SIMILAR TO '%(b|d)%', 'abc' SIMILAR TO 'a.c', 'abc' NOT SIMILAR TO '_b_', 'a1' SIMILAR TO '[a-z][0-9]+'
SELECT 'abc' SIMILAR TO 'a|abc', 'a%' SIMILAR TO 'a\%', '123' SIMILAR TO '\d{3}'
SELECT 'thomas' ~ 'hom', 'thomas' ~ '^hom', 'Thomas' ~* 'THOM', 'thomas' !~ 'x', 'thomas' !~* 'T', E'a\nb' ~ 'a.b'
SELECT 'a cat' ~ '\mcat\M', 'concat' ~ '\ycat', 'é' ~ '^\w$', 'é' ~ '[[:alpha:]]', 'a1' ~ '\d$'
SELECT 'abab' ~ '(ab)\1'
SELECT 'ab' ~ 'a(?=b)'
SELECT regexp_replace('a1b22', '[0-9]+', '#'), regexp_replace('a1b22', '\d', '', 'g'), regexp_replace('John Smith', '(\w+) (\w+)', '\2, \1'), regexp_replace('abc', 'B', '[\&]', 'i')
SELECT regexp_match('foo123', '([a-z]+)(\d+)'), regexp_match('abc', 'x'), (regexp_match('a=1', '=(\d)'))[1], regexp_match('abc', 'b')
SELECT regexp_matches('a1b2', '([a-z])(\d)', 'g')
SELECT regexp_matches('abc', 'x')
SELECT regexp_split_to_array('a b  c', '\s+'), regexp_count('banana', 'an'), regexp_like('Abc', 'a', 'i'), regexp_substr('a12', '\d+')
SELECT regexp_split_to_table('a,b,c', ',')
SELECT 'a' LIKE ANY (ARRAY['a%', 'b%']), 'a' NOT LIKE ALL (ARRAY['b%', 'c%']), 'A' ILIKE ANY ('{a,b}')
SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid::text

-- Arrays and JSON
SELECT ARRAY[1, 2, 3], ARRAY['a', 'b c', NULL, '', 'q"x'], ARRAY[1.5, 2.5], ARRAY[true, false], ARRAY[DATE '2020-01-01'], ARRAY[]::int[]
SELECT ARRAY[1.50, 2], ARRAY[1::float, 2.5], ARRAY[TIMESTAMP '2020-01-01 10:00']
SELECT '{1,2,3}'::int[], '{a,"b,c",NULL}'::text[], ARRAY[1, 2]::text, ARRAY['a b']::text, ARRAY['1', '2']::int[]
SELECT ARRAY[[1, 2], [3, 4]]
SELECT (ARRAY[10, 20, 30])[2], (ARRAY[10, 20, 30])[0], (ARRAY[10, 20, 30])[-1], (ARRAY[10, 20, 30])[2:3], (ARRAY[10, 20, 30])[:2], (ARRAY[10, 20])[1] / 3
SELECT array_length(ARRAY[1, 2], 1), array_length(ARRAY[]::int[], 1), cardinality(ARRAY[1, 2]), array_upper(ARRAY[5], 1), array_position(ARRAY['a', 'b'], 'b')
SELECT ARRAY[1] || 2, ARRAY[1] || ARRAY[2, 3], 0 || ARRAY[1], array_append(ARRAY[1], 2), array_cat(ARRAY[1], NULL), array_remove(ARRAY[1, NULL, 2], NULL)
SELECT 1 = ANY (ARRAY[1, 2]), 3 <> ALL (ARRAY[1, 2]), 1 = ANY ('{2,NULL}'), 5 > ALL (ARRAY[1, 2]), 1 = ANY ('{}'::int[]), 1 = ANY (NULL::int[])
SELECT ARRAY[1, 2] @> ARRAY[1], ARRAY[1] <@ ARRAY[1, 2], ARRAY[1, 2] && ARRAY[2, 3], ARRAY[1, 2] = ARRAY[1, 2]
SELECT string_to_array('a,b,,c', ','), string_to_array('', ','), array_to_string(ARRAY[1, NULL, 2], '-'), array_to_string(ARRAY['a', NULL], ',', '*')
SELECT unnest(ARRAY[1, 2, 3])
SELECT unnest(ARRAY[1, 2]), unnest(ARRAY['a', 'b', 'c'])
SELECT * FROM unnest(ARRAY['a', 'b']) WITH ORDINALITY
SELECT x, n FROM unnest(ARRAY[5, 7]) WITH ORDINALITY AS t(x, n)
SELECT u / 2 FROM unnest(ARRAY[5, 7]) u
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a', 'b'])
SELECT generate_series(1, 3)
SELECT * FROM generate_series(10, 1, -3)
SELECT g / 2, g FROM generate_series(1, 5) g
SELECT generate_series(0, 1, 0.25)
SELECT ARRAY(SELECT generate_series(1, 3))
SELECT '{"a": {"b": [1, "x"]}}'::json -> 'a' -> 'b' ->> 1, '{"a": 1}'::jsonb ->> 'a', '{"a": {"b": 2}}'::json #>> '{a,b}', '{"a": 1}'::json -> 'z'
SELECT ('{"n": 7}'::jsonb ->> 'n')::int / 2, '[1, 2, 3]'::jsonb -> -1, '{"a": null}'::jsonb ->> 'a', '{"a": 1}'::jsonb ? 'a'
SELECT json_build_object('a', 1, 'b', 'x'), json_build_array(1, 'a', NULL), to_json('a'::text), json_array_length('[1, 2]'), json_typeof('1.5')
SELECT json_extract_path_text('{"a": {"b": "c"}}', 'a', 'b')
SELECT jsonb_array_elements_text('["a", "b"]')
SELECT * FROM json_array_elements('[1, {"a": 2}]')
SELECT * FROM jsonb_each_text('{"a": "x"}') e
SELECT * FROM json_each('{"a": 1}')
SELECT '{"a": 1, "b": 2}'::jsonb @> '{"a": 1}'

-- Names
SELECT 1, 'a', 1 + 1, -1, (1), NULL, 1::int, '1'::bigint, 1::float, CAST(1 AS decimal), 'a'::varchar, 1::int::text, true::text
SELECT 1 AS totalSales, 2 "MixedCase", 3 bare, 4 AS "with space", 5 AS select, 6 AS É, 7 AS at, 8 name, 9 value
SELECT 1 AS a, 2 AS a, 3 AS "A"
SELECT * FROM (SELECT 1 AS a, 2 AS a, 3 AS "A", 4, 5) t
SELECT "A", a FROM (SELECT 1 AS a, 2 AS "A") t
SELECT 1 AS a_name_that_is_longer_than_the_sixty_three_bytes_that_postgresql_keeps
SELECT CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE abs(2) END, coalesce(1), EXISTS (SELECT 1), (SELECT 1 AS x), ARRAY[1], abs(1)::text
SELECT pg_catalog.upper('a'), "lower"('A'), pg_catalog.int4('1'), 'a'::pg_catalog.text, 1 OPERATOR(pg_catalog.+) 2
SELECT current_user, session_user, user, current_schema, current_schema(), current_setting('standard_conforming_strings')
SELECT ROW(1, 2)
VALUES (1, 'a'), (2, 'b')
SELECT column1 / 2, column2 FROM (VALUES (5, 'a'), ('7', NULL)) v
SELECT /* a comment */ 1 -- and another
