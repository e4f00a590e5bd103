CREATE TABLE orders (
  id bigint PRIMARY KEY, region text NOT NULL, status text NOT NULL, amount numeric(12,2) NOT NULL, rate numeric,
  due date, placed timestamp, packed timestamp(3), paid timestamptz, slot time, weight float8, gift boolean,
  note text, photo bytea, tags text[], codes int[], parts uuid[], doc jsonb);
-- Large values go out of line uncompressed, so an update that leaves them alone does not log them.
ALTER TABLE orders ALTER note SET STORAGE EXTERNAL, ALTER photo SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL,
  ALTER codes SET STORAGE EXTERNAL, ALTER parts SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL;

CREATE FUNCTION new_order(n bigint) RETURNS orders LANGUAGE sql AS $$
  SELECT n, 'r' || n % 4, 'new', 50 + n % 5000 / 100.0, round(n / 7.0, (n % 5)::int), DATE '1965-01-01' + n::int,
    at, at, CASE WHEN n % 3 > 0 THEN at END, at::time, n / 8.0, n % 2 = 0, repeat('é' || n, size),
    convert_to(repeat('p' || n, size), 'UTF8'), array_fill('t' || n, ARRAY[size]), array_fill(n::int, ARRAY[size]),
    array_fill(md5(n::text)::uuid, ARRAY[size]), jsonb_build_object('text', repeat('d' || n, size))
  FROM (SELECT TIMESTAMP '2024-01-01' + n * INTERVAL '1.234567 s', CASE WHEN n % 100 = 0 THEN 1000 ELSE 1 END) AS t(at, size)
$$;
INSERT INTO orders SELECT o.* FROM generate_series(1, 6000) AS n, new_order(n) AS o;

-- It has no primary key, so its messages have no key, and an update can change what stratad takes for one.
CREATE TABLE stock (sku int, shelf text, units int);
ALTER TABLE stock REPLICA IDENTITY FULL;
INSERT INTO stock SELECT n, 'a', n FROM generate_series(1, 500) AS n;

CREATE TABLE staged (id int PRIMARY KEY, load int);
INSERT INTO staged SELECT n, 0 FROM generate_series(1, 500) AS n;

DELETE FROM pgbench_accounts WHERE aid % 3 > 0;

-- These spell each table's rows as stratad is to hold them.
CREATE SCHEMA expected;
CREATE VIEW expected.orders AS SELECT id, region, status, amount, rate::numeric(38,9), due, placed, packed,
  paid AT TIME ZONE 'UTC' AS paid, weight, gift, note, translate(encode(photo, 'base64'), E'\n', '') AS photo,
  to_json(tags)::text AS tags, to_json(codes)::text AS codes, to_json(parts)::text AS parts, doc::text FROM orders;
CREATE VIEW expected.typed_orders AS SELECT o.*, slot::text FROM expected.orders AS o JOIN orders USING (id);
CREATE VIEW expected.accounts AS SELECT aid, bid, abalance FROM pgbench_accounts;
CREATE VIEW expected.tellers AS SELECT tid, tbalance FROM pgbench_tellers;
CREATE VIEW expected.history AS SELECT tid, aid, delta, mtime FROM pgbench_history;
CREATE VIEW expected.stock AS SELECT * FROM stock;
CREATE VIEW expected.staged AS SELECT * FROM staged;
