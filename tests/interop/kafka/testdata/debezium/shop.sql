-- A script for pgbench.
\set a random(1, 7000)
\set b random(1, 70) * 100
\set c random(1, 7000)
\set sku random(1, 500)
INSERT INTO orders SELECT * FROM new_order(:a) ON CONFLICT (id) DO UPDATE SET status = 'paid', amount = orders.amount + 0.01;
UPDATE orders SET region = 'r' || :sku % 5, status = 'moved' WHERE id = :b;
\if :c % 2 = 0
DELETE FROM orders WHERE id = :c;
UPDATE orders SET id = -id WHERE id = :b AND :sku % 4 = 0 AND NOT EXISTS (SELECT FROM orders WHERE id = -:b);
DELETE FROM stock WHERE sku = :sku AND sku % 5 = 0;
\else
UPDATE orders SET id = -id WHERE id = :c AND NOT EXISTS (SELECT FROM orders WHERE id = -:c);
UPDATE stock SET sku = -sku, units = units + 1 WHERE abs(sku) = :sku;
\endif
