-- Literals
SELECT DATE '2020-02-29', '2020-2-9'::date, '20200229'::date, '02/29/2020'::date, 'Feb 29, 2020'::date, '29-Feb-2020'::date, '2020/02/29'::date
SELECT '2021-02-29'::date
SELECT TIMESTAMP '2020-01-02 03:04:05.678', '2020-01-02T03:04:05Z'::timestamp, '2020-01-02 03:04+05'::timestamp, '2020-01-02 3:04 PM'::timestamp, '2020-01-02'::timestamp
SELECT TIMESTAMPTZ '2020-01-02 03:04:05+02', '2020-01-02 03:04:05'::timestamptz, '2020-07-02T03:04:05.5Z'::timestamptz, '2020-07-02 03:04 Europe/Paris'::timestamptz, '2020-07-02 03:04:05 PST'::timestamptz
SELECT TIMESTAMP WITH TIME ZONE '2020-01-02 03:04:05-0530', timestamp without time zone '2020-01-02 03:04', '2020-01-02 03:04:05 +00:00'::timestamptz
SELECT 'epoch'::timestamp, 'infinity'::date, '-infinity'::timestamp, 'today'::date = current_date, 'yesterday'::date - current_date
SELECT TIME '13:14:15', '1:14 PM'::time, TIMESTAMP '2020-01-02 03:04:05'::time, '2020-01-02 03:04:05.678'::timestamp(0), '2020-01-02 03:04:05.678'::timestamp(1)
SELECT '10:00+02'::timetz
SELECT x::timestamp, x::date FROM (VALUES ('2020-01-02 23:04:05-05'), ('2020-01-02')) t(x)
SELECT INTERVAL '1 day', INTERVAL '2 hours 30 minutes', INTERVAL '1 year 2 months', INTERVAL '1.5 days', '1 week'::interval, INTERVAL '36 hours', INTERVAL '0'
SELECT INTERVAL '1' DAY, INTERVAL '3' MONTH, INTERVAL '1-2', INTERVAL '3 04:05:06', 'P1Y2M3DT4H'::interval, INTERVAL '1 day ago', INTERVAL '-1 day 2 hours', INTERVAL '5m'
SELECT INTERVAL '-1 month', INTERVAL '1 day -1 hour', INTERVAL '1.5 seconds', INTERVAL '1 mon'::text, INTERVAL '-1 year'::text
SELECT (3 || ' days')::interval, make_interval(days => 3, hours => 4), make_interval(1, 2), make_interval(secs => 1.5)
SELECT make_date(2020, 2, 29), make_time(1, 2, 3.5), make_timestamp(2020, 1, 2, 3, 4, 5.5), make_timestamptz(2020, 1, 2, 3, 4, 5)

-- Arithmetic
SELECT DATE '2020-03-01' - DATE '2020-02-01', (DATE '2020-03-01' - DATE '2020-02-01') / 7, DATE '2020-01-31' + 1, 1 + DATE '2020-01-31', DATE '2020-03-01' - '2020-01-01'
SELECT DATE '2020-01-31' + INTERVAL '1 month', DATE '2020-01-31' - INTERVAL '1 hour', DATE '2020-01-31' + TIME '10:00', TIMESTAMP '2020-01-31' + '1 day'
SELECT TIMESTAMP '2020-03-05' - TIMESTAMP '2020-01-01 01:00', TIMESTAMP '2020-01-01' - TIMESTAMP '2020-01-02 01:00', TIMESTAMP '2020-01-02 12:00' - DATE '2020-01-01'
SELECT TIMESTAMPTZ '2020-03-09 12:00' - TIMESTAMPTZ '2020-03-07 12:00', TIMESTAMPTZ '2020-03-07 12:00' + INTERVAL '1 day', TIMESTAMPTZ '2020-03-07 12:00' + INTERVAL '24 hours'
SELECT TIME '10:00' - TIME '08:30', TIME '23:00' + INTERVAL '2 hours'
SELECT INTERVAL '1 day' * 3, 2 * INTERVAL '1 hour', INTERVAL '1 hour' * 1.5, INTERVAL '1 day' / 4, INTERVAL '1 month' / 2, -INTERVAL '1 day', INTERVAL '1 day' > INTERVAL '23 hours'
SELECT INTERVAL '1 day' / 0
SELECT age(TIMESTAMP '2020-03-05', TIMESTAMP '2019-01-31 01:00'), age(DATE '2020-01-01', DATE '2020-03-15'), extract(year FROM age(DATE '2020-06-01', DATE '1990-06-02'))
SELECT justify_hours(INTERVAL '50 hours'), justify_days(INTERVAL '65 days')
SELECT justify_interval(INTERVAL '1 mon -1 hour')
SELECT (DATE '2020-01-01', DATE '2020-02-01') OVERLAPS (DATE '2020-01-15', DATE '2020-03-01'), (DATE '2020-01-01', INTERVAL '1 day') OVERLAPS (DATE '2020-01-02', DATE '2020-01-03')
SELECT now() > TIMESTAMP '2020-01-01', current_date - 1 < current_date, localtimestamp::date = current_date, current_timestamp(0) IS NULL, isfinite(DATE 'infinity')

-- Parts
SELECT extract(year FROM t), extract(quarter FROM t), extract(month FROM t), extract(week FROM t), extract(day FROM t), extract(dow FROM t), extract(isodow FROM t),
  extract(doy FROM t), extract(isoyear FROM t), extract(decade FROM t), extract(century FROM t) FROM (VALUES (TIMESTAMP '2021-01-03 04:05:06.789')) v(t)
SELECT extract(hour FROM t), extract(minute FROM t), extract(second FROM t), extract(milliseconds FROM t), extract(microseconds FROM t), extract(epoch FROM t)
  FROM (VALUES (TIMESTAMP '2021-01-03 04:05:06.789')) v(t)
SELECT extract(month FROM DATE '2020-05-01') / 2, date_part('month', DATE '2020-05-01') / 2, extract(YEAR FROM DATE '2020-05-01')::text, date_part('year', DATE '2020-05-01') || 'x'
SELECT extract(epoch FROM INTERVAL '1 day 1 hour'), extract(epoch FROM INTERVAL '1 month'), extract(day FROM INTERVAL '40 days'), extract(hour FROM INTERVAL '30 hours'), extract('days' FROM INTERVAL '3 days')
SELECT extract(epoch FROM DATE '2020-01-01'), extract(epoch FROM TIMESTAMPTZ '2020-01-01 00:00'), extract(hour FROM TIMESTAMPTZ '2020-01-01 00:00+00'), extract(timezone FROM TIMESTAMPTZ '2020-01-01'), extract(epoch FROM TIME '01:00')
SELECT extract(epoch FROM TIMESTAMP '2020-01-01')::text, extract(epoch FROM TIMESTAMP '2020-01-01 00:00:00.6')::bigint, date_part('second', TIME '00:00:01.5'), date_part('epoch', TIMESTAMP '2020-01-01')::text
SELECT date_trunc('year', t), date_trunc('quarter', t), date_trunc('MONTH', t), date_trunc('week', t), date_trunc('day', t), date_trunc('hour', t), date_trunc('second', t),
  date_trunc('milliseconds', t), date_trunc('decade', t), date_trunc('century', t) FROM (VALUES (TIMESTAMP '2021-05-16 04:05:06.7891')) v(t)
SELECT date_trunc('month', DATE '2020-05-16'), date_trunc('month', DATE '2020-05-16')::date, date_trunc('month', DATE '2020-05-16') + INTERVAL '1 month - 1 day'
SELECT date_trunc('month', DATE '2020-05-16'), (date_trunc('month', DATE '2020-05-16') + INTERVAL '1 month' - INTERVAL '1 day')::date, date_trunc('hour', INTERVAL '2 days 03:40')
SELECT date_trunc('day', TIMESTAMPTZ '2020-05-16 02:00+00'), date_trunc('day', TIMESTAMPTZ '2020-05-16 02:00+00', 'Asia/Tokyo'), TIMESTAMPTZ '2020-05-16 02:00+00'::date
SELECT date_bin('15 minutes', TIMESTAMP '2020-02-11 15:44:17', TIMESTAMP '2001-01-01'), date_bin('15 minutes', TIMESTAMP '2020-02-11 15:44:17', '2001-01-01 00:02:30')
SELECT date_bin(INTERVAL '7 days', TIMESTAMP '2020-02-11 15:44', TIMESTAMP '2030-01-01'), date_bin('1 day', TIMESTAMPTZ '2020-07-11 00:30', TIMESTAMPTZ '2020-01-01'), date_bin('5 hours', DATE '2020-02-11', DATE '2020-01-01')

-- Zones
SELECT TIMESTAMP '2011-06-01 23:30' AT TIME ZONE 'UTC+3', TIMESTAMP '2011-06-01 23:30' AT TIME ZONE 'UTC', TIMESTAMP '2011-06-01 23:30' AT TIME ZONE 'Europe/Paris'
SELECT t AT TIME ZONE 'PST', t AT TIME ZONE 'CET', t AT TIME ZONE 'est', t AT TIME ZONE '+05:30', t AT TIME ZONE '-3', t AT TIME ZONE INTERVAL '2 hours', t AT TIME ZONE 'Etc/GMT+5', timezone('Asia/Tokyo', t)
  FROM (VALUES (TIMESTAMPTZ '2011-06-01 23:30+00')) v(t)
SELECT TIMESTAMP '2011-06-01 23:30' AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York', DATE '2011-06-01' AT TIME ZONE 'Asia/Tokyo', (TIMESTAMP '2011-06-01 23:30' AT TIME ZONE 'UTC')::date
SELECT TIMESTAMP '2020-11-01 01:30' AT TIME ZONE 'America/New_York', TIMESTAMP '2020-03-08 02:30' AT TIME ZONE 'America/New_York'
SELECT TIMESTAMP '2020-06-01' AT TIME ZONE z FROM (VALUES ('Europe/London'), ('UTC')) v(z)
SELECT now() AT TIME ZONE 'Nowhere/Land'

-- Formats
SELECT to_char(t, 'YYYY-MM-DD HH24:MI:SS.MS'), to_char(t, 'yyyy-mm-dd"T"hh24:mi:ss"Z"'), to_char(t, 'DD/MM/YY HH12:MI AM'), to_char(t, 'HH:MI pm'), to_char(t, 'US'), to_char(t, 'YYYYMMDD')
  FROM (VALUES (TIMESTAMP '2021-03-07 16:05:06.789')) v(t)
SELECT to_char(t, 'Month'), to_char(t, 'FMMonth FMDD, YYYY'), to_char(t, 'MON mon Mon'), to_char(t, 'Day'), to_char(t, 'FMDAY'), to_char(t, 'Dy DY dy'), to_char(t, 'FMDDth'), to_char(t, 'TMMonth')
  FROM (VALUES (DATE '2021-03-02'), (DATE '2021-09-11'), (NULL)) v(t)
SELECT to_char(t, 'Q'), to_char(t, 'YYYY-"Q"Q'), to_char(t, 'WW W'), to_char(t, 'IYYY-IW-ID'), to_char(t, 'D DDD'), to_char(t, 'J'), to_char(t, 'CC'), to_char(t, '100%'), to_char(t, '')
  FROM (VALUES (DATE '2021-01-03'), (DATE '2020-12-31')) v(t)
SELECT to_char(TIMESTAMPTZ '2021-03-07 16:05+00', 'YYYY-MM-DD HH24:MI OF'), to_char(TIMESTAMPTZ '2021-03-07 16:05+00', 'HH24 TZH:TZM'), to_char(TIME '16:05', 'HH12:MI')
SELECT to_char(INTERVAL '26 hours 5 minutes', 'HH24:MI:SS'), to_char(INTERVAL '3 days 04:05', 'DD "days" HH24:MI')
SELECT to_timestamp('2011-01-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US'), to_timestamp('05 Dec 2000', 'DD Mon YYYY'), to_timestamp('2011-06-01', 'YYYY-MM-DD HH24:MI:SS')
SELECT to_timestamp('2011/6/1 1:05 PM', 'YYYY-MM-DD HH12:MI AM'), to_timestamp('20110601133000', 'YYYYMMDDHH24MISS'), to_timestamp('2011-06-01T12:30:00.25', 'YYYY-MM-DD"T"HH24:MI:SS.MS')
SELECT to_timestamp('2011-06-01 12:00 +02:00', 'YYYY-MM-DD HH24:MI TZH:TZM')
SELECT to_timestamp(1300000000), to_timestamp(1300000000.5), to_timestamp(1300000000123 / 1000), to_timestamp(0)::date
SELECT to_date('2011-06-01', 'YYYY-MM-DD'), to_date('01/06/11', 'DD/MM/YY'), to_date('June 5, 2011', 'Month DD, YYYY'), to_date('201106', 'YYYYMM'), to_date('2011-152', 'YYYY-DDD'), to_date('2011-06-01 10:00', 'YYYY-MM-DD')
SELECT to_date('2011-02-30', 'YYYY-MM-DD')
SELECT to_date('nope', 'YYYY-MM-DD')
SELECT to_date(x, 'YYYY-MM-DD'), to_timestamp(x, 'YYYY-MM-DD HH24:MI:SS') FROM (VALUES ('2011-06-01'), ('2011-6-2 10:11:12'), (NULL)) v(x)
SELECT to_date(x::text, 'YYYYMMDD'), to_date(left(x::text, 6), 'YYYYMM') FROM (VALUES (20110601)) v(x)
SELECT TIMESTAMP '2020-01-02 03:04:05.5'::text, TIMESTAMPTZ '2020-01-02 03:04:05+00'::text, DATE '2020-01-02'::text, TIME '03:04'::text

-- Series
SELECT generate_series(DATE '2020-01-01', DATE '2020-01-03', INTERVAL '1 day')
SELECT d::date FROM generate_series('2020-01-31'::date, '2020-05-01', '1 month') d
SELECT * FROM generate_series(TIMESTAMP '2020-01-01', TIMESTAMP '2020-01-01 12:00', '6 hours') AS t(bucket)
SELECT generate_series('2020-03-07'::timestamptz, '2020-03-10', '1 day')
