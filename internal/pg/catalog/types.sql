-- PostgreSQL's common types. Drivers refuse to connect unless they find those that they can send, and they
-- choose a type's codec by the names of its functions, which start with t_stem.

CREATE TABLE store.types AS FROM (VALUES
  (16, 1000, 'bool', 'boolean', 1, 'B', 'bool'),
  (17, 1001, 'bytea', 'bytea', -1, 'U', 'bytea'),
  (18, 1002, 'char', '"char"', 1, 'Z', 'char'),
  (19, 1003, 'name', 'name', 64, 'S', 'name'),
  (20, 1016, 'int8', 'bigint', 8, 'N', 'int8'),
  (21, 1005, 'int2', 'smallint', 2, 'N', 'int2'),
  (23, 1007, 'int4', 'integer', 4, 'N', 'int4'),
  (24, 1008, 'regproc', 'regproc', 4, 'N', 'regproc'),
  (25, 1009, 'text', 'text', -1, 'S', 'text'),
  (26, 1028, 'oid', 'oid', 4, 'N', 'oid'),
  (114, 199, 'json', 'json', -1, 'U', 'json_'),
  (142, 143, 'xml', 'xml', -1, 'U', 'xml_'),
  (700, 1021, 'float4', 'real', 4, 'N', 'float4'),
  (701, 1022, 'float8', 'double precision', 8, 'N', 'float8'),
  (705, 0, 'unknown', 'unknown', -2, 'X', 'unknown'),
  (790, 791, 'money', 'money', 8, 'N', 'cash_'),
  (869, 1041, 'inet', 'inet', -1, 'I', 'inet_'),
  (1042, 1014, 'bpchar', 'character', -1, 'S', 'bpchar'),
  (1043, 1015, 'varchar', 'character varying', -1, 'S', 'varchar'),
  (1082, 1182, 'date', 'date', 4, 'D', 'date_'),
  (1083, 1183, 'time', 'time without time zone', 8, 'D', 'time_'),
  (1114, 1115, 'timestamp', 'timestamp without time zone', 8, 'D', 'timestamp_'),
  (1184, 1185, 'timestamptz', 'timestamp with time zone', 8, 'D', 'timestamptz_'),
  (1186, 1187, 'interval', 'interval', 16, 'T', 'interval_'),
  (1266, 1270, 'timetz', 'time with time zone', 12, 'D', 'timetz_'),
  (1560, 1561, 'bit', 'bit', -1, 'V', 'bit_'),
  (1562, 1563, 'varbit', 'bit varying', -1, 'V', 'varbit_'),
  (1700, 1231, 'numeric', 'numeric', -1, 'N', 'numeric_'),
  (2205, 2210, 'regclass', 'regclass', 4, 'N', 'regclass'),
  (2206, 2211, 'regtype', 'regtype', 4, 'N', 'regtype'),
  (2249, 2287, 'record', 'record', -1, 'P', 'record_'),
  (2278, 0, 'void', 'void', 4, 'P', 'void_'),
  (2950, 2951, 'uuid', 'uuid', 16, 'U', 'uuid_'),
  (3802, 3807, 'jsonb', 'jsonb', -1, 'U', 'jsonb_')
) t(t_id, t_array, t_name, t_sql, t_size, t_category, t_stem);
ALTER TABLE store.types ADD COLUMN t_element INT DEFAULT 0;
INSERT INTO store.types SELECT t_array, 0, '_' || t_name, t_sql || '[]', -1, 'A', 'array_', t_id
FROM store.types WHERE t_array > 0;

CREATE TABLE store.functions AS SELECT 1000 + row_number() OVER (ORDER BY f_name)::INT AS f_id, f_name
FROM (SELECT DISTINCT t_stem || unnest(['in', 'out', 'recv', 'send']) AS f_name FROM store.types);
